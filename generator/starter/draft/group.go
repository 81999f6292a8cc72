package draft

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/claims"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

// group is the tests of one class, outermost describe or Go file, or the other tests of a file.
type group struct {
	key
	tests []*trace.Test
}

type key struct {
	// file is as the results have it. name is empty for the tests that stand in no group.
	file, name string
	// source is the Go file that declares them, since Go's results only name a folder.
	source string
}

// isQualified reports whether the name is that of a class with its package, and so of no other file's group.
func (k key) isQualified() bool {
	return strings.Count(k.name, ".") > 1 && !strings.ContainsAny(k.name, " /")
}

// groupsOf sorts tests into groups, in the order of their files.
func groupsOf(p *project.Project, tests []*trace.Test) (groups []*group) {
	formats := map[string]string{}
	for _, r := range p.Options.Reports {
		formats[r.Name] = r.Format
	}
	sources := goSources{fsys: p.FS, byFolder: map[string]map[string]string{}}
	byKey := map[key]*group{}
	for _, t := range tests {
		k := key{file: t.File, source: sources.fileOf(t)}
		if k.source == "" {
			k.name = groupName(t, formats[t.Origin])
		}
		same := k
		if k.isQualified() {
			same.file = "" // pytest gives an inherited test the file of its base class
		}
		if byKey[same] == nil {
			byKey[same] = &group{key: k}
			groups = append(groups, byKey[same])
		}
		byKey[same].tests = append(byKey[same].tests, t)
	}
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.source, b.source))
	})
	return groups
}

// groupName returns the name of a test's outermost describe or, where groups are suites and classes, of its class.
func groupName(t *trace.Test, format string) string {
	byClass := slices.Contains([]string{"junit", "trx", "nunit", "xunit", "robot"}, format)
	describe, isUntitled := strings.CutSuffix(t.Title, " >") // Vitest's JUnit, for a test whose title is empty
	switch {
	case isUntitled && len(t.Parts()) < 2:
		return describe
	case byClass && len(t.Groups) > 0 && (len(t.Parts()) < 2 || t.File == ""):
		return t.Groups[len(t.Groups)-1]
	case !byClass && len(t.Groups) > 0:
		return t.Groups[0]
	case len(t.Parts()) > 1:
		return t.Parts()[0]
	case t.File == "" || path.Ext(t.File) == "":
		return t.Title // nothing says which others belong with it
	}
	return ""
}

// goSources finds the files of Go's tests.
type goSources struct {
	fsys fs.FS
	// byFolder has the file of each function of a package's tests.
	byFolder map[string]map[string]string
}

func (s goSources) fileOf(t *trace.Test) string {
	if t.File == "" {
		return ""
	}
	if s.byFolder[t.File] == nil {
		s.byFolder[t.File] = s.functionsIn(t.File)
	}
	return s.byFolder[t.File][goFunction(t)]
}

func goFunction(t *trace.Test) string {
	name, _, _ := strings.Cut(t.Title, "/")
	return name
}

// functionsIn passes over a file that cannot be parsed, whose tests are then a group each.
func (s goSources) functionsIn(folder string) map[string]string {
	functions := map[string]string{}
	files, _ := fs.Glob(s.fsys, path.Join(registry.EscapeGlob(folder), "*_test.go"))
	for _, file := range files {
		text, _ := fs.ReadFile(s.fsys, file)
		parsed, err := parser.ParseFile(token.NewFileSet(), file, string(text), parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		for _, declaration := range parsed.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv == nil {
				functions[function.Name.Name] = file
			}
		}
	}
	return functions
}

// text names the group's subject, and the first few of its cases.
func (g *group) text() string {
	const mostCases = 3
	subject := cmp.Or(subjectOf(cmp.Or(g.name, path.Base(cmp.Or(g.source, g.file)))), "Tests")
	var cases []string
	seen := map[string]bool{"": true, strings.ToLower(subject): true}
	for _, t := range g.tests {
		if name := g.caseOf(t); !seen[strings.ToLower(name)] {
			seen[strings.ToLower(name)] = true
			cases = append(cases, name)
		}
	}
	switch {
	case len(cases) == 0:
		return subject + "."
	case len(cases) > mostCases:
		cases = append(cases[:mostCases], fmt.Sprintf("and %d more", len(cases)-mostCases))
	}
	return subject + ": " + strings.Join(cases, "; ") + "."
}

// subjectOf turns tests.test_cart.TestEmptyCart into "empty cart", and cart.test.ts into "cart".
func subjectOf(name string) string {
	if strings.Contains(name, " ") {
		return inWords(name)
	}
	pieces := strings.FieldsFunc(name, func(c rune) bool { return strings.ContainsRune(`./\$+`, c) })
	if isFileName(name) {
		pieces = pieces[:1]
	}
	for _, piece := range slices.Backward(pieces) {
		if words := inWords(piece); words != "" {
			return words
		}
	}
	return ""
}

func isFileName(name string) bool {
	return claims.IsSource(name) && !strings.HasPrefix(name, ".")
}

// caseOf returns what a test's own name says, less its parameters.
func (g *group) caseOf(t *trace.Test) string {
	name := t.Title
	switch {
	case g.source != "":
		name = goFunction(t)
	case len(t.Parts()) > 1:
		name = strings.Join(t.Parts()[1:], " ")
	}
	if open := strings.IndexAny(name, "[("); open > 0 && !strings.Contains(name[:open], " ") {
		name = name[:open]
	}
	return inWords(name)
}

// beforeNumber finds the space that SplitWords has put in base64.
var beforeNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` (\d)`) })

// inWords spells out a function's name, less the word "test". Any other name
// stays as it is, but for what Markdown would take as markup.
func inWords(name string) string {
	const longest = 80
	name = strings.TrimSpace(name)
	isInName := func(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }
	isFunction := !strings.ContainsFunc(name, func(c rune) bool { return !isInName(c) })
	words := trace.SplitWords(name)
	isTestWord := func(word string) bool { return word == "test" || word == "tests" }
	if isFunction && (slices.ContainsFunc(words, isTestWord) || strings.Contains(name, "_")) {
		name = strings.Join(slices.DeleteFunc(words, isTestWord), " ")
		name = beforeNumber().ReplaceAllString(name, "$1")
	}
	name = strings.Join(strings.FieldsFunc(name, func(c rune) bool {
		return unicode.IsSpace(c) || unicode.IsControl(c) || strings.ContainsRune("`|*<>[]\\~", c)
	}), " ")
	if runes := []rune(name); len(runes) > longest {
		name = string(runes[:longest]) + "…"
	}
	return name
}
