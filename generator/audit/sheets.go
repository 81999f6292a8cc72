package audit

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// sheet is a table that is exported as CSV, or as a sheet of a workbook.
type sheet struct {
	name    string
	columns []column
	// judged names the columns that hold a verdict or a status.
	judged []string
	// size is the number of rows below the header, and rows yields the cells of each.
	size int
	rows iter.Seq[[]string]
}

// numbered yields the rows from 0 up to size.
func numbered(size int, row func(i int) []string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for i := range size {
			if !yield(row(i)) {
				return
			}
		}
	}
}

type column struct {
	name  string
	width float64
}

func (s *sheet) header() []string {
	return view.Map(s.columns, func(c column) string { return c.name })
}

// maxCell is the most characters that a spreadsheet's cell holds.
const maxCell = 32767

// listCell joins as many items as a cell holds, and counts the rest.
func listCell(items []string, separator string) string {
	const roomForCount = 50
	var out strings.Builder
	for i, item := range items {
		if i > 0 {
			out.WriteString(separator)
		}
		if out.Len()+len(item) > maxCell-roomForCount {
			fmt.Fprintf(&out, "and %d more", len(items)-i)
			break
		}
		out.WriteString(item)
	}
	return out.String()
}

// byRequirement has a row for each requirement. It has all of the matrices'
// columns too, so that it can be read back as a matrix.
func byRequirement(p *project.Project) *sheet {
	s := &sheet{name: "Requirements", judged: []string{"Verdict"}, size: len(p.Requirements), columns: []column{
		{"ID", 20}, {"Requirement", 70}, {"Verdict", 12}, {"Module", 18}, {"Tests", 80}, {"Evidence Type", 16},
		{"Status", 14}, {"Waiver", 30}, {"Accepted by", 16}, {"Next step", 50}, {"Declared at", 30},
	}}
	parentsPlace := len(s.columns)
	if p.HasLevels() {
		s.columns = append(s.columns, column{"Parents", 24}, column{"Children", 30})
	}
	places := s.addMatrixColumns(p.Requirements)
	s.rows = numbered(s.size, func(i int) []string {
		r := p.Requirements[i]
		v := view.Of(r)
		if v.Changed != nil {
			v.Acceptance.By = "" // nobody is named beside a text that they did not see
		}
		cells := make([]string, len(s.columns))
		copy(cells, []string{
			v.ID, v.Text, string(v.Verdict), strings.Join(r.Modules, ", "),
			listCell(view.Map(r.Traces, traceText), "\n"), r.EvidenceType, r.Status,
			v.Waiver.Terms(), v.Acceptance.By, r.Remedy(), view.Place(v.File, v.Line),
		})
		if p.HasLevels() {
			copy(cells[parentsPlace:], []string{listCell(v.Parents, ", "), listCell(v.Children, ", ")})
		}
		for _, c := range r.Columns {
			if place, ok := places[c.Name]; ok && !c.InStatement {
				cells[place] = c.Value
			}
		}
		return cells
	})
	return s.withRemoved(removed(p))
}

// addMatrixColumns adds each column of the matrices that the sheet does not
// hold already, and returns their places by name.
func (s *sheet) addMatrixColumns(requirements []*trace.Requirement) map[string]int {
	taken := view.Map(s.header(), trace.Fold)
	seen := map[string]bool{}
	places := map[string]int{}
	for _, r := range requirements {
		for _, c := range r.Columns {
			if seen[c.Name] || c.InStatement {
				continue
			}
			seen[c.Name] = true
			name := c.Name
			folded := trace.Fold(name)
			if folded == "evidencetype" || folded == "status" {
				continue
			}
			if slices.Contains(taken, folded) {
				name += " (matrix)"
			}
			places[c.Name] = len(s.columns)
			s.columns = append(s.columns, column{name, 24})
		}
	}
	return places
}

func traceText(tr trace.Trace) string {
	text := tr.Test.Outcome() + ": " + tr.Test.FullTitle() + " (" + tr.Test.Tier
	if tr.Via == trace.ViaCoverage {
		text += ", by a coverage row"
	}
	return text + ")"
}

// byTest has a row for each test, those that prove nothing too. Its headers are
// not those of a matrix, so that a workbook that is read back declares each requirement once.
func byTest(p *project.Project) *sheet {
	undeclared := map[*trace.Test][]string{}
	for _, r := range p.Undeclared {
		for _, tr := range r.Traces {
			undeclared[tr.Test] = append(undeclared[tr.Test], r.ID)
		}
	}
	s := &sheet{name: "Tests", judged: []string{"Result"}, size: len(p.Tests), columns: []column{
		{"Test", 80}, {"Result", 15}, {"Traces to", 40}, {"Undeclared IDs", 20},
		{"Tier", 12}, {"Module", 18}, {"File", 40}, {"Reviewed by", 20},
	}}
	s.rows = numbered(s.size, func(i int) []string {
		t := p.Tests[i]
		reviewed := ""
		if t.Review() != nil {
			reviewed = view.Join(", ", t.Review().By, t.Review().At)
		} else if t.Manual() != nil {
			reviewed = view.Join(", ", t.Manual().Tester, t.Manual().Date)
		}
		return []string{
			t.FullTitle(), t.Outcome(), listCell(view.Map(p.Proves(t), view.ID), ", "), listCell(undeclared[t], ", "),
			t.Tier, strings.Join(t.Modules, ", "), t.File, reviewed,
		}
	})
	return s
}

// about says where the results come from, and counts the verdicts.
func about(p *project.Project, opts Options) *sheet {
	rows := [][]string{
		{"Project", p.Registry.SiteTitle},
		{"Results", p.ResultsFrom()},
		{"Commit", originOf(p, opts).Checkout()},
		{"Written by", "provedby " + opts.Version},
	}
	totals := trace.Tally(p.Requirements)
	for _, v := range trace.Verdicts {
		rows = append(rows, []string{string(v), strconv.Itoa(totals[v])})
	}
	return &sheet{
		name: "About", columns: []column{{"Fact", 16}, {"Value", 70}},
		size: len(rows), rows: slices.Values(rows),
	}
}
