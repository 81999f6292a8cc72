package report

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/provedby/provedby/generator/trace"
)

// tree finds test files in a project. It walks the project only when a name
// cannot be found directly.
type tree struct {
	fsys fs.FS
	// These remember answers: whether a path exists, the file of a class, and the module of a go.mod.
	present          map[string]bool
	classes, modules map[string]string
	// byStem lists the project's source files and go.mod files by stem.
	byStem func() map[string][]string
}

func newTree(fsys fs.FS) *tree {
	t := &tree{
		fsys: fsys, present: map[string]bool{},
		classes: map[string]string{"": ""}, modules: map[string]string{},
	}
	t.byStem = sync.OnceValue(t.walk)
	return t
}

// skippedFolders hold libraries and built files, and no test of the project.
var skippedFolders = []string{"node_modules", "vendor", "venv", "renv", "target", "build", "dist", "_site"}

func (t *tree) walk() map[string][]string {
	files := map[string][]string{}
	// What cannot be read holds no test that could be found.
	_ = fs.WalkDir(t.fsys, ".", func(name string, d fs.DirEntry, _ error) error {
		switch {
		case d == nil || name == ".":
		case d.IsDir():
			if d.Name()[0] == '.' || slices.Contains(skippedFolders, d.Name()) {
				return fs.SkipDir
			}
		case isFile("/"+d.Name()) || declaresClass(name) || d.Name() == "go.mod":
			files[stem(name)] = append(files[stem(name)], name)
		}
		return nil
	})
	return files
}

// stem is a file's folded name, less its folder and its extension.
func stem(file string) string {
	return trace.Fold(strings.TrimSuffix(path.Base(file), path.Ext(file)))
}

func declaresClass(file string) bool {
	return slices.Contains([]string{".py", ".java", ".kt", ".groovy", ".scala", ".php", ".cs"}, path.Ext(file))
}

func (t *tree) exists(name string) bool {
	present, ok := t.present[name]
	if !ok {
		_, err := fs.Stat(t.fsys, name)
		present = err == nil
		t.present[name] = present
	}
	return present
}

// shorten returns the longest end of an absolute path that the tree has, or else
// the path.
func (t *tree) shorten(file string) string {
	if !isAbsolute(file) {
		return file
	}
	for i := range len(file) {
		if file[i] == '/' && t.exists(file[i+1:]) {
			return file[i+1:]
		}
	}
	return file
}

// only returns the one file of a stem that fits, or "".
func (t *tree) only(stem string, fits func(file string) bool) (found string) {
	for _, file := range t.byStem()[stem] {
		if fits(file) {
			if found != "" {
				return ""
			}
			found = file
		}
	}
	return found
}

// find completes a path that a runner gave from its own folder, as testthat and
// the packages of a monorepo do.
func (t *tree) find(file string) string {
	if t.exists(file) {
		return file
	}
	end := file
	for strings.HasPrefix(end, "../") {
		end = end[len("../"):]
	}
	found := t.only(stem(file), func(f string) bool { return strings.HasSuffix("/"+f, "/"+end) })
	return cmp.Or(found, file)
}

// classFile returns the file of a class such as com.shop.CartTest$Empty or
// tests.test_cart.TestEmpty, or of a testthat context.
func (t *tree) classFile(class string) string {
	if open := strings.IndexAny(class, "(<"); open > 0 { // the arguments of a fixture of NUnit's
		class = class[:open]
	}
	file, ok := t.classes[class]
	if ok || strings.Contains(class, " ") {
		return file
	}
	names := strings.FieldsFunc(strings.ToLower(class), func(r rune) bool { return strings.ContainsRune(`.$+\`, r) })
	// The last names may be classes inside the file, so they are dropped one by one.
	for n := min(len(names), MaxDepth); n > 0 && file == ""; n-- {
		end := "/" + strings.Join(names[:n], "/")
		if !strings.Contains(end, "test") && !strings.Contains(end, "spec") && n == 1 {
			break
		}
		file = t.only(trace.Fold(names[n-1]), func(f string) bool {
			name := strings.ToLower(strings.TrimSuffix(f, path.Ext(f)))
			return declaresClass(f) && strings.HasSuffix("/"+strings.ReplaceAll(name, ".", "/"), end)
		})
	}
	if file == "" {
		file = t.only("test"+trace.Fold(class), func(f string) bool { return path.Ext(f) == ".R" })
	}
	t.classes[class] = file
	return file
}

// packageFolder returns the folder of a Go import path.
func (t *tree) packageFolder(importPath string) string {
	folder, ok := t.inModule("go.mod", importPath)
	if ok && t.exists(folder) {
		return folder
	}
	var best, longest string
	for _, file := range t.byStem()["go"] {
		folder, ok := t.inModule(file, importPath)
		if ok && len(t.modules[file]) > len(longest) {
			best = folder
			longest = t.modules[file]
		}
	}
	if best != "" {
		return best
	}
	// The project may be a folder inside a module.
	for rest := importPath; rest != ""; {
		tests, _ := fs.Glob(t.fsys, rest+"/*_test.go")
		if len(tests) > 0 {
			return rest
		}
		_, rest, _ = strings.Cut(rest, "/")
	}
	return importPath
}

func (t *tree) inModule(goMod, importPath string) (folder string, ok bool) {
	module, ok := t.modules[goMod]
	if !ok && path.Base(goMod) == "go.mod" {
		data, _ := fs.ReadFile(t.fsys, goMod) // with no file, no module
		module = modfile.ModulePath(data)
		t.modules[goMod] = module
	}
	rest, ok := under(importPath+"/", module)
	return path.Join(path.Dir(goMod), rest), ok
}
