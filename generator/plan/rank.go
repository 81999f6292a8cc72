package plan

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// Rank says how close a test is to the change. It orders a plan, and leaves nothing out of it.
type Rank int

// The ranks, the closest first.
const (
	// RankNamed is for a test that is asked for, has changed itself, or has a changed symbol in its title.
	RankNamed Rank = iota + 1
	// RankSibling is for a test whose file names a changed symbol, or is the sibling of a changed file.
	RankSibling
	// RankDirect is for a test whose file imports a changed file itself.
	RankDirect
	// RankOther is for every other test.
	RankOther
)

// maxSearchedFiles is how many test files are searched for the changed symbols.
const maxSearchedFiles = 1000

// closeness is a test's rank, with the reason for it where that is none of the reasons for selecting it.
type closeness struct {
	rank   Rank
	reason string
}

// raise gives tests a rank, unless they have a closer one.
func (d *draft) raise(to closeness, tests ...int) {
	for _, i := range tests {
		if own := &d.closeness[i]; own.rank == 0 || to.rank < own.rank {
			*own = to
		}
	}
}

// rank raises the selected tests that name a changed symbol, or are the sibling of a changed file.
func (d *draft) rank(ctx context.Context, c *change, paths []string) {
	code := slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		return tree.IsTest(name) || isDocumentation(name) || isStored(d.registry, name) || tree.IsFixture(name)
	})
	symbols := c.symbols(ctx, code)
	siblings := map[string]string{}
	for _, name := range code {
		siblings[subjectOf(name)] = name
		if tree.LanguageOf(name) == tree.Go {
			siblings[path.Dir(name)+"/"] = name
		}
	}
	selected := slices.DeleteFunc(slices.Clone(d.groups), func(g group) bool {
		return !d.plan.Everything && !slices.ContainsFunc(g.tests, func(i int) bool { return d.testReasons[i] != nil })
	})
	var inFiles []string
	if len(symbols) > 0 && len(selected) <= maxSearchedFiles {
		inFiles = parallel.Map(selected, func(g group) string { return d.symbolInFile(g.file, symbols) })
	}
	parallel.For(len(selected), func(n int) {
		g := selected[n]
		if inFiles != nil && inFiles[n] != "" {
			d.raise(closeness{RankSibling, "its file names " + inFiles[n]}, g.tests...)
		} else if siblings[g.file+"/"] != "" {
			d.raise(closeness{rank: RankSibling}, g.tests...) // its reason says that this is its package
		} else if name := siblings[subjectOf(g.file)]; name != "" && d.tree.GoTests[g.file] == nil && g.file != "" {
			d.raise(closeness{RankSibling, "its file is the sibling of " + name}, g.tests...)
		}
		for _, i := range g.tests {
			if clause := symbolInTitle(d.tests[i].title, symbols); clause != "" {
				d.raise(closeness{RankNamed, "it names " + clause}, i)
			}
		}
	})
}

// subjectOf is what a file and its test file have in common: "cart" for cart.js, test_cart.py and CartTest.java.
func subjectOf(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	if slices.Contains([]string{"index", "__init__", "mod"}, stem) {
		stem = path.Base(path.Dir(file))
	}
	subject := strings.TrimPrefix(trace.Fold(stem), "test")
	for _, suffix := range []string{"tests", "test", "spec"} {
		subject = strings.TrimSuffix(subject, suffix)
	}
	return subject
}

func separatesNames(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$'
}

// symbolInFile returns the clause of the first changed symbol that a test file or a Go package names, or "".
func (d *draft) symbolInFile(file string, symbols map[string]string) string {
	for _, name := range append([]string{file}, d.tree.GoTests[file]...) {
		if !d.tree.IsFile(name) {
			continue
		}
		source, _ := d.tree.Source(name) // a file that cannot be read names nothing
		for word := range strings.FieldsFuncSeq(string(source), separatesNames) {
			if clause := symbols[word]; clause != "" {
				return clause
			}
		}
	}
	return ""
}

// symbolInTitle is symbolInFile for a title, which may name a symbol as test_total or TestTotal does.
func symbolInTitle(title string, symbols map[string]string) string {
	if len(symbols) == 0 {
		return ""
	}
	for word := range strings.FieldsFuncSeq(title, separatesNames) {
		if clause := symbols[word]; clause != "" {
			return clause
		}
		if clause := symbolAfterTest(word, symbols); clause != "" {
			return clause
		}
	}
	return ""
}

// symbolAfterTest finds the symbol with which a name such as test_total_is_zero or TestTotalIsZero goes on.
func symbolAfterTest(word string, symbols map[string]string) string {
	const prefix = "test"
	if len(word) <= len(prefix) || len(word) > maxDeclaration || !strings.EqualFold(word[:len(prefix)], prefix) {
		return ""
	}
	rest := strings.TrimPrefix(word[len(prefix):], "_")
	for end := len(rest); end >= minSymbol; end-- {
		if end < len(rest) && rest[end] != '_' && !unicode.IsUpper(rune(rest[end])) {
			continue
		}
		if clause := cmp.Or(symbols[rest[:end]], symbols[strings.ToLower(rest[:1])+rest[1:end]]); clause != "" {
			return clause
		}
	}
	return ""
}

// byRank lists the selected tests, the closest first.
func (d *draft) byRank() []int {
	var ranks [RankOther + 1][]int
	for i, reasons := range d.testReasons {
		if reasons != nil {
			ranks[d.closeness[i].rank] = append(ranks[d.closeness[i].rank], i)
		}
	}
	return slices.Concat(ranks[:]...)
}
