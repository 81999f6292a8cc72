package trace

import (
	"slices"
	"strings"
)

// Verdict says how far the tests prove a requirement. The zero value claims nothing.
type Verdict string

// The verdicts. Where several apply, the first in this list is given.
const (
	Retired      Verdict = "retired"
	Failing      Verdict = "failing"
	Untested     Verdict = "untested"
	Suspect      Verdict = "suspect"
	FlakyVerdict Verdict = "flaky"
	Skipped      Verdict = "skipped"
	Partial      Verdict = "partial"
	Verified     Verdict = "verified"
)

// Verdicts lists every verdict in the order in which they are shown.
var Verdicts = []Verdict{Verified, Failing, Suspect, FlakyVerdict, Partial, Skipped, Untested, Retired}

// Totals counts requirements by verdict.
type Totals map[Verdict]int

// Tally counts the requirements. Every verdict has an entry.
func Tally(requirements []*Requirement) Totals {
	totals := Totals{}
	for _, v := range Verdicts {
		totals[v] = 0
	}
	for _, r := range requirements {
		totals[r.Verdict]++
	}
	return totals
}

// Counted is the number of requirements that are not retired.
func (t Totals) Counted() int {
	n := -t[Retired]
	for _, count := range t {
		n += count
	}
	return n
}

// Gap reports whether the requirement counts, and is not verified.
func (r *Requirement) Gap() bool { return r.Verdict != Verified && r.Verdict != Retired }

// Reworded reports whether the statement changed after its evidence was accepted.
func (r *Requirement) Reworded() bool { return r.Accepted != nil && !r.Accepted.Holds(r) }

var retiredStatuses = []string{
	"replaced", "superseded", "obsolete", "withdrawn", "retired", "deleted", "removed", "cancelled", "canceled",
}

// isRetired reads "Superseded" and "superseded by R-9" alike. "Withdrawn?" and
// "replaced in part" stay in the count. more are the project's own statuses.
func isRetired(status string, more []string) bool {
	if status == "" || !Affirms(status) {
		return false
	}
	word, _, _ := strings.Cut(strings.ToLower(status), " by ")
	word = Fold(word)
	return slices.Contains(retiredStatuses, word) || slices.ContainsFunc(more, func(own string) bool {
		return word != "" && (Fold(own) == word || Fold(own) == Fold(status))
	})
}

func (r *Requirement) has(status Status) bool {
	return slices.ContainsFunc(r.Traces, func(t Trace) bool { return t.Test.Status == status })
}

func decide(r *Requirement, retired []string) Verdict {
	switch {
	case isRetired(r.Status, retired):
		return Retired
	case r.has(Fail):
		return Failing
	case len(r.Traces) == 0:
		return Untested
	case r.Reworded() || len(r.Stale) > 0 || len(r.BrokenChains) > 0:
		return Suspect
	case r.has(Flaky):
		return FlakyVerdict
	case !r.has(Pass):
		return Skipped
	case r.MissingTier != "" || slices.ContainsFunc(r.Traces, func(t Trace) bool { return t.Test.Status != Pass }):
		return Partial
	default:
		return Verified
	}
}
