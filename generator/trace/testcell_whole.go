package trace

import (
	"slices"
	"strings"
)

// WholeTitleCell returns the Test cell that matches a title, and no longer one that holds it.
func WholeTitleCell(title string) string { return "^" + title + "$" }

// wholeTitle undoes WholeTitleCell.
func wholeTitle(cell string) (title string, ok bool) {
	title, opens := strings.CutPrefix(cell, "^")
	title, closes := strings.CutSuffix(title, "$")
	return title, opens && closes && title != ""
}

// titled returns the tests of a whole title.
func (x *titleIndex) titled(title string) []*Test {
	var tests []*Test
	for _, i := range x.holding(newPattern(title).longest()) {
		tests = append(tests, x.tests[i])
	}
	return withTitle(tests, title)
}

// withTitle returns the tests that have a title, with or without their groups.
// Only if there are none is a * in it a wildcard.
func withTitle(tests []*Test, title string) []*Test {
	for _, p := range []pattern{{title}, newPattern(title)} {
		found := slices.DeleteFunc(slices.Clone(tests), func(t *Test) bool { return !p.is(t.Title) && !p.is(t.FullTitle()) })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func (p pattern) longest() string {
	return slices.MaxFunc(p, func(a, b string) int { return len(a) - len(b) })
}

// is reports whether the pieces make up a whole title.
func (p pattern) is(title string) bool {
	rest, found := strings.CutPrefix(title, p[0])
	if len(p) == 1 || !found {
		return found && rest == ""
	}
	for _, piece := range p[1 : len(p)-1] {
		if _, rest, found = strings.Cut(rest, piece); !found {
			return false
		}
	}
	return strings.HasSuffix(rest, p[len(p)-1])
}
