package audit

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
	"github.com/provedby/provedby/internal/textfile"
)

// checkVerdicts traces the bundled inputs, and holds the bundle's claims against
// the result. It catches an edit whose author also wrote a new manifest.
func (v *Verification) checkVerdicts(archive fs.FS, r *recipe) {
	p, fault := r.loadFrom(archive)
	if p == nil {
		v.found("inputs", projectDir, "they cannot be read, so no verdict was computed: %s", fault)
		return
	}
	v.Totals = trace.Tally(p.Requirements)
	for _, verdict := range trace.Verdicts {
		if r.Totals[verdict] != v.Totals[verdict] {
			v.found("verdict", recipeFile, "it counts %d as %s, and the inputs give %d", r.Totals[verdict], verdict, v.Totals[verdict])
		}
	}
	parts := make([]Verification, len(p.Modules)+2)
	parallel.For(len(parts), func(i int) {
		if i == 0 {
			parts[i].checkMatrix(archive, p)
		} else if i == 1 {
			parts[i].checkTests(archive, p)
		} else if m := p.Modules[i-2]; m.Live {
			parts[i].checkPage(archive, p, m)
		}
	})
	for _, part := range parts {
		v.Problems = append(v.Problems, part.Problems...)
	}
}

// loadFrom reads the project of a bundle, or says in one line why it cannot.
func (r *recipe) loadFrom(archive fs.FS) (p *project.Project, fault string) {
	files, _ := fs.Sub(archive, projectDir) // both names are valid
	matrices, _ := fs.Sub(archive, matricesDir)
	p, err := r.load(files, matrices, func(name string) ([]byte, error) { return textfile.Bytes(archive, name) })
	if err != nil {
		fault, _, _ = strings.Cut(err.Error(), "\n")
	}
	return p, fault
}

// readMatrix returns the ID, the text and the verdict of each row of a bundle's matrix.
func (v *Verification) readMatrix(archive fs.FS) (rows []table.Row, ok bool) {
	rows, diags := table.ReadForm(archive, matrixFile, []string{"ID"}, []string{"Requirement"}, []string{"Verdict"})
	if len(diags) > 0 {
		v.found("verdict", matrixFile, "it cannot be read: %s", diags[0].Message)
	}
	return rows, len(diags) == 0
}

func (v *Verification) checkMatrix(archive fs.FS, p *project.Project) {
	rows, ok := v.readMatrix(archive)
	if !ok {
		return
	}
	listed := make(map[string]bool, len(rows))
	for _, row := range rows {
		id, text, verdict := row.Cells[0], row.Cells[1], row.Cells[2]
		listed[id] = true
		switch r := p.Requirement(id); {
		case r == nil:
			v.found("verdict", matrixFile, "it lists %s, which the inputs do not count", id)
		case string(r.Verdict) != verdict:
			v.found("verdict", matrixFile, "it calls %s %s, and the inputs give %s", id, verdict, r.Verdict)
		case !trace.SameText(text, cellText(r.FullText())) && !trace.SameText(text, cellText(r.Text)):
			// A bundle of format 1 lists only the main text.
			v.found("verdict", matrixFile, "it has another text for %s than the inputs", id)
		}
	}
	for _, r := range p.Requirements {
		if !listed[r.ID] {
			v.found("verdict", matrixFile, "it leaves out %s, which is %s", r.ID, r.Verdict)
		}
	}
}

// checkTests counts the results in the list of tests.
func (v *Verification) checkTests(archive fs.FS, p *project.Project) {
	f, err := archive.Open(testsFile)
	if err != nil {
		v.found("verdict", testsFile, "it cannot be read: %v", err)
		return
	}
	defer func() { _ = f.Close() }() // it was only read
	listed, given := map[trace.Status]int{}, map[trace.Status]int{}
	statusOf := map[string]trace.Status{}
	for _, t := range p.Tests {
		given[t.Status]++
		statusOf[t.Outcome()] = t.Status
	}
	rows := csv.NewReader(f)
	rows.ReuseRecord = true
	row, err := rows.Read()
	for result := slices.Index(row, "Result"); err == nil && result >= 0; row, err = rows.Read() {
		listed[cmp.Or(statusOf[row[result]], trace.Status(row[result]))]++
	}
	for _, status := range trace.Statuses {
		if listed[status] != given[status] {
			v.found("verdict", testsFile, "it counts %d as %s, and the inputs give %d", listed[status], status, given[status])
		}
	}
}

// checkPage holds a module's evidence page against the inputs.
func (v *Verification) checkPage(archive fs.FS, p *project.Project, m *project.Module) {
	name := pageOf(m.Name)
	rows, err := readPage(archive, name)
	if errors.Is(err, fs.ErrNotExist) {
		v.found("verdict", name, "the inputs give a module that has no page")
		return
	} else if err != nil {
		v.found("verdict", name, "it cannot be read: %v", err)
		return
	}
	shown := map[string]bool{}
	for _, row := range rows {
		shown[row.id] = true
		if r := p.Requirement(row.id); r != nil && row.verdict != r.Verdict {
			v.found("verdict", name, "it shows %s as %s, and the inputs give %s", row.id, row.verdict, r.Verdict)
		}
	}
	for _, r := range m.Requirements {
		if !shown[r.ID] {
			v.found("verdict", name, "it leaves out %s, which is %s", r.ID, r.Verdict)
		}
	}
}

func pageOf(module string) string { return siteDir + "/" + module + "/evidence.html" }

type pageRow struct {
	id      string
	verdict trace.Verdict
}

// readPage returns the rows of an evidence page.
func readPage(archive fs.FS, name string) ([]pageRow, error) {
	f, err := archive.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	var rows []pageRow
	tokens := html.NewTokenizer(f)
	tokens.SetMaxBuf(textfile.MaxSize)
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		var row pageRow
		for more := kind == html.StartTagToken; more; {
			var key, value []byte
			key, value, more = tokens.TagAttr()
			if string(key) == "id" && row.id == "" {
				row.id = string(value)
			} else if string(key) == "data-verdict" && row.verdict == "" {
				row.verdict = trace.Verdict(value)
			}
		}
		if row.verdict != "" {
			rows = append(rows, row)
		}
	}
	if err := tokens.Err(); !errors.Is(err, io.EOF) {
		return nil, err
	}
	return rows, nil
}
