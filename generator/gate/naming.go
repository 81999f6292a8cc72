package gate

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// naming lists each test that lacks what the registry's naming rules ask for.
func (c *checker) naming() {
	rules := c.p.Registry.Naming
	if !rules.RequireID && !rules.RequireIssue {
		return
	}
	tests := c.p.Tests
	faults := make([]string, len(tests))
	parallel.For(len(tests), func(i int) {
		t := tests[i]
		if t.Outside || t.Tier == trace.TierReview {
			return
		}
		var lacks, adds []string
		if rules.RequireID && len(c.p.Declared.Named(t)) == 0 {
			lacks, adds = append(lacks, "requirement"), append(adds, "the ID that it proves")
		}
		if rules.RequireIssue && len(trace.IssueRefs(t)) == 0 {
			lacks, adds = append(lacks, "issue"), append(adds, "a reference such as (#7)")
		}
		if len(lacks) > 0 && !exempt(rules.Exempt, t) {
			faults[i] = "This test names no " + strings.Join(lacks, " and no ") + ". Add " + strings.Join(adds, " and ") +
				" to its title, or list it under naming.exempt in " + c.p.Registry.File + "."
		}
	})
	for i, fault := range faults {
		if fault != "" {
			c.add(false, aboutTest(Naming, tests[i], fault))
		}
	}
}

// exempt matches the globs against a test's file, the folders above it, and its
// title, in which a slash is a character like any other.
func exempt(globs []string, t *trace.Test) bool {
	flat := func(s string) string { return strings.ReplaceAll(s, "/", "\x00") }
	return slices.ContainsFunc(globs, func(glob string) bool {
		if t.File != "" && (doublestar.MatchUnvalidated(glob, t.File) || doublestar.MatchUnvalidated(strings.TrimSuffix(glob, "/")+"/**", t.File)) {
			return true
		}
		return glob == t.Title || doublestar.MatchUnvalidated(flat(glob), flat(t.Title)) || doublestar.MatchUnvalidated(flat(glob), flat(t.FullTitle()))
	})
}
