package project

import (
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/git/gitfs"
)

// lateCommits is how far back git is asked about a file whose home is elsewhere.
// Such a file is missing at every load, which must stay quick on a long history.
const lateCommits = 100

// IsDeleted reports whether a result is a stored one whose file is gone, though git has or had it.
func (p *Project) IsDeleted(t *trace.Test) bool { return p.deleted[t.File] && p.IsStored(t) }

// markDeleted returns the tests with those that are deleted as not run, and a warning for each file.
func (p *Project) markDeleted(tests []*trace.Test) (marked []*trace.Test, diags trace.Diagnostics) {
	if len(p.deleted) == 0 {
		return tests, nil
	}
	marked = slices.Clone(tests)
	warned := map[string]bool{}
	for i, t := range tests {
		if !p.IsDeleted(t) {
			continue
		}
		marked[i] = t.Unseen()
		if !warned[t.File] {
			warned[t.File] = true
			diags.Warnf("deleted-test", t.File, 0, "the stored tests of this deleted file prove nothing; "+
				"restore it, or record a run with `provedby evidence`")
		}
	}
	return marked, diags
}

// findDeleted finds the files of stored tests that are deleted.
func (p *Project) findDeleted() (diags trace.Diagnostics) {
	if p.Options.Checkout != nil {
		p.deleted = map[string]bool{}
		for _, file := range p.Options.Checkout.DeletedFiles {
			p.deleted[file] = true
		}
		return nil
	}
	p.homes = p.readHomes()
	s := p.searchFor(p.missingOf(p.homes))
	p.deleted = s.deleted
	if s.history == nil || !s.history.Cut {
		return nil
	}
	for _, file := range slices.Sorted(maps.Keys(s.open)) {
		if s.open[file] == homeUnknown && !p.hasInPackage(file) {
			diags.Warnf("cut-history", file, 0, "this file of stored tests is missing, and git has too little history "+
				"to say whether it is deleted; run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`")
			break
		}
	}
	return diags
}

// search asks git which of some missing files it has or had.
type search struct {
	p *Project
	// history is nil outside git, and where nothing is missing.
	history *gitfs.History
	deleted map[string]bool
	// open holds the files of which git has said nothing.
	open map[string]home
}

// searchFor asks the cheapest questions first, and only while a file is open.
func (p *Project) searchFor(missing map[string]home) *search {
	s := &search{p: p, deleted: map[string]bool{}, open: missing}
	if len(missing) > 0 {
		s.history = p.history()
	}
	if s.history == nil {
		return s
	}
	held, sparse := s.history.Uncommitted()
	for _, file := range sparse {
		delete(s.open, file)
		if isGoTest(file) {
			delete(s.open, path.Dir(file))
		}
	}
	s.note(held)
	if len(s.open) > 0 {
		s.note(s.history.DeletedLately(lateCommits))
	}
	if paths := s.pathsToTrace(); len(paths) > 0 {
		s.note(s.history.DeletedEver(paths))
	}
	for file, at := range s.open {
		// Where git cannot say that it had the file, the evidence set does.
		if s.history.Cut && at == homeRepository {
			s.settle(file)
		}
	}
	return s
}

// history returns what git knows of the project's files, or nil.
func (p *Project) history() *gitfs.History {
	if atRef, ok := p.FS.(*gitfs.FS); ok {
		return atRef.History()
	}
	if p.Root == "" {
		return nil
	}
	return gitfs.WorkTreeHistory(context.Background(), p.Root)
}

// note takes files that git has or had, and settles the open files that stand for one which is gone.
func (s *search) note(files []string) {
	for _, file := range files {
		names := tails(file)
		if isGoTest(file) {
			names = append(names, path.Dir(file))
		}
		for _, name := range names {
			at, open := s.open[name]
			exact := name == file || name == path.Dir(file)
			if open && (exact || !s.p.has(file)) && s.standsFor(name, at, exact) {
				s.settle(name)
			}
		}
	}
}

// standsFor reports whether a deleted file is the one that a test names. Unless
// exact, the name is only the end of its path, and another package may still have it.
func (s *search) standsFor(name string, at home, exact bool) bool {
	if at == homeRepository {
		return exact
	}
	return (exact && at == homeUnknown) || !s.p.hasInPackage(name)
}

func (s *search) settle(file string) {
	s.deleted[file] = true
	delete(s.open, file)
}

// pathsToTrace returns few paths that hold the open files which may have been in the repository.
func (s *search) pathsToTrace() []string {
	paths := map[string]bool{}
	for file, at := range s.open {
		if at == homeElsewhere || !fs.ValidPath(file) {
			continue
		}
		for path.Dir(file) != "." && !s.p.has(path.Dir(file)) {
			file = path.Dir(file)
		}
		paths[file] = true
	}
	return slices.Sorted(maps.Keys(paths))
}
