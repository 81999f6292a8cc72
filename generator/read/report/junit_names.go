package report

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// place returns the groups that a case's name leaves out, and the parts that the
// name is joined from.
func (s *junitSuite) place(class, name string) (groups, parts []string) {
	parts = s.splitName(name)
	// jest-junit has the full title as the class too. It names the suite after the
	// file's first describe, which need not hold this test.
	if name == class {
		rest, inSuite := strings.CutPrefix(name, s.name+" ")
		if inSuite && parts == nil {
			parts = []string{s.name, rest}
		}
		return nil, parts
	}
	// Mocha has the test's own title as the class.
	before, endsInClass := strings.CutSuffix(name, " "+class)
	if endsInClass && class != "" {
		if parts == nil {
			parts = []string{before, class}
		}
		class = ""
	}
	if class != s.class {
		s.class = class
		s.classGroups = withClass(s.groups, class)
	}
	groups = s.classGroups
	if len(groups) == 0 {
		return nil, parts
	}
	// A name that starts with its innermost group does not need it twice.
	innermost := groups[len(groups)-1]
	rest := strings.TrimPrefix(name, innermost)
	if isWithin(name, innermost) && rest != "" && rest[0] != ':' {
		if parts == nil && rest[0] == ' ' {
			parts = []string{innermost, rest}
		}
		groups = groups[:len(groups)-1]
	}
	return slices.Clip(groups), parts
}

// splitName splits a name as Playwright or Vitest joins it, and notes Vitest's describes.
func (s *junitSuite) splitName(name string) []string {
	if parts := split(name, " › "); parts != nil {
		return parts
	}
	parts := split(name, " > ")
	for i := range len(parts) - 1 {
		if s.describes == nil {
			s.describes = map[string]bool{}
		}
		s.describes[parts[i]] = true
	}
	return parts
}

// withClass adds a class to the suites around it, unless one of them spells it.
func withClass(suites []string, class string) []string {
	spellsClass := func(suite string) bool { return trace.Fold(suite) == trace.Fold(class) }
	if isPlaceholder(class) || slices.ContainsFunc(suites, spellsClass) {
		return suites
	}
	groups := slices.DeleteFunc(slices.Clone(suites), func(suite string) bool { return isWithin(class, suite) })
	return append(groups, strings.Split(class, " › ")...)
}
