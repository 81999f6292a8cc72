package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// Untraced returns the tests that trace to no requirement that counts, sorted by file.
// It leaves out a Go test that holds a subtest which does.
func Untraced(m *trace.Model) []*trace.Test {
	counts := func(r *trace.Requirement) bool { return r.Verdict != trace.Retired }
	var untraced []*trace.Test
	holdsTraced := map[trace.Key]bool{}
	for _, t := range m.Tests {
		if !slices.ContainsFunc(m.Proves(t), counts) {
			untraced = append(untraced, t)
		} else if name := trace.CaseName(t.Title); strings.HasPrefix(t.Title, name+"/") {
			holdsTraced[trace.Key{Tier: t.Tier, File: t.File, Title: name}] = true
		}
	}
	untraced = slices.DeleteFunc(untraced, func(t *trace.Test) bool {
		return holdsTraced[trace.Key{Tier: t.Tier, File: t.File, Title: t.Title}]
	})
	slices.SortStableFunc(untraced, func(a, b *trace.Test) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Tier, b.Tier))
	})
	return untraced
}
