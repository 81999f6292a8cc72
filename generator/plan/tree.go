package plan

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/provedby/provedby/internal/parallel"
)

// maxFiles bounds the files and folders that a plan looks through.
const maxFiles = 1_000_000

// unread are the folders of installed packages and of output.
var unread = []string{"node_modules", "vendor", "venv", "renv", "__pycache__", "_site"}

// tree is the project's files at one moment. It is never changed once it is read.
type tree struct {
	root string
	// names lists the files, level by level.
	names   []string
	entries map[string]stamp
	// testFiles are the files that are named as tests, and for Go their folders.
	testFiles []string
	goTests   map[string][]string // the test files of each folder
}

// stamp changes when a file does. Only what a graph reads has a size and a time.
type stamp struct {
	folder, link bool
	size, time   int64
}

func (t *tree) has(name string) bool {
	_, ok := t.entries[name]
	return ok
}

func (t *tree) isFile(name string) bool { return t.has(name) && !t.entries[name].folder }

func (t *tree) path(name string) string { return filepath.Join(t.root, filepath.FromSlash(name)) }

// relative returns the project's name for a path on this machine.
func (t *tree) relative(file string) (name string, inside bool) {
	name, err := filepath.Rel(t.root, file)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// isResolverInput reports whether a file has a say in what an import means.
func isResolverInput(base string) bool {
	return base == "package.json" || base == "go.mod" || base == "go.work" || strings.HasSuffix(base, ".json") && strings.Contains(base, "sconfig")
}

func isStyle(name string) bool { return path.Ext(name) == ".css" }

func readTree(root string) (*tree, error) {
	t := &tree{root: root, entries: map[string]stamp{".": {folder: true}}, goTests: map[string][]string{}}
	type found struct {
		name string
		stamp
	}
	for level := []string{"."}; len(level) > 0; {
		lists := make([][]found, len(level))
		parallel.For(len(level), func(i int) {
			entries, _ := os.ReadDir(t.path(level[i])) // no test can read such a folder either
			for _, e := range entries {
				f := found{path.Join(level[i], e.Name()), stamp{folder: e.IsDir(), link: e.Type() == fs.ModeSymlink}}
				if f.folder && (e.Name()[0] == '.' || slices.Contains(unread, e.Name())) || !f.folder && !e.Type().IsRegular() && !f.link {
					continue
				}
				if !f.folder && (languageOf(f.name) != other || isStyle(f.name) || isResolverInput(e.Name())) {
					if info, err := os.Stat(t.path(f.name)); err == nil {
						f.size, f.time = info.Size(), info.ModTime().UnixNano()
					}
				}
				lists[i] = append(lists[i], f)
			}
		})
		level = nil
		for _, f := range slices.Concat(lists...) {
			if t.entries[f.name] = f.stamp; f.folder {
				level = append(level, f.name)
			} else {
				t.addFile(f.name)
			}
		}
		if len(t.entries) > maxFiles {
			return nil, fmt.Errorf("the project has over the limit of %d files and folders; plan in a smaller folder, with -C DIR", maxFiles)
		}
	}
	return t, nil
}

func (t *tree) addFile(name string) {
	t.names = append(t.names, name)
	if !isTestFile(name) {
		return
	}
	if dir := path.Dir(name); languageOf(name) == golang {
		if t.goTests[dir] = append(t.goTests[dir], name); len(t.goTests[dir]) > 1 {
			return
		}
		name = dir
	}
	t.testFiles = append(t.testFiles, name)
}

// differs reports whether a file that matters was added, removed or edited since
// the old tree, which may be nil.
func (t *tree) differs(old *tree, matters func(name string) bool) bool {
	changed := func(name string) bool {
		return matters(name) && (t.has(name) != old.has(name) || t.entries[name] != old.entries[name])
	}
	return old == nil || slices.ContainsFunc(t.names, changed) || !slices.Equal(t.names, old.names) && slices.ContainsFunc(old.names, changed)
}

// nearest returns the first folder, from that of a file upwards, that holds one
// of the named files, else ".".
func (t *tree) nearest(name string, files ...string) string {
	for dir := range ancestors(name) {
		if slices.ContainsFunc(files, func(file string) bool { return t.has(path.Join(dir, file)) }) {
			return dir
		}
	}
	return "."
}

// Open lets Workspaces ask which files there are.
func (t *tree) Open(name string) (fs.File, error) {
	if !t.has(name) {
		return nil, fs.ErrNotExist
	}
	return os.Open(t.path(name))
}

// maxSource is the size of the largest file whose imports are read.
const maxSource = 8 << 20

func (t *tree) read(name string) ([]byte, error) {
	if info, err := os.Stat(t.path(name)); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > maxSource {
		return nil, fmt.Errorf("it is no regular file of at most %d MiB", maxSource>>20)
	}
	return os.ReadFile(t.path(name))
}
