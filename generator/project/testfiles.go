package project

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/internal/parallel"
)

// testFiles is what the project knows of the files that its stored tests name.
type testFiles struct {
	// homes says where each file was when its tests were stored.
	homes   map[string]home
	deleted map[string]bool
	// lackedFiles are those that exist, though the given reports have nothing of them.
	lackedFiles []string

	walk sync.Once
	// byName lists the paths of the project's files by their last part, once walk is done.
	byName map[string][]string
}

// home says where the file of a stored test was when it ran. If two sets
// disagree, the higher value stands.
type home int

const (
	// homeElsewhere is another repository, an ignored folder, or a package that the name leaves out.
	homeElsewhere home = iota - 1
	// homeUnknown is that of a set which does not say.
	homeUnknown
	homeRepository
)

// readHomes returns the home of each file that a record names.
func (p *Project) readHomes() map[string]home {
	homes := map[string]home{}
	for _, set := range p.Sets {
		own := map[string]home{}
		for i := range set.Tests {
			if t := &set.Tests[i]; t.File != "" && (t.Review() == nil || !t.Review().Live) {
				own[t.File] = homeRepository
			}
		}
		for _, file := range set.External {
			if _, named := own[file]; named {
				own[file] = homeElsewhere
			}
		}
		for file, at := range own {
			if set.External == nil {
				at = homeUnknown
			}
			if other, known := homes[file]; !known || at > other {
				homes[file] = at
			}
		}
	}
	return homes
}

// HasTestFile reports whether a test file, or a Go package with tests, is in the
// project. A report may have named the file from the folder of its package.
func (p *Project) HasTestFile(name string) bool {
	if p.Options.Checkout != nil {
		return slices.Contains(p.Options.Checkout.LackedFiles, name)
	}
	if p.testFileAt(name) != "" {
		return true
	}
	return name != "" && p.homes[name] != homeRepository && !p.deleted[name] && p.hasInPackage(name)
}

// testFileAt returns the name itself for a file, a test file for a Go package's
// folder, and "" where the project has neither.
func (p *Project) testFileAt(name string) string {
	info, err := fs.Stat(p.FS, name)
	if err != nil {
		return ""
	}
	if !info.IsDir() {
		return name
	}
	entries, _ := fs.ReadDir(p.FS, name) // what cannot be listed has no tests
	for _, entry := range entries {
		if isGoTest(entry.Name()) {
			return path.Join(name, entry.Name())
		}
	}
	return ""
}

func isGoTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

// missingOf returns those of the files that are not in the project under their names.
func (p *Project) missingOf(homes map[string]home) map[string]home {
	files := slices.Collect(maps.Keys(homes))
	found := make([]string, len(files))
	parallel.For(len(files), func(i int) { found[i] = p.testFileAt(files[i]) })
	missing := map[string]home{}
	for i, file := range files {
		if found[i] == "" {
			missing[file] = homes[file]
		}
	}
	return missing
}

// hasInPackage reports whether the path of any of the project's files ends in the name.
func (p *Project) hasInPackage(name string) bool {
	p.walk.Do(p.listFiles)
	for strings.HasPrefix(name, "../") {
		name = strings.TrimPrefix(name, "../")
	}
	return slices.ContainsFunc(p.byName[path.Base(name)], func(file string) bool {
		return strings.HasSuffix("/"+file, "/"+name)
	})
}

func (p *Project) listFiles() {
	p.byName = map[string][]string{}
	// What cannot be read holds no test that could be found.
	_ = fs.WalkDir(p.FS, ".", func(file string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil || file == ".":
		case !entry.IsDir():
			p.byName[entry.Name()] = append(p.byName[entry.Name()], file)
		case isHidden(entry.Name()) || entry.Name() == "node_modules":
			return fs.SkipDir
		}
		return nil
	})
}
