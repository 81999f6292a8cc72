package layout

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/claims"
	"github.com/provedby/provedby/internal/git"
)

// Tree is the files that are a project's own work.
type Tree struct {
	fs.FS
	// Files and Tests are in the order of their paths. Tests are those of Files that may hold some.
	Files, Tests []string
	// Packages are the folders below the root that have a manifest, and tests of their own.
	Packages []string

	// manifests holds the folders that have one.
	manifests map[string]bool
}

var (
	// foreignFolders hold what is installed, built, kept for show, or put away.
	foreignFolders = strings.Fields(`node_modules bower_components vendor vendored third_party third-party thirdparty
		venv site-packages renv target dist _build testdata test-data test_data fixture fixtures __fixtures__
		template templates example examples sample samples archive archived _archive`)
	testFolders = strings.Fields(`test tests __tests__ e2e unittest unittests testutil testutils test-utils
		testfixtures androidtest integrationtest`)
	manifestNames = strings.Fields(`go.mod package.json pyproject.toml setup.py DESCRIPTION Cargo.toml
		pom.xml build.gradle build.gradle.kts`)
)

// Walk lists the project in dir, which is absolute. It leaves out what git ignores.
func Walk(dir string) (*Tree, error) {
	t := &Tree{FS: os.DirFS(dir), manifests: map[string]bool{}}
	var err error
	t.Files, err = t.list(".", git.NewIgnores(dir).Has)
	for _, file := range t.Files {
		if slices.Contains(manifestNames, path.Base(file)) && testFolderOf(file) == "" {
			t.manifests[path.Dir(file)] = true
		}
		if isTest(file) {
			t.Tests = append(t.Tests, file)
		}
	}
	for _, file := range t.Tests {
		if folder := t.PackageOf(file); folder != "." {
			t.Packages = append(t.Packages, folder)
		}
	}
	slices.Sort(t.Packages)
	t.Packages = slices.Compact(t.Packages)
	return t, err
}

// list returns the files below a folder. A folder that cannot be read has none.
func (t *Tree) list(root string, isIgnored func(string) (bool, error)) (files []string, err error) {
	err = fs.WalkDir(t.FS, root, func(name string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil || name == root:
		case entry.IsDir() && t.isForeign(name):
			return fs.SkipDir
		case entry.Type().IsRegular() && (!isHidden(path.Dir(name)) || path.Dir(name) == root):
			ignored, err := isIgnored(name)
			if !ignored {
				files = append(files, name)
			}
			return err
		}
		return nil
	})
	return files, err
}

// isForeign reports whether a folder holds nothing of the project's own.
func (t *Tree) isForeign(folder string) bool {
	name := strings.ToLower(path.Base(folder))
	switch {
	case isHidden(path.Dir(folder)):
		return name != "specs" // as in .kiro/specs
	case isHidden(folder):
		return !t.has(folder + "/specs")
	case t.has(folder + "/.git"):
		return hintOf(name) == noHint // a submodule may be there for its requirements
	default:
		// Java's packages are often named example.
		isJava := strings.Contains(folder, "/java/") || strings.Contains(folder, "/kotlin/")
		return (slices.Contains(foreignFolders, name) && !isJava) || t.has(path.Join(folder, project.OutputMarker))
	}
}

func isHidden(name string) bool { return name != "." && strings.HasPrefix(path.Base(name), ".") }

func (t *Tree) has(name string) bool {
	_, err := fs.Stat(t.FS, name)
	return err == nil
}

// PackageOf returns the nearest folder above a file that has a manifest, or ".".
func (t *Tree) PackageOf(file string) string {
	for folder := range tree.Upwards(path.Dir(file)) {
		if t.manifests[folder] {
			return folder
		}
	}
	return "."
}

// isTest reports whether a file may hold tests, by its name or its folder.
func isTest(file string) bool {
	return tree.IsTest(file) || (claims.IsSource(file) && (testFolderOf(file) != "" || testEndingOf(file) != ""))
}

// testEndingOf returns the end of a name such as CartTest.java or cart_test.cc, or "".
func testEndingOf(file string) string {
	for _, ending := range []string{"Test", "Tests", "_test", "_tests", "_unittest"} {
		if strings.HasSuffix(tree.Stem(file), ending) && !tree.IsScript(file) {
			return ending + path.Ext(file)
		}
	}
	return ""
}

// testFolderOf returns the outermost folder of tests above a file, or "".
func testFolderOf(file string) string {
	folders := strings.Split(path.Dir(file), "/")
	for i, name := range folders {
		name = strings.ToLower(name)
		if slices.Contains(testFolders, name) || strings.HasSuffix(name, ".tests") {
			return path.Join(folders[:i+1]...)
		}
	}
	return ""
}
