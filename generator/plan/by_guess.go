package plan

import (
	"slices"
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/plan/imports"
	"github.com/provedby/provedby/generator/plan/runner"
	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/trace"
)

// guesser selects the tests whose imports cannot tell whether a path matters to them.
type guesser struct {
	*draft
	graph    *imports.Graph
	groupsOf map[clue][]*group
	// answers spares the work, and the repeated reasons, where many paths have the same clue.
	answers     map[question]bool
	fromOutside map[clue]bool
}

// clue is what a test has in common with a changed path: a path token, or a module.
// The empty clue leads to the tests that have neither a file nor a module.
type clue struct{ token, module string }

// question is all that decides which tests a clue selects for a path.
type question struct {
	clue
	language tree.Language
	imported bool
}

func newGuesser(d *draft, graph *imports.Graph) *guesser {
	groupsOf := map[clue][]*group{}
	for i := range d.groups {
		g := &d.groups[i]
		add := func(c clue) { groupsOf[c] = append(groupsOf[c], g) }
		for _, token := range g.tokens {
			add(clue{token: token})
		}
		for _, module := range g.modules {
			add(clue{module: module})
		}
		if g.file == "" && len(g.modules) == 0 {
			add(clue{})
		}
	}
	return &guesser{
		draft: d, graph: graph, groupsOf: groupsOf, answers: map[question]bool{}, fromOutside: map[clue]bool{},
	}
}

// ask selects the tests with a clue whose imports cannot tell, and reports whether there are any.
func (g *guesser) ask(q question, reason string) bool {
	found, asked := g.answers[q]
	if asked {
		return found
	}
	for _, group := range g.groupsOf[q.clue] {
		if !group.byHand && !g.importsTell(group, q) {
			g.pickAt(RankOther, reason, group.tests...)
			found = true
		}
	}
	g.answers[q] = found
	return found
}

// importsTell reports whether a group's imports would show it, if its tests depended on the path.
func (g *guesser) importsTell(group *group, q question) bool {
	_, language := g.tree.UnitOf(group.file)
	if language == tree.Other {
		return false
	}
	// Data that some test imports is taken to be used by importing it.
	importable := q.language == language || q.language == tree.Other && q.imported
	return importable && !g.isFromOutside(group)
}

func (g *guesser) bySources(name string, imported bool) (found bool) {
	for i := range g.registry.Modules {
		m := &g.registry.Modules[i]
		if matches(m.Sources, name) {
			q := question{clue{module: m.Name}, tree.LanguageOf(name), imported}
			found = g.ask(q, name+" is in the sources of its module, "+m.Name) || found
		}
	}
	return found
}

// byTokens selects the tests that share a token with a path, and reports whether that explains the path.
// It can only in a language whose imports are read, since there they have ruled out the unit tests.
func (g *guesser) byTokens(name string, imported bool) (explained bool) {
	language := tree.LanguageOf(name)
	for _, token := range pathTokens(name) {
		q := question{clue{token: token}, language, imported}
		if g.ask(q, `it shares the path token "`+token+`" with `+name) {
			g.tokens[token] = true
			explained = explained || language != tree.Other && g.drivesFromOutside(q.clue)
		}
	}
	return explained
}

// drivesFromOutside reports whether a test with a clue runs code with no import, in a browser or as a program.
func (g *guesser) drivesFromOutside(c clue) bool {
	found, asked := g.fromOutside[c]
	if !asked {
		found = slices.ContainsFunc(g.groupsOf[c], g.isFromOutside)
		g.fromOutside[c] = found
	}
	return found
}

func (g *guesser) isFromOutside(group *group) bool {
	return !group.byHand && (group.tier == trace.TierBrowser || g.graph.IsOpaque(group.file) ||
		g.runners.Of(group.file, group.tier) == runner.Playwright)
}

// pickUnplaced selects the tests that have neither a file nor a module.
func (g *guesser) pickUnplaced(name string) {
	g.ask(question{}, "its file is unknown, so "+name+" may affect it")
}

// commonWords say where a file is kept, and nothing of what it is about.
var commonWords = strings.Fields(`src source lib app pkg internal cmd main index test spec e2e unit integration
	browser testthat util helper common shared core package module component data fixture script asset public static
	java com org`)

// pathTokens lists the telling words of a path, in the singular and in lower case.
func pathTokens(name string) (tokens []string) {
	var spaced strings.Builder // with a space before each hump of camelCase
	previous := ' '
	for _, r := range tree.Stem(name) {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
		previous = r
	}
	for _, word := range words(spaced.String()) {
		isSingular := strings.HasSuffix(word, "ss") || strings.HasSuffix(word, "us") || strings.HasSuffix(word, "is")
		if len(word) > 3 && !isSingular {
			word = strings.TrimSuffix(word, "s")
		}
		if len(word) > 1 && !slices.Contains(commonWords, word) {
			tokens = appendNew(tokens, word)
		}
	}
	return tokens
}

func words(text string) []string {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.FieldsFunc(strings.ToLower(text), separates)
}
