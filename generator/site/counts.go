package site

import (
	"cmp"
	"maps"
	"slices"

	"github.com/provedby/provedby/generator/trace"
)

func tallyOf(requirements []*trace.Requirement) tallyView {
	return tallyOfTotals(trace.Tally(requirements))
}

func tallyOfTotals(totals trace.Totals) tallyView {
	tally := tallyView{Counted: totals.Counted(), Verified: totals[trace.Verified]}
	for _, v := range trace.Verdicts {
		if totals[v] > 0 {
			tally.Counts = append(tally.Counts, countView{string(v), totals[v], v == trace.Retired})
		}
	}
	return tally
}

// byTier groups tests by tier, in the order of the tiers' names.
func byTier(tests []*trace.Test) [][]*trace.Test {
	groups := map[string][]*trace.Test{}
	for _, t := range tests {
		groups[t.Tier] = append(groups[t.Tier], t)
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b []*trace.Test) int {
		return cmp.Compare(a[0].Tier, b[0].Tier)
	})
}

// countTier counts the tests of one tier by their outcome.
func countTier(tests []*trace.Test) tierView {
	tier := tierView{Name: tests[0].Tier, Tests: len(tests)}
	for _, t := range tests {
		switch {
		case t.Status == trace.Pass:
			tier.Pass++
		case t.Status == trace.Fail:
			tier.Fail++
		case t.Status == trace.Flaky:
			tier.Flaky++
		case t.NotRun:
			tier.NotRun++
		case t.Tier == trace.TierReview:
			tier.Pending++
		default:
			tier.Skip++
		}
	}
	return tier
}
