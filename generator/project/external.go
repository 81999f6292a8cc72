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
func (p *Project) FindTestFiles(tests []*trace.Test) (map[string]Whereabouts, error) {
	found := map[string]Whereabouts{}
	missing := map[string]home{}
	for _, t := range tests {
		if _, done := found[t.File]; done || t.File == "" {
			continue
		}
		where, err := p.whereIs(t.File)
		if err != nil {
			return nil, err
		}
		found[t.File] = where
		if where == Unsure {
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
	return found, nil
}

// whereIs is Unsure of a file that only git's history can place.
func (p *Project) whereIs(name string) (Whereabouts, error) {
	file := p.testFileAt(name)
	if file == "" {
		stillElsewhere := p.homes[name] == homeElsewhere && !p.deleted[name]
		if stillElsewhere || p.hasInPackage(name) {
			return External, nil
		}
		return Unsure, nil
	}
	disk, onDisk := p.FS.(*guardedFS)
	if !onDisk {
		return InRepository, nil
	}
	ignored, err := disk.ignores.Has(file)
	if ignored || p.inSubmodule(file) {
		return External, err
	}
	return InRepository, err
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
