package plan

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"reflect"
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
		for _, n := range d.requirementsIn(name) {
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
	for _, m := range d.readersOf(name) {
		after := d.readRows(disk, name, m)
		for _, other := range others {
			before := d.readRows(other, name, m)
			if len(before) == 0 || len(after) == 0 {
				return nil, false
			}
			ids = slices.Concat(ids, rowsNotIn(before, after), rowsNotIn(after, before))
		}
	}
	return ids, true
}

// requirementsIn lists the requirements that a file declares, or that it holds as the
// extract of a matrix which is not in the project.
func (d *draft) requirementsIn(name string) (places []int) {
	if d.requirementsBySource[name] != nil || path.Ext(name) != ".json" {
		return d.requirementsBySource[name]
	}
	isExtractOf := func(module string) bool { return d.registry.ExtractFile(module) == name }
	i := slices.IndexFunc(d.registry.Modules, func(m registry.Module) bool { return isExtractOf(m.Name) })
	if i < 0 {
		return nil
	}
	for n, r := range d.catalog.Requirements {
		if slices.Contains(r.Modules, d.registry.Modules[i].Name) && !d.tree.Has(r.File) {
			places = append(places, n)
		}
	}
	return places
}

// readersOf lists the modules that read a file, with one for all that read it alike.
func (d *draft) readersOf(name string) (modules []*registry.Module) {
	seen := map[string]bool{}
	for _, n := range d.requirementsIn(name) {
		for _, shown := range d.catalog.Requirements[n].Modules {
			if seen[shown] {
				continue
			}
			seen[shown] = true
			m := cmp.Or(d.registry.Module(shown), &registry.Module{})
			readsAlike := func(other *registry.Module) bool {
				return !m.Scoped && !other.Scoped && reflect.DeepEqual(d.registry.ReadingOf(m), d.registry.ReadingOf(other))
			}
			if !slices.ContainsFunc(modules, readsAlike) {
				modules = append(modules, m)
			}
		}
	}
	return modules
}

// readRows returns a module's rows in one version of a file by their IDs, or none if it has a fault.
func (d *draft) readRows(fsys fs.FS, name string, m *registry.Module) map[string]trace.Requirement {
	var rows []trace.Requirement
	var diags trace.Diagnostics
	if name != d.registry.ExtractFile(m.Name) {
		rows, diags = source.Read(fsys, name, d.registry.ReadingOf(m))
	} else if extract, _ := source.ReadExtract(fsys, name); extract != nil {
		rows = extract.Requirements(name, d.registry.ReadingOf(m), path.Clean)
	}
	if diags.Err() != nil {
		return nil
	}
	byID := make(map[string]trace.Requirement, len(rows))
	for _, r := range rows {
		byID[m.ScopedID(r.ID)] = r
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
	byBareID := map[string][]string{}
	for _, n := range d.requirementsIn(name) {
		r := d.catalog.Requirements[n]
		byBareID[r.BareID()] = append(byBareID[r.BareID()], r.ID)
	}
	for _, h := range hunks {
		for line := range strings.Lines(string(h.Body)) {
			if line[0] != '+' && line[0] != '-' {
				continue
			}
			before := len(ids)
			for cell := range strings.FieldsFuncSeq(line[1:], separatesCells) {
				ids = append(ids, byBareID[strings.Trim(cell, " \n*`\"")]...)
			}
			if len(ids) == before {
				return nil, false
			}
		}
	}
	return ids, true
}
