package store

import (
	"bytes"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/coverage"
)

// Coverage writes the generated tables of the coverage documents, from the stored
// evidence. With check it only compares.
func Coverage(ctx context.Context, dir string, opts project.Options, check bool) ([]Item, error) {
	return eachModule(ctx, dir, opts, check, coverageOf)
}

func coverageOf(p *project.Project, m *project.Module) (Item, error) {
	item := Item{File: p.Registry.CoverageFile(m.Name), State: Current}
	if ext := strings.ToLower(path.Ext(item.File)); ext != ".md" && ext != ".markdown" {
		return item.with(Skipped, "only a Markdown document can hold generated tables"), nil
	}
	text, stale := m.Coverage.With(m.Title, coverage.Tables(slices.Concat(m.Requirements, m.Undeclared)))
	if !stale && m.Coverage == nil {
		return item.with(Skipped, "no test traces to it"), nil
	}
	if !stale {
		return item, nil
	}
	old, _ := fs.ReadFile(p.FS, item.File) // a new file gets "\n" as its line end
	if bytes.Contains(old, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	item.text = []byte(text)
	return item.with(Stale, "its tables do not show the traces of the stored evidence"), nil
}
