package report

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// Locate makes the files of reports relative to a project, whichever machine
// wrote them. A Go package becomes its folder, and a test that has only a class
// gets the file that declares it, if the project has one.
//
// root is the project's folder on this machine, or empty. known, which may be
// nil, recognises test files that need not be present, such as those of the
// stored evidence.
func Locate(fsys fs.FS, root string, known func(file string) bool, reports ...*Report) {
	l := &locator{tree: newTree(fsys), root: slashed(root), known: known}
	var manifest struct {
		Name string `json:"name"`
	}
	data, _ := fs.ReadFile(fsys, "package.json")
	_ = json.Unmarshal(data, &manifest) // the name is only a hint
	l.names = []string{path.Base(l.root), path.Base(manifest.Name)}
	for _, r := range reports {
		l.locate(r)
	}
}

type locator struct {
	*tree
	root string
	// names are what the project's folder is likely to be called elsewhere.
	names []string
	known func(string) bool
}

func (l *locator) locate(r *Report) {
	moved := l.localFiles(r)
	byClass := slices.Contains([]string{"junit", "trx", "nunit", "xunit"}, r.Format)
	for i := range r.Tests {
		t := &r.Tests[i]
		t.File = moved[t.File]
		if t.File == "" && byClass && len(t.Groups) > 0 {
			t.File = l.classFile(t.Groups[len(t.Groups)-1])
		}
	}
	for i := range r.Errors {
		e := &r.Errors[i]
		e.File = moved[e.File]
		if e.File == "" && byClass {
			e.File = l.classFile(e.Group)
		}
	}
	r.packages = nil
}

// localFiles maps each file that a report names to its path in the project.
func (l *locator) localFiles(r *Report) map[string]string {
	moved := map[string]string{}
	for i := range r.Tests {
		moved[r.Tests[i].File] = ""
	}
	for _, e := range r.Errors {
		moved[e.File] = ""
	}
	var foreign []string // absolute paths of another machine
	for _, file := range slices.Sorted(maps.Keys(moved)) {
		rest, local := under(file, l.root)
		switch {
		case file == "":
		case r.packages[file]:
			moved[file] = l.packageFolder(file)
		case !isAbsolute(file):
			moved[file] = l.find(file)
		case local && l.root != "/" && l.exists(rest):
			moved[file] = rest
		default:
			foreign = append(foreign, file)
		}
	}
	root := ""
	for i, file := range foreign { // sorted, so the files under one root are together
		if _, ok := under(file, root); !ok {
			root = l.guessRoot(foreign[i:], r.configDir)
		}
		moved[file], _ = under(file, root)
	}
	return moved
}

// guessRoot returns the folder above the first of files that is most likely to
// have been the project's. With no sign of that, it is the deepest that holds the most.
func (l *locator) guessRoot(files []string, configDir string) string {
	const sampleSize, maxPath = 32, 1024
	first := files[0]
	sample := []string{first}
	for i := 1; i < len(files); i += 1 + len(files)/sampleSize {
		sample = append(sample, files[i])
	}
	var best string
	var bestScore, commonCount int
	common := "/"
	for i := range min(len(first), maxPath) {
		if first[i] != '/' {
			continue
		}
		dir := first[:i+1]
		var score, count int
		for _, file := range sample {
			if rest, ok := under(file, dir); ok {
				score += l.likelihood(path.Clean(dir), rest, configDir)
				count++
			}
		}
		if score > bestScore {
			best = dir
			bestScore = score
		}
		if count >= commonCount || common == "/" {
			common = dir
			commonCount = count
		}
	}
	return cmp.Or(best, common)
}

// systemFolders hold the folders of users and of the system, so none of them is a project.
var systemFolders = []string{"/", "/home", "/Users", "/usr", "/var", "/tmp"}

// likelihood weighs the signs that file is a path in the project, and that the
// project was at dir.
func (l *locator) likelihood(dir, file, configDir string) (score int) {
	if l.exists(file) {
		score += 100
	}
	if l.known != nil && l.known(file) {
		score += 20
	}
	if dir == l.root && dir != "/" {
		score += 50
	}
	if dir == configDir {
		score += 2
	}
	if slices.Contains(systemFolders, dir) || strings.HasSuffix(dir, ":/Users") {
		return score
	}
	if slices.Contains(l.names, path.Base(dir)) {
		score += 2
	}
	folders := strings.Split(path.Dir(file), "/")
	switch folders[0] {
	case "tests", "test", "e2e", "spec", "specs", "cypress", "features":
		score += 4
	case "src", "lib", "packages", "apps", "__tests__":
		score++
	}
	for i := range folders {
		if folders[0] == "." || !l.exists(path.Join(folders[:i+1]...)) {
			break
		}
		score += 2
	}
	return score
}
