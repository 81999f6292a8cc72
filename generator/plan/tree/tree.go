// Package tree lists a project's files for the planner, and tells their
// language and their role by their names.
package tree

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/provedby/provedby/internal/parallel"
)

const (
	// maxFiles bounds the files and folders that a plan looks through.
	maxFiles = 1_000_000
	// maxSource is the size of the largest file whose imports are read.
	maxSource = 8 << 20
)

// unread are the folders of installed packages and of output.
var unread = []string{"node_modules", "vendor", "venv", "renv", "__pycache__", "_site"}

// Tree is the project's files at one moment. It never changes once it is read.
// Its names are relative to Root, with slashes.
type Tree struct {
	Root string
	// Files lists the files, those nearest to the root first.
	Files []string
	// TestFiles lists the files that are named as tests. For Go, it has their folders instead.
	TestFiles []string
	// GoTests holds the Go test files of each folder.
	GoTests map[string][]string

	stamps map[string]Stamp
}

// Stamp changes when a file does. Only a file that bears on imports has a size and a time.
type Stamp struct {
	Folder, Link bool
	size, time   int64
}

type entry struct {
	name string
	Stamp
}

// Read lists the files below dir.
func Read(dir string) (*Tree, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root) // go list and esbuild answer with real paths
	}
	if err != nil {
		return nil, err
	}
	t := &Tree{Root: root, GoTests: map[string][]string{}, stamps: map[string]Stamp{".": {Folder: true}}}
	for folders := []string{"."}; folders != nil; {
		entries := slices.Concat(parallel.Map(folders, t.list)...)
		folders = nil
		for _, e := range entries {
			t.stamps[e.name] = e.Stamp
			if e.Folder {
				folders = append(folders, e.name)
			} else {
				t.addFile(e.name)
			}
		}
		if len(t.stamps) > maxFiles {
			return nil, fmt.Errorf("the project has over the limit of %d files and folders; "+
				"plan in a smaller folder, with -C DIR", maxFiles)
		}
	}
	return t, nil
}

// list returns a folder's files, its links and the folders that are worth reading.
func (t *Tree) list(folder string) (entries []entry) {
	found, _ := os.ReadDir(t.Path(folder)) // no test can read such a folder either
	for _, f := range found {
		e := entry{path.Join(folder, f.Name()), Stamp{Folder: f.IsDir(), Link: f.Type() == fs.ModeSymlink}}
		switch {
		case e.Folder:
			if f.Name()[0] == '.' || slices.Contains(unread, f.Name()) {
				continue
			}
		case !e.Link && !f.Type().IsRegular():
			continue
		case LanguageOf(e.name) != Other || IsStyle(e.name) || ConfiguresImports(e.name):
			if info, err := os.Stat(t.Path(e.name)); err == nil {
				e.size = info.Size()
				e.time = info.ModTime().UnixNano()
			}
		}
		entries = append(entries, e)
	}
	return entries
}

func (t *Tree) addFile(name string) {
	t.Files = append(t.Files, name)
	if !IsTest(name) {
		return
	}
	if LanguageOf(name) != Go {
		t.TestFiles = append(t.TestFiles, name)
		return
	}
	dir := path.Dir(name)
	if t.GoTests[dir] == nil {
		t.TestFiles = append(t.TestFiles, dir)
	}
	t.GoTests[dir] = append(t.GoTests[dir], name)
}

// Has reports whether there is a file or a folder of that name.
func (t *Tree) Has(name string) bool {
	_, ok := t.stamps[name]
	return ok
}

// Stamp returns the stamp of a file or a folder. It is zero for one that is absent.
func (t *Tree) Stamp(name string) Stamp { return t.stamps[name] }

// IsFolder reports whether there is a folder of that name.
func (t *Tree) IsFolder(name string) bool { return t.stamps[name].Folder }

// IsFile reports whether there is a file of that name.
func (t *Tree) IsFile(name string) bool { return t.Has(name) && !t.IsFolder(name) }

// Path returns the path on this machine for a name.
func (t *Tree) Path(name string) string { return filepath.Join(t.Root, name) }

// Name returns the name for a path on this machine, and whether that is inside the project.
func (t *Tree) Name(file string) (name string, inside bool) {
	name, err := filepath.Rel(t.Root, file)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// Differs reports whether a file that matters was added, removed or edited since
// the old tree, which may be nil.
func (t *Tree) Differs(old *Tree, matters func(name string) bool) bool {
	if old == nil {
		return true
	}
	sameFiles := slices.Equal(t.Files, old.Files)
	changed := func(name string) bool {
		return matters(name) && (t.stamps[name] != old.stamps[name] || !sameFiles && t.Has(name) != old.Has(name))
	}
	return slices.ContainsFunc(t.Files, changed) || !sameFiles && slices.ContainsFunc(old.Files, changed)
}

// Nearest returns the first folder, from dir upwards, that holds one of the files, else ".".
func (t *Tree) Nearest(dir string, files ...string) string {
	for dir := range Upwards(dir) {
		if slices.ContainsFunc(files, func(file string) bool { return t.Has(path.Join(dir, file)) }) {
			return dir
		}
	}
	return "."
}

// UnitOf returns what the tests of a file are selected as: a Go package, by its folder,
// or else the file itself. The language is Other where the imports of that cannot be read.
func (t *Tree) UnitOf(testFile string) (string, Language) {
	language := LanguageOf(testFile)
	switch {
	case t.GoTests[testFile] != nil:
		return testFile, Go
	case language == Go:
		return path.Dir(testFile), Go
	case t.Has(testFile):
		return testFile, language
	default:
		return testFile, Other
	}
}

// Open makes the tree an fs.FS, which goes to the disk only for a name that it has.
func (t *Tree) Open(name string) (fs.File, error) {
	if !t.Has(name) {
		return nil, fs.ErrNotExist
	}
	return os.Open(t.Path(name))
}

// Source returns the content of a source file.
func (t *Tree) Source(name string) ([]byte, error) {
	info, err := os.Stat(t.Path(name))
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxSource {
		return nil, fmt.Errorf("it is no regular file of at most %d MiB", maxSource>>20)
	}
	return os.ReadFile(t.Path(name))
}
