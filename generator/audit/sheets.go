// Package audit writes what auditors take away: the traceability matrix as CSV
// and XLSX, the whole model as JSON, and a bundle that can be verified offline.
// It reads no clock, so equal inputs give equal bytes.
package audit

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

// Options say what an export holds beside its project.
type Options struct {
	// Version is that of provedby.
	Version string
	Tree    project.Tree
	// FailureText includes why tests failed. That text can hold secrets.
	FailureText bool
}

// sheet is one direction of the traceability matrix.
type sheet struct {
	name    string
	columns []column
	// judged is the column that holds a verdict or a status.
	judged int
	size   int
	// rows yields cells that are valid until the next row.
	rows iter.Seq[[]string]
}

type column struct {
	name  string
	width float64
}

func (s *sheet) header() []string {
	names := make([]string, len(s.columns))
	for i, c := range s.columns {
		names[i] = c.name
	}
	return names
}

// maxCell is the most characters that a spreadsheet's cell holds.
const maxCell = 32767

// listCell joins as many items as a cell holds, and counts the rest.
func listCell[T any](items []T, separator string, text func(T) string) string {
	var out strings.Builder
	for i, item := range items {
		line := text(item)
		if i > 0 {
			out.WriteString(separator)
		}
		if out.Len()+len(line) > maxCell-50 {
			fmt.Fprintf(&out, "and %d more", len(items)-i)
			break
		}
		out.WriteString(line)
	}
	return out.String()
}

// byRequirement has a row for each requirement, with all of its matrix's
// columns, so that it reads back as that matrix. Those of the statement are one cell.
func byRequirement(p *project.Project) *sheet {
	s := &sheet{name: "Requirements", judged: 2, size: len(p.Requirements), columns: []column{
		{"ID", 20}, {"Requirement", 70}, {"Verdict", 12}, {"Module", 18}, {"Tests", 80}, {"Evidence Type", 16}, {"Status", 14},
		{"Waiver", 30}, {"Accepted by", 16}, {"Next step", 50}, {"Declared at", 30},
	}}
	fixed := len(s.columns)
	taken := map[string]bool{}
	for _, c := range s.columns {
		taken[trace.Fold(c.name)] = true
	}
	// places maps the name of a matrix's own column to its place, or to -1.
	places := map[string]int{}
	for _, r := range p.Requirements {
		for _, c := range r.Columns {
			if _, known := places[c.Name]; known || c.InStatement {
				continue
			}
			name, folded := c.Name, trace.Fold(c.Name)
			if folded == "evidencetype" || folded == "status" {
				places[c.Name] = -1
				continue
			} else if taken[folded] {
				name += " (matrix)"
			}
			places[c.Name], s.columns = len(s.columns), append(s.columns, column{name, 24})
		}
	}
	s.rows = func(yield func([]string) bool) {
		cells := make([]string, len(s.columns))
		for _, r := range p.Requirements {
			clear(cells[fixed:])
			copy(cells, []string{
				r.ID, r.FullText(), string(r.Verdict), strings.Join(r.Modules, ", "),
				listCell(r.Traces, "\n", traceText), r.EvidenceType, r.Status,
				waiverText(r.Waiver), acceptedBy(r), r.Remedy(), declaredAt(r),
			})
			for _, c := range r.Columns {
				if place := places[c.Name]; place >= 0 && !c.InStatement {
					cells[place] = c.Value
				}
			}
			if !yield(cells) {
				return
			}
		}
	}
	return s
}

func traceText(tr trace.Trace) string {
	text := tr.Test.Outcome() + ": " + tr.Test.FullTitle() + " (" + tr.Test.Tier
	if tr.Via == trace.ViaCoverage {
		text += ", by a coverage row"
	}
	return text + ")"
}

func waiverText(w *trace.Waiver) string {
	if w == nil {
		return ""
	}
	return "until " + w.Expires.Format(time.DateOnly) + " by " + w.Owner + ": " + w.Reason
}

// acceptedBy names nobody beside a text that they did not see.
func acceptedBy(r *trace.Requirement) string {
	if r.Accepted == nil || r.Reworded() {
		return ""
	}
	return r.Accepted.By
}

func declaredAt(r *trace.Requirement) string {
	if r.Line == 0 {
		return r.File
	}
	return fmt.Sprintf("%s:%d", r.File, r.Line)
}

// byTest has a row for each test, those that prove nothing too. No column is
// named as a matrix's are, so that a workbook declares each requirement once.
func byTest(p *project.Project) *sheet {
	undeclared := map[*trace.Test][]string{}
	for _, r := range p.Undeclared {
		for _, tr := range r.Traces {
			undeclared[tr.Test] = append(undeclared[tr.Test], r.ID)
		}
	}
	return &sheet{
		name: "Tests", judged: 1, size: len(p.Tests),
		columns: []column{{"Test", 80}, {"Result", 15}, {"Traces to", 40}, {"Undeclared IDs", 20}, {"Tier", 12}, {"Module", 18}, {"File", 40}, {"Reviewed by", 20}},
		rows: func(yield func([]string) bool) {
			for _, t := range p.Tests {
				var reviewed string
				if t.Review != nil {
					reviewed = strings.Join(slices.DeleteFunc([]string{t.Review.By, t.Review.At}, func(s string) bool { return s == "" }), ", ")
				}
				if !yield([]string{
					t.FullTitle(), t.Outcome(), listCell(p.Proves(t), ", ", func(r *trace.Requirement) string { return r.ID }),
					listCell(undeclared[t], ", ", strings.Clone), t.Tier, strings.Join(t.Modules, ", "), t.File, reviewed,
				}) {
					return
				}
			}
		},
	}
}
