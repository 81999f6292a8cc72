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
	faults := make([]string, len(c.p.Tests))
	parallel.For(len(faults), func(i int) { faults[i] = c.namingFault(c.p.Tests[i]) })
	for i, fault := range faults {
		if fault != "" {
			c.fail(aboutTest(Naming, c.p.Tests[i], fault))
		}
	}
}

// namingFault says what a test's title lacks, or returns "".
func (c *checker) namingFault(t *trace.Test) string {
	if t.Outside || t.ByHand() {
		return ""
	}
	rules := c.p.Registry.Naming
	var lacks, adds []string
	if rules.RequireID && len(c.p.Declared.Named(t)) == 0 {
		lacks = append(lacks, "requirement")
		adds = append(adds, "the ID that it proves")
	}
	if rules.RequireIssue && len(trace.IssueRefs(t)) == 0 {
		lacks = append(lacks, "issue")
		adds = append(adds, "a reference such as (#7)")
	}
	if len(lacks) == 0 || slices.ContainsFunc(rules.Exempt, func(glob string) bool { return exempts(glob, t) }) {
		return ""
	}
	return "This test names no " + strings.Join(lacks, " and no ") + ". Add " + strings.Join(adds, " and ") +
		" to its title, or list it under naming.exempt in " + c.p.Registry.File + "."
}

// exempts reports whether a glob matches a test's file, a folder above it, or its title.
func exempts(glob string, t *trace.Test) bool {
	match := doublestar.MatchUnvalidated
	if t.File != "" && (match(glob, t.File) || match(strings.TrimSuffix(glob, "/")+"/**", t.File)) {
		return true
	}
	// In a title, a slash is a character like any other, which * must match.
	flat := func(s string) string { return strings.ReplaceAll(s, "/", "\x00") }
	return glob == t.Title || match(flat(glob), flat(t.Title)) || match(flat(glob), flat(t.FullTitle()))
}
