package view

import (
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// minCases is how many cases it takes to fold them into one line.
const minCases = 3

// Line is one line in a list of tests: a single test, or the cases of one
// parameterised test that ended alike.
type Line[T any] struct {
	// Items are the things of the list that the line stands for, in their order.
	Items []T
	// Test is the first item's. The others have its tier, file, groups and outcome.
	Test *trace.Test
	// Title is the test's title, or what trace.CaseName leaves of those of the cases.
	Title string
	// Cases is 0 for a single test. It does not count a Go test beside its subtests.
	Cases int
}

// FullTitle is Title with the enclosing groups.
func (l Line[T]) FullTitle() string {
	return (&trace.Test{Groups: l.Test.Groups, Title: l.Title}).FullTitle()
}

// String is FullTitle with the number of cases, if any.
func (l Line[T]) String() string { return WithCases(l.FullTitle(), l.Cases) }

// WithCases puts the number of cases, if any, after a title.
func WithCases(title string, cases int) string {
	if cases == 0 {
		return title
	}
	return title + " (" + strconv.Itoa(cases) + " cases)"
}

// Family is the cases of one parameterised test, however they ended, or a test that has no others like it.
type Family struct {
	// Name is what trace.CaseName leaves of their titles.
	Name  string
	Tests []*trace.Test
}

// Folds reports whether there are enough cases to show as one.
func (f Family) Folds() bool { return len(f.Tests) >= minCases }

// Families sorts tests into families, each in the place of its first test.
func Families(tests []*trace.Test) (families []Family) {
	places := make(map[CaseKey]int, len(tests))
	for i, t := range tests {
		key := CaseKeyOf(t)
		if place, known := places[key]; known {
			families[place].Tests = append(families[place].Tests, t)
			continue
		}
		places[key] = len(families)
		families = append(families, Family{key.Name, tests[i : i+1 : i+1]})
	}
	return families
}

// ByTitle returns the tests of each title.
func ByTitle(tests []*trace.Test) (lists [][]*trace.Test) {
	if len(tests) == 1 {
		return [][]*trace.Test{tests}
	}
	places := map[string]int{}
	for _, t := range tests {
		place, known := places[t.Title]
		if !known {
			place = len(lists)
			places[t.Title] = place
			lists = append(lists, nil)
		}
		lists[place] = append(lists[place], t)
	}
	return lists
}

// CaseKey is the same for the cases of one parameterised test.
type CaseKey struct{ Tier, File, Groups, Name string }

// CaseKeyOf returns the key that a test shares with the other cases of it.
func CaseKeyOf(t *trace.Test) CaseKey {
	return CaseKey{t.Tier, t.File, strings.Join(t.Groups, "\x00"), trace.CaseName(t.Title)}
}

// FoldTests returns the lines of a list of tests.
func FoldTests(tests []*trace.Test) []Line[*trace.Test] {
	return Fold(tests, func(t *trace.Test) (*trace.Test, struct{}) { return t, struct{}{} })
}

// FoldTraces returns the lines of a requirement's traces. Cases that trace in different ways stay apart.
func FoldTraces(traces []trace.Trace) []Line[trace.Trace] {
	return Fold(traces, func(tr trace.Trace) (*trace.Test, trace.Trace) {
		return tr.Test, trace.Trace{Via: tr.Via, Row: tr.Row}
	})
}

// Fold returns the lines of a list, each in the place of its first item. testOf returns
// an item's test, and whatever else the items of one line must have in common.
func Fold[T any, K comparable](list []T, testOf func(T) (*trace.Test, K)) []Line[T] {
	lines := make([]Line[T], 0, len(list))
	addSingle := func(i int) {
		t, _ := testOf(list[i])
		lines = append(lines, Line[T]{Items: list[i : i+1 : i+1], Test: t, Title: t.Title})
	}
	if !mayFold(list, testOf) {
		for i := range list {
			addSingle(i)
		}
		return lines
	}
	type key struct {
		CaseKey
		outcome string
		more    K
	}
	folds := map[key]*Line[T]{}
	foldOf := make([]*Line[T], len(list))
	for i, item := range list {
		t, more := testOf(item)
		if standsAlone(t) {
			continue
		}
		k := key{CaseKeyOf(t), t.Outcome(), more}
		if folds[k] == nil {
			folds[k] = &Line[T]{Test: t, Title: k.Name}
		}
		foldOf[i] = folds[k]
		foldOf[i].Items = append(foldOf[i].Items, item)
	}
	shown := map[*Line[T]]bool{}
	for i, fold := range foldOf {
		switch {
		case fold == nil || len(fold.Items) < minCases:
			addSingle(i)
		case !shown[fold]:
			shown[fold] = true
			fold.Cases = CountCases(Map(fold.Items, func(item T) *trace.Test { t, _ := testOf(item); return t }))
			lines = append(lines, *fold)
		}
	}
	return lines
}

// mayFold is a quick look at a short list, which is what most requirements have. It is
// false where too few of the tests share a tier and a file.
func mayFold[T any, K comparable](list []T, testOf func(T) (*trace.Test, K)) bool {
	const short = 8
	if len(list) > short {
		return true
	}
	for i, item := range list {
		first, _ := testOf(item)
		alike := 0
		for _, later := range list[i:] {
			if t, _ := testOf(later); t.Tier == first.Tier && t.File == first.File {
				alike++
			}
		}
		if alike >= minCases {
			return true
		}
	}
	return false
}

// CountCases counts the tests of one CaseKey, less a Go test that only holds the others.
func CountCases(tests []*trace.Test) int {
	name := trace.CaseName(tests[0].Title)
	cases := 0
	for _, t := range tests {
		if t.Title != name {
			cases++
		}
	}
	if cases == 0 { // the rows of a scenario outline all have one title
		return len(tests)
	}
	return cases
}

// standsAlone reports whether a test has something to show that a count would hide.
func standsAlone(t *trace.Test) bool {
	return t.Status == trace.Fail || t.Status == trace.Flaky || t.Outside ||
		t.Review() != nil || t.Manual() != nil || t.Chain() != nil || len(t.Screenshots())+len(t.Artifacts()) > 0
}
