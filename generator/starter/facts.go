package starter

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/semver"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/starter/layout"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/git"
)

//go:embed templates
var templates embed.FS

// facts fill in the templates.
type facts struct {
	*stack
	// Packages are the stacks of a monorepo's packages.
	Packages               []*stack
	Title, RepoURL, Branch string
	// up is the way from the project to the top of the repository.
	up string
	// Modules, Comments and MatrixFolder are those of a new registry. ReadsComments says that it sets Comments.
	Modules       []layout.Module
	Comments      registry.Comments
	ReadsComments bool
	MatrixFolder  string
	// Action is the ref of the install action. Pages is the file name of the workflow that publishes.
	Action, Pages string
	Registry      *registry.Registry
	// Reports are the flags that name one run's reports, and Updates says that a suite has baselines.
	Reports string
	Updates bool
}

// survey looks at the repository. Outside one, git's answers are empty and the defaults hold.
func survey(ctx context.Context, dir string, files *layout.Tree, version string) *facts {
	ask := func(args ...string) string {
		out, _ := git.Run(ctx, dir, args...)
		return out
	}
	repo, _ := git.Open(ctx, dir)
	f := &facts{Title: filepath.Base(dir), up: repo.Up()}
	f.stack, f.Packages = detect(files, repo.Prefix)
	f.Action = "main"
	if isRelease(version) {
		f.Action = version
	}
	host, repository := git.ParseRemote(ask("remote", "get-url", "origin"))
	if strings.Contains(host, ".") { // an ssh alias, such as github-work, is no web address
		f.RepoURL = "https://" + host + "/" + repository
	}
	ofOrigin := strings.TrimPrefix(ask("symbolic-ref", "refs/remotes/origin/HEAD"), "refs/remotes/origin/")
	usual := ask("for-each-ref", "--count=1", "--format=%(refname:lstrip=2)", "refs/heads/main", "refs/heads/master")
	current, _ := git.CurrentBranch(ctx, dir)
	f.Branch = cmp.Or(ofOrigin, usual, current, "main")
	return f
}

// isRelease reports whether a version has nothing after its numbers, as v1.2.3 has.
func isRelease(version string) bool {
	return semver.IsValid(version) && semver.Prerelease(version) == "" && semver.Build(version) == ""
}

// render adds to files. templateOf names the template of each new one.
func (f *facts) render(templateOf map[string]string, files map[string][]byte) error {
	// Workflows have braces of their own. Go's quoted strings are YAML's too.
	functions := template.FuncMap{"quote": strconv.Quote, "plain": plain, "list": list, "snake": snake}
	t := template.New("").Delims("<%", "%>").Funcs(functions)
	t = template.Must(t.ParseFS(templates, "templates/*"))
	for file, name := range templateOf {
		var out bytes.Buffer
		if err := t.ExecuteTemplate(&out, name+".tmpl", f); err != nil {
			return err
		}
		files[file] = out.Bytes()
	}
	return nil
}

// plain writes a text in YAML, with quotes only if it needs them.
func plain(text string) string {
	var read any
	if err := yaml.Unmarshal([]byte(text), &read); err != nil || read != any(text) {
		return strconv.Quote(text)
	}
	return text
}

// list writes texts as a list of YAML, on one line.
func list(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = strconv.Quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// snake writes an ID as the name of a function has it.
func snake(id string) string { return strings.Join(trace.SplitWords(id), "_") }

// Hashed writes a glob of the project's as an argument of hashFiles.
func (f *facts) Hashed(glob string) string {
	return "'" + strings.ReplaceAll(f.Folder+glob, "'", "''") + "'"
}

// Places are git's patterns for the files that provedby keeps in the project.
func (f *facts) Places() []string {
	reg := f.Registry
	return []string{reg.EvidenceDir("*") + "/*", reg.ExtractFile("*"), reg.CoverageFile("*"), reg.Paths.Accepted}
}
