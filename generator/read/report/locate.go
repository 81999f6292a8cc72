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
	if data, err := fs.ReadFile(fsys, "package.json"); err == nil {
		_ = json.Unmarshal(data, &manifest) // the name is only a hint
	}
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

func isAbsolute(file string) bool {
	return strings.HasPrefix(file, "/") || len(file) > 2 && file[1] == ':' && file[2] == '/'
}

func (l *locator) locate(r *Report) {
	moved := map[string]string{"": ""}
	for i := range r.Tests {
		moved[r.Tests[i].File] = ""
	}
	for _, e := range r.Errors {
		moved[e.File] = ""
	}
	var foreign []string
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
	for len(foreign) > 0 {
		root := l.guessRoot(foreign, r.configDir)
		for len(foreign) > 0 { // sorted, so the files under one root are together
			rest, ok := under(foreign[0], root)
			if !ok {
				break
			}
			moved[foreign[0]], foreign = rest, foreign[1:]
		}
	}
	byClass := r.Format == "junit" || r.Format == "trx"
	for i := range r.Tests {
		t := &r.Tests[i]
		if t.File = moved[t.File]; t.File == "" && byClass && len(t.Groups) > 0 {
			t.File = l.classFile(t.Groups[len(t.Groups)-1])
		}
	}
	for i := range r.Errors {
		e := &r.Errors[i]
		if e.File = moved[e.File]; e.File == "" && byClass {
			e.File = l.classFile(e.Group)
		}
	}
	r.packages = nil
}

func under(file, dir string) (rest string, ok bool) {
	if dir == "" {
		return "", false
	}
	return strings.CutPrefix(file, strings.TrimSuffix(dir, "/")+"/")
}

// guessRoot returns the folder above the first of files that is most likely to
// have been the project's.
func (l *locator) guessRoot(files []string, configDir string) string {
	sample := files[:1]
	for i := 1; i < len(files); i += 1 + len(files)/32 {
		sample = append(slices.Clip(sample), files[i])
	}
	best, most, shared := "", 0, 0
	common := "/"
	for i := range min(len(files[0]), 1024) {
		if files[0][i] != '/' {
			continue
		}
		dir := files[0][:i+1]
		score, count := 0, 0
		for _, file := range sample {
			if rest, ok := under(file, dir); ok {
				score, count = score+l.likelihood(path.Clean(dir), rest, configDir), count+1
			}
		}
		if score > most {
			best, most = dir, score
		}
		if count >= shared || common == "/" {
			common, shared = dir, count
		}
	}
	return cmp.Or(best, common)
}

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
	if slices.Contains([]string{"/", "/home", "/Users", "/usr", "/var", "/tmp"}, dir) || strings.HasSuffix(dir, ":/Users") {
		return score // what follows is a user's or a system's folder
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
