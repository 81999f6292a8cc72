package qa

import (
	"strings"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/store"
)

// title is a test's own title in its tier.
type title struct{ tier, words string }

func titleOf(t *trace.Test) title {
	if strings.Contains(t.Title, ">") || strings.Contains(t.Title, "›") {
		return title{t.Tier, plan.PlainTitle(t.Title)}
	}
	return title{t.Tier, t.Title}
}

func byTitle(stored []*entry) map[title][]int32 {
	titles := make(map[title][]int32, len(stored))
	for _, at := range bestFirst(len(stored), func(i int) trace.Status { return stored[i].test.Status }) {
		if t := stored[at].test; !t.Outside {
			key := titleOf(t)
			titles[key] = append(titles[key], int32(at))
		}
	}
	return titles
}

// bestFirst orders the numbers below n by their statuses.
func bestFirst(n int, status func(int) trace.Status) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return highestFirst(numbers, func(i int) int { return int(store.OutcomeOf(trace.Fail) - store.OutcomeOf(status(i))) })
}

// idsOf numbers the tests of one title from the best result to the worst. A run
// of only some of them then replaces the best results, and hides no failure.
func idsOf(tests []*trace.Test) []string {
	numbers := bestFirst(len(tests), func(i int) trace.Status { return tests[i].Status })
	ids := make([]string, len(tests))
	for at, id := range plan.TestIDs(mapped(numbers, func(i int) *trace.Test { return identity(tests[i]) })) {
		ids[numbers[at]] = id
	}
	return ids
}

// identity tells apart the crashes of two runners of one tier, whose titles are
// the same, by what they name.
func identity(t *trace.Test) *trace.Test {
	if t.Outside && t.File == "" {
		return &trace.Test{Tier: t.Tier, Title: t.Title, Groups: t.IDs}
	}
	return t
}
