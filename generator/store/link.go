package store

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"testing/fstest"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/coverage"
	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/textfile"
)

// LinkRequest names a requirement and the test that proves it.
type LinkRequest struct {
	ID string
	// Test is a title, with or without its groups and parameters, or words that only one test has.
	// It may follow the test's file and "::".
	Test string
	// Tier, if set, is the only tier to look in.
	Tier string
	// All links every test that Test matches, as a group's name or a file does. Otherwise several are refused.
	All bool
}

// Linked is what Link did.
type Linked struct {
	ID string `json:"id"`
	// Test is the full title, less the parameters if there are Cases.
	Test  string `json:"test"`
	Tier  string `json:"tier"`
	Cases int    `json:"cases,omitzero"`
	// Rows are the file and line of each new row. There are none if the test traced to the requirement already.
	Rows    []string      `json:"rows"`
	Was     trace.Verdict `json:"was"`
	Verdict trace.Verdict `json:"verdict"`
	Remedy  string        `json:"remedy,omitzero"`
	// Outdated lists the coverage documents whose generated tables do not show the new trace.
	Outdated []string `json:"outdated,omitempty"`
	// Warnings are those of the project with its new rows.
	Warnings trace.Diagnostics `json:"-"`
}

// Link adds a coverage row that traces one test, with all its cases, to a requirement.
// It writes nothing unless the row matches that test and no other. Like Evidence, it
// records a text that is proved for the first time, and accepts none that has changed.
func Link(ctx context.Context, dir string, opts project.Options, request LinkRequest) (*Linked, error) {
	p, unlock, err := open(ctx, dir, opts, true)
	if err != nil {
		return nil, err
	}
	defer unlock()
	r, err := view.Find(p.Model, p.Accepted, request.ID)
	if err != nil {
		return nil, err
	}
	target, err := findTarget(p, r, request)
	if err != nil {
		return nil, err
	}
	linked := &Linked{ID: r.ID, Test: target.name, Tier: target.tests[0].Tier, Cases: target.cases(), Was: r.Verdict}
	isNew := func(t *trace.Test) bool { return !slices.Contains(p.Proves(t), r) }
	if slices.ContainsFunc(target.tests, isNew) {
		if linked.Rows, err = addRows(ctx, p, r, target); err != nil {
			return nil, err
		}
		if p, err = project.Open(dir, opts); err != nil {
			return nil, fmt.Errorf("with the new row %s: %w", linked.Rows[0], err)
		}
		if r, err = view.Find(p.Model, p.Accepted, r.ID); err != nil {
			return nil, err
		}
		if err := pinText(ctx, p, r); err != nil {
			return nil, fmt.Errorf("the row %s is added, but the text that it proves is not recorded: %w", linked.Rows[0], err)
		}
		linked.Outdated = outdatedTables(p, r)
	}
	linked.Verdict = r.Verdict
	linked.Remedy = r.Remedy()
	linked.Warnings = p.Diagnostics
	return linked, nil
}

// addRows writes the rows of a target, and returns their places.
func addRows(ctx context.Context, p *project.Project, r *trace.Requirement, target target) ([]string, error) {
	test := target.tests[0]
	m := p.Module(rowModule(r, test))
	addition := coverage.Addition{ID: r.ID, Tier: trace.RowTier(test.Tier), File: test.File}
	matches := p.RowMatcher(m.Name, addition.Tier)
	var err error
	if addition.Tests, err = target.cells(matches); err != nil {
		return nil, err
	}
	file := p.Registry.CoverageFile(m.Name)
	data, err := withRows(p.FS, file, m, addition)
	if err != nil {
		return nil, fmt.Errorf("no row can be added to %s: %w; add the row %s | %s yourself, or name the ID in the test",
			file, err, r.ID, addition.Tests[0])
	}
	rows := addedRows(m, file, data)
	var matched []*trace.Test
	isSound := len(rows) == len(addition.Tests)
	for _, row := range rows {
		matched = append(matched, matches(row.Test)...)
		isSound = isSound && row.Tier == addition.Tier && slices.Equal(p.RowIDs(row), []string{r.ID})
	}
	if !isSound || !target.is(matched) {
		return nil, fmt.Errorf("a row for %q in %s would not be read as it is written; name the ID in the test",
			target.name, file)
	}
	_, err = write(ctx, p, map[string][]byte{file: data})
	return view.Map(rows, func(row trace.CoverageRow) string { return view.Place(row.File, row.Line) }), err
}

// rowModule returns a module whose rows see the test: one of the requirement's, if there is one.
func rowModule(r *trace.Requirement, test *trace.Test) string {
	if i := slices.IndexFunc(r.Modules, test.In); i >= 0 {
		return r.Modules[i]
	}
	return test.Modules[0]
}

// withRows returns the bytes of a module's coverage document with more rows.
func withRows(fsys fs.FS, file string, m *project.Module, addition coverage.Addition) (data []byte, err error) {
	doc := coverage.Empty(file)
	if m.Coverage != nil {
		if data, err = textfile.Bytes(fsys, file); err != nil {
			return nil, err
		}
		if doc, err = m.Coverage.WithCells(fsys); err != nil {
			return nil, err
		}
	}
	in, err := doc.Insert(m.Title, addition)
	if err != nil {
		return nil, err
	}
	return textfile.Insert(data, in.Offset, in.Text)
}

// addedRows reads a module's new document as a load would, and returns the rows that the old one lacks.
// It returns none if the new one is in error, or if an old row now says something else.
func addedRows(m *project.Module, file string, data []byte) []trace.CoverageRow {
	doc, diags := coverage.Read(fstest.MapFS{file: {Data: data}}, file, m.Name)
	if diags.Err() != nil {
		return nil
	}
	var old, added []trace.CoverageRow
	if m.Coverage != nil {
		old = m.Coverage.Rows
	}
	for _, row := range doc.Rows {
		moved := row
		if len(old) > 0 {
			moved.Line = old[0].Line
		}
		if len(old) > 0 && moved == old[0] {
			old = old[1:]
		} else {
			added = append(added, row)
		}
	}
	if len(old) > 0 {
		return nil
	}
	return added
}

// pinText records the texts of a requirement and its ancestors, so that rewording them makes them suspect.
func pinText(ctx context.Context, p *project.Project, r *trace.Requirement) error {
	reached := &trace.Model{Requirements: view.Reach([]*trace.Requirement{r}, view.Above)}
	all, changed := signoff.AcceptedAfterRun(p.Accepted, reached)
	if !changed {
		return nil
	}
	data, err := signoff.EncodeAccepted(all)
	if err != nil {
		return err
	}
	_, err = write(ctx, p, map[string][]byte{p.Registry.Paths.Accepted: data})
	return err
}

// outdatedTables lists the documents of a requirement's modules that have generated tables which are stale.
func outdatedTables(p *project.Project, r *trace.Requirement) (files []string) {
	for _, name := range r.Modules {
		m := p.Module(name)
		if !m.Coverage.HasGenerated() {
			continue
		}
		if item, err := coverageOf(p, m); err == nil && item.State == Stale {
			files = append(files, item.File)
		}
	}
	return files
}
