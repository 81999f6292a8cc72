package store

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// Changed is a requirement that differs between an extract and its matrix.
type Changed struct {
	ID string `json:"id"`
	// Kind is "added", "removed", "text changed" or "columns changed". The text is
	// all of the statement.
	Kind   string `json:"kind"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Requirements copies the matrices and GitHub's issues into extracts. With check it only compares.
func Requirements(ctx context.Context, dir string, opts project.Options, check bool) (items []Item, err error) {
	if reg := project.OpenRegistry(dir, opts); reg != nil { // otherwise, opening the project says why
		opts.Issues, err = fetchIssues(ctx, reg)
		if err != nil {
			return nil, err
		}
	}
	return syncItems(ctx, dir, opts, check, extractItems)
}

func extractItems(p *project.Project) ([]Item, error) {
	sources := map[string]bool{}
	for _, file := range p.SourceFiles() {
		sources[file] = true
	}
	// Nothing but its extract holds the issues of a planned module.
	wanted := func(m *project.Module) bool { return m.Live || m.Issues != nil }
	usual := sync.OnceValue(func() *source.Extract { return firstExtract(p) })
	items, err := itemsOf(p, wanted, func(p *project.Project, m *project.Module) (Item, error) {
		item := Item{File: p.Registry.ExtractFile(m.Name), State: Current}
		if sources[item.File] {
			return item.with(Skipped, "its extract would replace the matrix "+item.File+", so set paths.extracts"), nil
		}
		return extractOf(p, m, item, usual)
	})
	for _, file := range p.StrayExtracts() {
		items = append(items, Item{File: file, State: Stale, Note: "`each` matches its source no more", isStray: true})
	}
	return items, err
}

// firstExtract returns the project's first extract that can be read, or else an empty one.
func firstExtract(p *project.Project) *source.Extract {
	for _, m := range p.Modules {
		if extract, _ := source.ReadExtract(p.FS, p.Registry.ExtractFile(m.Name)); extract != nil {
			return extract
		}
	}
	return &source.Extract{}
}

// extractOf compares a module's extract with its matrix. Where there is none to
// read, the new one takes the shape of the usual one.
func extractOf(p *project.Project, m *project.Module, item Item, usual func() *source.Extract) (Item, error) {
	_, err := fs.Stat(p.FS, item.File)
	absent := errors.Is(err, fs.ErrNotExist)
	notFound := "its matrix " + m.SourceName() + " was not found"
	switch {
	case !m.HasSource():
		return item.with(Skipped, "it names no matrix"), nil
	case m.Matrix == nil:
		return item.with(Skipped, notFound), nil
	case m.Issues != nil:
	case m.Matrix.File == "" && absent:
		return item.with(Skipped, notFound), nil
	case m.Matrix.File == "":
		return item.with(Valid, notFound+", so nothing was compared"), nil
	}
	// Where modules share a matrix, each extract has all of its rows, and so can take its place.
	rows := m.Matrix.Rows
	fresh := source.NewExtract(m.Module, rows, m.Matrix.NameOf)
	old, diags := source.ReadExtract(p.FS, item.File)
	if absent {
		item.Note = "there is no extract"
	} else if old == nil {
		item.Note, _, _ = strings.Cut(diags[0].Message, ";") // less the remedy
	}
	found := old
	if old == nil {
		old = &source.Extract{}
		found = usual()
	}
	if err := fresh.KeepShape(found, rows); err != nil {
		return item, err
	}
	stored := p.RowsOf(old, item.File, m.Matrix.Reading)
	m.Matrix.Scope(stored)
	item.Changes = compareRows(stored, rows, old.Columns != nil)
	if item.Changes != nil || item.Note != "" {
		item.State = Stale
	}
	// An extract that says the same keeps its layout.
	old.Module = fresh.Module
	old.Component = fresh.Component
	var was, text bytes.Buffer
	err = errors.Join(textfile.Indented(&was, old), textfile.Indented(&text, fresh))
	if !bytes.Equal(was.Bytes(), text.Bytes()) {
		item.text = text.Bytes()
	}
	return item, err
}

func compareRows(stored, fresh []trace.Requirement, withColumns bool) (changes []Changed) {
	add := func(id, kind, before, after string) {
		changes = append(changes, Changed{ID: id, Kind: kind, Before: before, After: after})
	}
	unmatched := make(map[string]*trace.Requirement, len(stored))
	for i := range stored {
		unmatched[stored[i].ID] = &stored[i]
	}
	for i := range fresh {
		r := &fresh[i]
		was := unmatched[r.ID]
		delete(unmatched, r.ID)
		switch {
		case was == nil:
			add(r.ID, "added", "", r.Statement())
		case !trace.SameText(was.Statement(), r.Statement()):
			add(r.ID, "text changed", was.Statement(), r.Statement())
		case withColumns && !slices.Equal(was.Columns, r.Columns):
			before := columnsNotIn(was, r)
			after := columnsNotIn(r, was)
			if before != "" || after != "" {
				add(r.ID, "columns changed", before, after)
			}
		}
	}
	for _, r := range stored {
		if unmatched[r.ID] != nil {
			add(r.ID, "removed", r.Statement(), "")
		}
	}
	return changes
}

// columnsNotIn lists the cells of r that other lacks.
func columnsNotIn(r, other *trace.Requirement) string {
	var cells []string
	for _, c := range r.Columns {
		same := func(o trace.Column) bool { return o.Name == c.Name && trace.SameText(o.Value, c.Value) }
		if !slices.ContainsFunc(other.Columns, same) {
			cells = append(cells, c.Name+": "+c.Value)
		}
	}
	return strings.Join(cells, "; ")
}
