package claims

import (
	"path"
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/trace"
)

// style is how the reports of some runners name a test.
type style struct {
	// byClass is set where they give a class and a method. The others give a title, which the rest describes.
	byClass bool
	// spell writes a title, as a source or a report has it, in one way.
	spell func(string) string
	// nests says that slashes part a test from its subtests, and that no group is part of a title.
	nests bool
	// admits reports whether a result that has no file may be a test's, though it is in this group.
	// It is nil where the groups are part of the title.
	admits func(t *test, group string) bool
}

var (
	pythonStyle = &style{byClass: true}
	jvmStyle    = &style{byClass: true}
	csharpStyle = &style{byClass: true}
	rustStyle   = &style{byClass: true}
	googleStyle = &style{byClass: true}

	scriptStyle = &style{spell: spellScript}
	goStyle     = &style{spell: spellGo, nests: true, admits: isGoPackage}
	catchStyle  = &style{spell: spellCatch, nests: true, admits: isCatchClass}
	rStyle      = &style{spell: spellR, admits: func(*test, string) bool { return true }}
	cStyle      = &style{spell: strings.TrimSpace, admits: func(*test, string) bool { return true }}
)

// oneSpace leaves one space between words, and none at the ends.
func oneSpace(title string) string {
	if !strings.Contains(title, "  ") && !strings.ContainsAny(title, "\t\n") {
		return strings.TrimSpace(title)
	}
	return strings.Join(strings.Fields(title), " ")
}

func spellScript(title string) string { return oneSpace(trace.PlainTitle(title)) }

func spellGo(title string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return '_'
		}
		return r
	}, title)
}

// spellCatch drops the spaces with which Catch2 and doctest line up "Given:" and "When:".
func spellCatch(title string) string { return strings.ReplaceAll(oneSpace(title), "/ ", "/") }

// spellR keeps the words alone, since testthat's JUnit has "_" for all else.
func spellR(title string) string {
	partsWords := func(r rune) bool {
		return r >= unicode.MaxASCII || (r != 0 && !isLetter(byte(r)) && !isDigit(byte(r)))
	}
	if words := strings.FieldsFunc(title, partsWords); len(words) > 0 {
		return strings.Join(words, " ")
	}
	return title
}

func isGoPackage(t *test, group string) bool {
	return t.file.place == "." || path.Base(group) == path.Base(t.file.place)
}

// isCatchClass knows the classes of Catch2: the program's name, then "global" or the fixture.
func isCatchClass(t *test, group string) bool {
	class := group[strings.LastIndexByte(group, '.')+1:]
	for t.outer != nil {
		t = t.outer
	}
	return class == "global" || (t.suite != "" && strings.HasPrefix(class, t.suite))
}
