package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// loosened finds the Evidence Types that ask for less than they did at the base.
// No waiver excuses one, since the demand would not come back when it expires.
func (c *checker) loosened() {
	base := c.Base.Project
	sameMeanings := keepsMeanings(base, c.p)
	for _, r := range c.p.Requirements {
		old := base.Requirement(r.ID)
		if !view.Counts(r) || !view.Counts(old) || r.Demand.Implies(old.Demand) {
			continue
		}
		if sameMeanings && r.EvidenceType == old.EvidenceType && r.BareType == old.BareType {
			continue
		}
		demand := describeDemand(r.Demand)
		// An entry with no date is of format 1, which knew nothing of Evidence Types.
		covers := func(entry trace.Acceptance) bool { return entry.Date != "" && !entry.Gone && entry.Demand == demand }
		if !slices.ContainsFunc(c.signedSince(r.ID), covers) {
			c.fail(about(Loosened, r, fmt.Sprintf(
				"Its evidence type asked for %s at %s, and now for %s. Put that back, or run %s",
				describeDemand(old.Demand), c.Base.Ref, cmp.Or(demand, "any test"), c.accept(r.ID))))
		}
	}
}

// keepsMeanings reports whether an Evidence Type that is written as before still asks for
// as much: no tier is gone, and evidenceTypes is the same. A new tier may change what a
// word means, as a tier named e2e does, but that never asks for less.
func keepsMeanings(base, head *project.Project) bool {
	kept := tiersOf(head)
	for tier := range tiersOf(base) {
		if !kept[tier] {
			return false
		}
	}
	return maps.Equal(base.Registry.EvidenceTypes, head.Registry.EvidenceTypes)
}

func tiersOf(p *project.Project) map[string]bool {
	tiers := map[string]bool{}
	for _, t := range p.Tests {
		tiers[t.Tier] = true
	}
	for _, suite := range p.Registry.Suites {
		tiers[suite.Tier] = true
	}
	delete(tiers, "")
	return tiers
}

// describeDemand writes a demand as an Evidence Type, in one order: "browser or manual, unit".
func describeDemand(demand trace.Demand) string {
	var items []string
	for _, choice := range demand {
		items = append(items, strings.Join(slices.Sorted(slices.Values(choice)), " or "))
	}
	slices.Sort(items)
	return strings.Join(slices.Compact(items), ", ")
}
