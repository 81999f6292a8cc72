package plan

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/sourcegraph/go-diff/diff"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// byRows selects the tests of the rows that changed in a matrix, or of all its
// rows where it cannot tell which did.
func (d *draft) byRows(ctx context.Context, c *change, name string) {
	ids, known := d.changedRows(ctx, c, name)
	if !known {
		for _, n := range d.requirementsBySource[name] {
			d.pickRequirement(n, "its matrix "+name+" changed", "whose matrix changed")
		}
		return
	}
	if len(ids) == 0 {
		d.skip("path", name, "no row of this matrix changed")
	}
	var undeclared []string
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if n, ok := d.requirementByID[id]; ok {
			d.pickRequirement(n, "its row changed in "+name, "whose row changed")
		} else {
			undeclared = append(undeclared, id)
		}
	}
	if undeclared == nil {
		return
	}
	wanted := trace.Declare(undeclared)
	for i, t := range d.tests {
		for _, id := range wanted.Named(t.Test) {
			if _, ok := wanted.Index(id); ok {
				d.pick("it names "+id+", whose row was added or removed", i)
			}
		}
	}
}

// changedRows compares a matrix on disk with each other version of it that the request gives.
func (d *draft) changedRows(ctx context.Context, c *change, name string) (ids []string, known bool) {
	file := c.files[name]
	if file.named {
		return nil, false
	}
	disk := os.DirFS(c.Root)
	var others []fs.FS
	if file.sinceBase {
		base, err := c.openBase(ctx)
		if err != nil {
			return nil, false
		}
		others = append(others, base)
	}
	if file.inDiff {
		text, err := textfile.Read(disk, name)
		if err != nil || len(file.hunks) == 0 {
			return nil, false
		}
		versions := otherVersions(string(text), file.hunks)
		for _, version := range versions {
			others = append(others, fstest.MapFS{name: {Data: []byte(version)}})
		}
		if versions == nil {
			ids, known = d.rowsInHunks(name, file.hunks)
			if !known {
				return nil, false
			}
		}
	}
	for _, other := range others {
		before := d.readRows(other, name)
		after := d.readRows(disk, name)
		if len(before) == 0 || len(after) == 0 {
			return nil, false
		}
		ids = slices.Concat(ids, rowsNotIn(before, after), rowsNotIn(after, before))
	}
	return ids, true
}

// readRows returns the rows of one version of a matrix by their IDs, or none if it has a fault.
func (d *draft) readRows(fsys fs.FS, name string) map[string]trace.Requirement {
	columns := registry.Reading{Columns: d.registry.Columns}
	modules := d.catalog.Requirements[d.requirementsBySource[name][0]].Modules
	if len(modules) > 0 && d.registry.Module(modules[0]) != nil {
		columns = d.registry.ReadingOf(d.registry.Module(modules[0]))
	}
	var rows []trace.Requirement
	var diags trace.Diagnostics
	if path.Ext(name) != ".json" {
		rows, diags = source.Read(fsys, name, columns)
	} else if extract, _ := source.ReadExtract(fsys, name); extract != nil {
		rows = extract.Requirements(name, columns)
	}
	if diags.Err() != nil {
		return nil
	}
	byID := make(map[string]trace.Requirement, len(rows))
	for _, r := range rows {
		byID[r.ID] = r
	}
	return byID
}

// rowsNotIn lists the IDs of the rows that the other version lacks, or has with other content.
func rowsNotIn(rows, other map[string]trace.Requirement) (ids []string) {
	for id, r := range rows {
		o, ok := other[id]
		if !ok || !trace.SameText(r.Text, o.Text) || !slices.Equal(r.Columns, o.Columns) {
			ids = append(ids, id)
		}
	}
	return ids
}

// rowsInHunks reads a diff that does not fit the file. It knows the rows only if
// each changed line has a cell with an ID of this matrix.
func (d *draft) rowsInHunks(name string, hunks []*diff.Hunk) (ids []string, known bool) {
	separatesCells := func(r rune) bool { return strings.ContainsRune("|,;\t", r) }
	for _, h := range hunks {
		for line := range strings.Lines(string(h.Body)) {
			if line[0] != '+' && line[0] != '-' {
				continue
			}
			before := len(ids)
			for cell := range strings.FieldsFuncSeq(line[1:], separatesCells) {
				id := strings.Trim(cell, " \n*`\"")
				if n, ok := d.requirementByID[id]; ok && d.catalog.Requirements[n].File == name {
					ids = append(ids, id)
				}
			}
			if len(ids) == before {
				return nil, false
			}
		}
	}
	return ids, true
}
