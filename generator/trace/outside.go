package trace

import (
	"cmp"
	"slices"
	"strings"
)

// A failure outside any test is a load, build, hook or crash failure. It is kept
// as a failed Test, which stands for the tests of its file, of its class or
// suite, or of its whole run.

const (
	outsideSuffix = " failed outside any test"
	wholeRun      = "The run"
)

// OutsideFailure returns the failed test for a failure outside any test. With no
// file and no group, the failure is the whole run's.
func OutsideFailure(tier, file, group string) *Test {
	t := &Test{Tier: tier, Title: cmp.Or(file, group, wholeRun) + outsideSuffix, File: file, Status: Fail, Outside: true}
	if group != "" {
		t.SetParts([]string{group})
	}
	return t
}

// FailedGroups returns the classes or suites that an outside failure is about.
// A stored record has no Parts, and only its title says.
func (t *Test) FailedGroups() []string {
	name := strings.TrimSuffix(t.Title, outsideSuffix)
	if len(t.Parts()) > 0 || t.File != "" || name == wholeRun {
		return t.Parts()
	}
	return []string{name}
}

func (t *Test) failsWholeRun() bool { return t.Outside && t.File == "" && len(t.FailedGroups()) == 0 }

// outsideIndex finds the failures of a file or group that stand for a test.
type outsideIndex struct {
	byFile, byGroup map[Key][]*Test
}

// indexOutside indexes those of the tests that are failures outside any test.
func indexOutside(tests []*Test) outsideIndex {
	x := outsideIndex{byFile: map[Key][]*Test{}, byGroup: map[Key][]*Test{}}
	for _, t := range tests {
		if !t.Outside {
			continue
		}
		if t.File != "" {
			file := Key{Tier: t.Tier, File: t.File}
			x.byFile[file] = append(x.byFile[file], t)
		}
		for _, name := range t.FailedGroups() {
			group := Key{Tier: t.Tier, Title: name}
			x.byGroup[group] = append(x.byGroup[group], t)
		}
	}
	return x
}

func (x outsideIndex) empty() bool { return len(x.byFile)+len(x.byGroup) == 0 }

// over returns the failures that stand for a test. One may be listed twice.
func (x outsideIndex) over(t *Test) []*Test {
	failures := slices.Clip(x.byFile[Key{Tier: t.Tier, File: t.File}])
	if len(x.byGroup) == 0 {
		return failures
	}
	// A group also holds the names that it qualifies, as Cart holds Cart.adds.
	for _, name := range append(slices.Clip(t.Groups), t.Title) {
		for end := 1; end <= len(name); end++ {
			if end == len(name) || strings.IndexByte(`.$+\/: `, name[end]) >= 0 {
				failures = append(failures, x.byGroup[Key{Tier: t.Tier, Title: name[:end]}]...)
			}
		}
	}
	return failures
}

// NameOutside makes each of the failures name the IDs of those tests that it
// stands for. It returns the failures that stand for none of them, which are
// their whole run's.
func (d *Declared) NameOutside(failures, tests []*Test) (unplaced []*Test) {
	index := indexOutside(failures)
	placed := map[*Test]bool{}
	if !index.empty() {
		for _, t := range tests {
			for _, failure := range index.over(t) {
				failure.IDs = append(failure.IDs, d.Named(t)...)
				placed[failure] = true
			}
		}
	}
	for _, failure := range failures {
		slices.Sort(failure.IDs)
		failure.IDs = slices.Compact(failure.IDs)
		if failure.File == "" && !placed[failure] {
			unplaced = append(unplaced, failure)
		}
	}
	return unplaced
}

// spreadOutsideFailures lets a failure outside any test reach all that the tests
// it stands for prove. Nothing says which tests a failure with no file stands for
// beyond the IDs that it names, so it reaches every coverage row of its tier.
func (m *Model) spreadOutsideFailures() {
	index := indexOutside(m.Tests)
	fileless := map[string][]*Test{}
	for _, t := range m.Tests {
		if t.Outside && t.File == "" {
			fileless[t.Tier] = append(fileless[t.Tier], t)
		}
	}
	if index.empty() && len(fileless) == 0 {
		return
	}
	reached := map[*Test]*Requirement{}
	for _, r := range m.Requirements {
		for _, tr := range r.Traces {
			if tr.Test.Outside {
				reached[tr.Test] = r
			}
		}
		for _, tr := range r.Traces {
			failures := index.over(tr.Test)
			if tr.Via == ViaCoverage {
				failures = append(failures, fileless[tr.Test.Tier]...)
			}
			for _, failure := range failures {
				if reached[failure] != r {
					reached[failure] = r
					r.Traces = append(r.Traces, Trace{Test: failure, Via: tr.Via, Row: tr.Row})
				}
			}
		}
	}
}
