// Package layout finds where a repository keeps its requirements and its tests, and
// says which modules would read them. What a file declares is for the readers to say.
// This package only chooses among the files, and writes nothing.
package layout

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
)

// Layout is what was found.
type Layout struct {
	Modules []*Module
	// LeftOut are the files that look like requirements, and that no module reads.
	LeftOut []LeftOut
	// Names are those that the modules have taken.
	Names Names
}

// Module is an entry of the registry, with what it reads.
type Module struct {
	registry.Module
	documents []*document
}

// LikelyTestsColumn returns the header of a column that may name tests, or "". Only the
// user can say that it does: a cell such as "unit" would link every test with that word.
func (m Module) LikelyTestsColumn() string {
	for _, d := range m.documents {
		for i := range d.Requirements {
			for _, c := range d.Requirements[i].Columns {
				if slices.Contains(testsHeaders, trace.Fold(c.Name)) {
					return c.Name
				}
			}
		}
	}
	return ""
}

var testsHeaders = strings.Fields("test tests testcase testcases testid testname verifiedby")

// LeftOut is a file that no module reads.
type LeftOut struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// finder builds a layout.
type finder struct {
	*Tree
	Layout
	// reasons says why each file is left out.
	reasons map[string]string
}

func (t *Tree) newFinder() *finder {
	return &finder{Tree: t, Layout: Layout{Names: Names{}}, reasons: map[string]string{}}
}

// Find looks for requirements in the whole project.
func (t *Tree) Find() Layout {
	f := t.newFinder()
	documents := t.readDocuments(".", t.Files)
	rest := f.addFeatures(documents)
	var taken, unreadable []*document
	for _, d := range rest {
		switch {
		case d.holdsRequirements(t.FS) && !d.isTestsOwn(documents):
			taken = append(taken, d)
		case d.isUnreadable():
			unreadable = append(unreadable, d)
		case len(d.Requirements) > 1 && d.mostly(hasNumberedID) && !isCitingOrForShow(d.path):
			f.leaveOut(d.path, fmt.Sprintf("its IDs, such as %s, may be of something else", d.Requirements[0].ID))
		}
	}
	if len(taken)+len(f.Modules) == 0 {
		return f.finish(unreadable) // their errors say what to mend, where a starter matrix would hide them
	}
	for _, d := range unreadable {
		f.leaveOut(d.path, d.fault.Message)
	}
	return f.finish(taken)
}

// FindIn takes all of the requirements in a folder that the user has named, even one that git ignores.
func (t *Tree) FindIn(folder string) (Layout, error) {
	files, err := t.list(folder, func(string) (bool, error) { return false, nil })
	f := t.newFinder()
	rest := f.addFeatures(t.readDocuments(folder, files))
	isIdle := func(d *document) bool { return len(d.Requirements) == 0 || isCitingOrForShow(d.path) }
	return f.finish(slices.DeleteFunc(rest, isIdle)), err
}

// Of returns the layout of one file that the user has named, as the module app.
func Of(name string, file source.File) Layout {
	d := &document{path: name, File: file}
	m := &Module{documents: []*document{d}}
	m.Name = "app"
	m.Matrix = registry.Patterns{name}
	m.Numbered = file.NeedsNumbered
	return Layout{Modules: []*Module{m}, Names: Names{m.Name: true}}
}

// isTestsOwn reports whether a Doorstop document is a fixture. One that stands among
// the tests counts only if it links to a document that does not.
func (d *document) isTestsOwn(all []*document) bool {
	if !isTestData(d.path+"/", ".") {
		return false
	}
	parents := map[string]bool{}
	for _, r := range d.Requirements {
		for _, id := range strings.Fields(strings.ReplaceAll(r.ParentIDs, ",", " ")) {
			parents[id] = true
		}
	}
	isParent := func(r trace.Requirement) bool { return parents[r.ID] }
	return !slices.ContainsFunc(all, func(other *document) bool {
		return !isTestData(other.path+"/", ".") && slices.ContainsFunc(other.Requirements, isParent)
	})
}

func (f *finder) leaveOut(file, reason string) { f.reasons[file] = cmp.Or(f.reasons[file], reason) }

// finish adds a module for each folder of the documents.
func (f *finder) finish(documents []*document) Layout {
	byFolder := map[string][]*document{}
	for _, d := range f.dropCopies(documents) {
		folder := path.Dir(d.path)
		if d.format == source.Doorstop {
			folder = d.path
		}
		byFolder[folder] = append(byFolder[folder], d)
	}
	// Doorstop's documents of tests come after those that they are about.
	byPlace := func(a, b string) int {
		return cmp.Or(cmp.Compare(testFolderOf(a+"/"), testFolderOf(b+"/")), cmp.Compare(a, b))
	}
	for _, folder := range slices.SortedFunc(maps.Keys(byFolder), byPlace) {
		f.addFolder(folder, byFolder[folder])
	}
	f.scopeNamesakes()
	for _, file := range slices.Sorted(maps.Keys(f.reasons)) {
		f.LeftOut = append(f.LeftOut, LeftOut{File: file, Reason: f.reasons[file]})
	}
	return f.Layout
}

// addFolder adds the module of the documents in one folder.
func (f *finder) addFolder(folder string, documents []*document) {
	m := f.addModule(documents)
	first := documents[0]
	owner := ownerOf(folder)
	switch {
	case first.format == source.Doorstop:
		m.Name = f.Names.Take(doorstopPrefix(first))
		m.Matrix = registry.Patterns{folder}
		return
	case len(sharedIDs(documents)) > 0:
		f.setEach(m, owner, globsOf(folder, documents), func(file string) string { return tree.Stem(path.Base(file)) })
		return
	}
	m.Name = f.Names.Take(path.Base(owner))
	m.Matrix = f.patternsOf(folder, documents)
	isOwners := func(test string) bool { return tree.Inside(test, owner) }
	if owner != "." && slices.ContainsFunc(f.Tests, isOwners) {
		m.Tests = []string{GlobOf(owner) + "/**"}
		m.Sources = m.Tests
	}
}

func (f *finder) addModule(documents []*document) *Module {
	m := &Module{documents: documents}
	numbered := 0
	for _, d := range documents {
		if d.NeedsNumbered {
			numbered++
		}
	}
	m.Numbered = 2*numbered >= len(documents)
	f.Modules = append(f.Modules, m)
	return m
}

func doorstopPrefix(d *document) string {
	if len(d.Requirements) == 0 {
		return path.Base(d.path)
	}
	return strings.TrimRight(d.Requirements[0].ID, "0123456789")
}

// sharedIDs returns the IDs that more than one of the documents declare.
func sharedIDs(documents []*document) map[string]bool {
	seen := map[string]bool{}
	shared := map[string]bool{}
	for _, d := range documents {
		for id := range d.byID() {
			if seen[id] {
				shared[id] = true
			}
			seen[id] = true
		}
	}
	return shared
}

// scopeNamesakes scopes the modules that have an ID in common. Those of `each` are scoped anyway.
func (f *finder) scopeNamesakes() {
	modules := slices.DeleteFunc(slices.Clone(f.Modules), func(m *Module) bool { return m.Each != nil })
	var documents []*document
	for _, m := range modules {
		documents = append(documents, m.documents...)
	}
	shared := sharedIDs(documents)
	isShared := func(r trace.Requirement) bool { return shared[r.ID] }
	for _, m := range modules {
		m.Scoped = slices.ContainsFunc(m.documents, func(d *document) bool {
			return slices.ContainsFunc(d.Requirements, isShared)
		})
	}
}
