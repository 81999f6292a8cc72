package qa

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/store"
)

// title is a test's own title in its tier.
type title struct{ tier, words string }

func titleOf(t *trace.Test) title {
	if strings.Contains(t.Title, ">") || strings.Contains(t.Title, "›") {
		return title{t.Tier, trace.PlainTitle(t.Title)}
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
	for at, id := range trace.TestIDs(mapped(numbers, func(i int) *trace.Test { return identity(tests[i]) })) {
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

// titleID is a test's ID less its number among the tests of its title.
func titleID(id string) string {
	id, _, _ = strings.Cut(id, "-")
	return id
}

// numbered is the ID of the nth test of a title, counted from 1.
func numbered(titleID string, n int) string {
	if n == 1 {
		return titleID
	}
	return titleID + "-" + strconv.Itoa(n)
}

// idsIn gives the tests of each report their IDs. Two of one title are two tests
// in one report, and one test in two reports. A Playwright project keeps the
// number that it first got, so that its results replace no other project's.
func (l *ledger) idsIn(reports [][]*trace.Test) (all []string) {
	owners := map[string]string{}
	for _, tests := range reports {
		ids := idsOf(tests)
		if len(tests) > 0 && !slices.ContainsFunc(tests, func(t *trace.Test) bool { return t.Project == "" }) {
			last := map[[2]string]int{}
			for _, i := range bestFirst(len(tests), func(i int) trace.Status { return tests[i].Status }) {
				base, project := titleID(ids[i]), tests[i].Project
				for key, free := [2]string{base, project}, false; !free; {
					last[key]++
					ids[i] = numbered(base, last[key])
					free = cmp.Or(owners[ids[i]], l.projectOf(ids[i]), project) == project
				}
				owners[ids[i]] = project
			}
		}
		all = append(all, ids...)
	}
	return all
}

// projectOf returns the Playwright project that has a test's ID, or "".
func (l *ledger) projectOf(id string) string {
	if n, ok := l.recordByID[id]; ok {
		for _, number := range l.records[n].definitions {
			if project := l.definitions[number].Project; project != "" {
				return project
			}
		}
	}
	return ""
}
