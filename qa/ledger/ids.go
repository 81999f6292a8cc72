package ledger

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/store"
)

// A test's ID names its history and its page. It has no say in which results
// replace which: trace.Results decides that.

// TestIDs gives the tests of one report, or of the evidence, their IDs. Those of
// one title are numbered from the best result to the worst.
func TestIDs(tests []*trace.Test) []string {
	order := bestFirst(tests)
	ordered := view.Map(order, func(i int) *trace.Test {
		t := tests[i]
		if t.Outside && t.File == "" {
			// The crashes of two runners have one title, and differ in what they name.
			return &trace.Test{Tier: t.Tier, Title: t.Title, Groups: t.IDs}
		}
		return t
	})
	ids := make([]string, len(tests))
	for at, id := range trace.TestIDs(ordered) {
		ids[order[at]] = id
	}
	return ids
}

// bestFirst lists the indexes of the tests by their statuses.
func bestFirst(tests []*trace.Test) []int {
	indexes := make([]int, len(tests))
	for i := range indexes {
		indexes[i] = i
	}
	worst := store.OutcomeOf(trace.Fail)
	return lists.HighestFirst(indexes, func(i int) int { return int(worst - store.OutcomeOf(tests[i].Status)) })
}

// Numbered returns the ID of the nth test, counted from 1, that shares a title with the test of an ID.
func Numbered(id string, n int) string {
	id, _, _ = strings.Cut(id, "-")
	if n == 1 {
		return id
	}
	return id + "-" + strconv.Itoa(n)
}

// idsIn gives the tests of each report their IDs. Two of one title are two tests
// in one report, and one test in two reports. A Playwright project keeps the
// number that it first got, so that each has its own history.
func (l *Ledger) idsIn(reports [][]*trace.Test) (all []string) {
	owners := map[string]string{}
	for _, tests := range reports {
		ids := TestIDs(tests)
		if !slices.ContainsFunc(tests, func(t *trace.Test) bool { return t.Project() == "" }) {
			last := map[[2]string]int{}
			for _, i := range bestFirst(tests) {
				project := tests[i].Project()
				key := [2]string{Numbered(ids[i], 1), project}
				for free := false; !free; {
					last[key]++
					ids[i] = Numbered(ids[i], last[key])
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
func (l *Ledger) projectOf(id string) (project string) {
	for _, number := range l.history(id).definitions {
		project = cmp.Or(project, l.Definitions[number].Project)
	}
	return project
}
