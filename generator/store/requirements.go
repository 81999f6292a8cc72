package store

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
	"github.com/provedby/provedby/internal/textfile"
)

// State says how a module's extract or coverage document stands.
type State string

// The states. Valid is an extract that reads well, with no matrix to compare it to.
const (
	Current State = "current"
	Stale   State = "stale"
	Written State = "written"
	Valid   State = "valid"
	Skipped State = "skipped"
)

// Item is a module's extract or coverage document.
type Item struct {
	Module string `json:"module"`
	File   string `json:"file"`
	State  State  `json:"state"`
	// Note says why a module is skipped, or why a file is stale as a whole.
	Note    string    `json:"note"`
	Changes []Changed `json:"changes"`

	text []byte
}

// Changed is a requirement that differs between an extract and its matrix.
type Changed struct {
	ID string `json:"id"`
	// Kind is "added", "removed", "text changed" or "columns changed". The text is
	// all of the statement.
	Kind   string `json:"kind"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Requirements copies the matrices into extracts. With check it only compares.
func Requirements(ctx context.Context, dir string, opts project.Options, check bool) ([]Item, error) {
	return eachModule(ctx, dir, opts, check, extractOf)
}

// eachModule makes an item for each live module, and writes those that have a text.
func eachModule(ctx context.Context, dir string, opts project.Options, check bool, describe func(*project.Project, *project.Module) (Item, error)) ([]Item, error) {
	p, unlock, err := open(ctx, dir, opts, !check)
	if err != nil {
		return nil, err
	}
	defer unlock()
	modules := slices.DeleteFunc(slices.Clone(p.Modules), func(m *project.Module) bool { return !m.Live })
	items := make([]Item, len(modules))
	err = parallel.Try(len(modules), func(i int) (err error) {
		items[i], err = describe(p, modules[i])
		items[i].Module = modules[i].Name
		return err
	})
	if err != nil || check {
		return items, err
	}
	files := map[string][]byte{}
	for i := range items {
		if items[i].text != nil {
			files[items[i].File], items[i].State = items[i].text, Written
		}
	}
	_, err = write(ctx, p, files)
	return items, err
}

func extractOf(p *project.Project, m *project.Module) (Item, error) {
	item := Item{File: p.Registry.ExtractFile(m.Name), State: Current}
	_, err := fs.Stat(p.FS, item.File)
	absent := errors.Is(err, fs.ErrNotExist)
	switch {
	case m.Module.Matrix == "":
		item.State, item.Note = Skipped, "it names no matrix"
		return item, nil
	case m.Matrix == nil || m.Matrix.File == "" && absent:
		item.State, item.Note = Skipped, "its matrix "+m.Module.Matrix+" was not found"
		return item, nil
	case m.Matrix.File == "":
		item.State, item.Note = Valid, "its matrix "+m.Module.Matrix+" was not found, so nothing was compared"
		return item, nil
	}
	// The extract of a shared matrix holds all of it, so that it stands in for all of it.
	rows := m.Matrix.Rows
	fresh := source.NewExtract(m.Name, m.Module.Matrix, rows)
	old := &source.Extract{}
	if absent {
		item.Note = "there is no extract"
	} else if stored, diags := source.ReadExtract(p.FS, item.File); stored == nil {
		item.Note, _, _ = strings.Cut(diags[0].Message, ";")
	} else {
		old = stored
	}
	item.Changes = compareRows(old.Requirements(item.File, m.Matrix.Columns), rows, old.Columns != nil)
	if item.Changes != nil || item.Note != "" {
		item.State = Stale
	}
	// An extract that says the same keeps its layout.
	if reflect.DeepEqual(old.Texts, fresh.Texts) && reflect.DeepEqual(old.Columns, fresh.Columns) && old.Matrix == fresh.Matrix {
		return item, nil
	}
	var text bytes.Buffer
	err = textfile.Indented(&text, fresh)
	item.text = text.Bytes()
	return item, err
}

func compareRows(stored, fresh []trace.Requirement, withColumns bool) (changes []Changed) {
	left := make(map[string]*trace.Requirement, len(stored))
	for i := range stored {
		left[stored[i].ID] = &stored[i]
	}
	for i := range fresh {
		r := &fresh[i]
		was := left[r.ID]
		delete(left, r.ID)
		switch {
		case was == nil:
			changes = append(changes, Changed{r.ID, "added", "", r.Statement()})
		case !trace.SameText(was.Statement(), r.Statement()):
			changes = append(changes, Changed{r.ID, "text changed", was.Statement(), r.Statement()})
		case withColumns && !slices.Equal(was.Columns, r.Columns):
			if before, after := columnsNotIn(was, r), columnsNotIn(r, was); before != "" || after != "" {
				changes = append(changes, Changed{r.ID, "columns changed", before, after})
			}
		}
	}
	for _, r := range stored {
		if left[r.ID] != nil {
			changes = append(changes, Changed{r.ID, "removed", r.Statement(), ""})
		}
	}
	return changes
}

// columnsNotIn lists the cells of r that other lacks.
func columnsNotIn(r, other *trace.Requirement) string {
	var cells []string
	for _, c := range r.Columns {
		if !slices.ContainsFunc(other.Columns, func(o trace.Column) bool { return o.Name == c.Name && trace.SameText(o.Value, c.Value) }) {
			cells = append(cells, c.Name+": "+c.Value)
		}
	}
	return strings.Join(cells, "; ")
}
