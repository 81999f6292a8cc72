package project

import (
	"path"

	"github.com/provedby/provedby/generator/trace"
)

// Whereabouts says how the file of a test stands to the project's repository.
type Whereabouts int

// The whereabouts of a file. Its evidence set lists one that is External.
const (
	// Unsure is a missing file of which git cannot say whether it had it.
	Unsure Whereabouts = iota
	InRepository
	Deleted
	// External is a file that git ignores, that another repository has, or that is named from a package's folder.
	External
)

// FindTestFiles returns the whereabouts of each file of the tests.
func (p *Project) FindTestFiles(tests []*trace.Test) map[string]Whereabouts {
	found := map[string]Whereabouts{}
	missing := map[string]home{}
	for _, t := range tests {
		if _, done := found[t.File]; done || t.File == "" {
			continue
		}
		found[t.File] = p.whereIs(t.File)
		if found[t.File] == Unsure {
			missing[t.File] = p.homes[t.File]
		}
	}
	s := p.searchFor(missing)
	for file, where := range found {
		_, open := s.open[file]
		switch {
		case where != Unsure:
		case s.deleted[file]:
			found[file] = Deleted
		case !open:
			found[file] = InRepository // a sparse checkout leaves it out
		case s.history != nil && !s.history.Cut:
			found[file] = External
		}
	}
	return found
}

// whereIs is Unsure of a file that only git's history can place.
func (p *Project) whereIs(name string) Whereabouts {
	file := p.testFileAt(name)
	if file == "" {
		stillElsewhere := p.homes[name] == homeElsewhere && !p.deleted[name]
		if stillElsewhere || p.hasInPackage(name) {
			return External
		}
		return Unsure
	}
	if p.isIgnored(file) || p.inSubmodule(file) {
		return External
	}
	return InRepository
}

// isIgnored is false where git cannot say, so that the file is missed once it is gone.
func (p *Project) isIgnored(file string) bool {
	disk, onDisk := p.FS.(*guardedFS)
	if !onDisk {
		return false
	}
	ignored, err := disk.ignores.Has(file)
	return ignored && err == nil
}

// inSubmodule reports whether a folder above a file is a repository of its own.
func (p *Project) inSubmodule(file string) bool {
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if p.has(folder + "/.git") {
			return true
		}
	}
	return false
}
