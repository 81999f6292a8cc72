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

// HasProof reports whether a test traces to the requirement, or to one below it that counts.
func (r *Requirement) HasProof() bool { return r.hasProof }

// HasPass reports whether any of that proof passes, if only on a retry.
func (r *Requirement) HasPass() bool { return r.hasPass }

// IsParent reports whether the requirement has a child that counts.
func (r *Requirement) IsParent() bool {
	return slices.ContainsFunc(r.Children, func(child *Requirement) bool { return !child.retired })
}

// OwnVerdict is the verdict less what the children add to it. A failing child would
// otherwise hide that its parent is suspect.
func (r *Requirement) OwnVerdict() Verdict {
	switch {
	case r.retired || !r.IsParent():
		return r.Verdict
	case !r.OwnGap:
		return Verified
	case !r.hasProof:
		return Untested
	default:
		return r.asParent()
	}
}

// decide gives a requirement its verdict. Its children have theirs already.
func (r *Requirement) decide() {
	r.hasProof = len(r.Traces) > 0
	r.hasPass = r.has(Pass) || r.has(Flaky)
	var below verdictSet
	for _, child := range r.Children {
		if !child.retired {
			below.add(child.Verdict)
			r.hasProof = r.hasProof || child.hasProof
			r.hasPass = r.hasPass || child.hasPass
		}
	}
	if below == 0 || r.retired {
		r.Verdict = r.byOwnTests()
		r.OwnGap = r.Gap()
		return
	}
	own := r.asParent()
	r.Verdict = rollUp(own, below, r.hasProof)
	r.OwnGap = own != Verified
}

// byOwnTests is the verdict of a requirement with no children that count.
func (r *Requirement) byOwnTests() Verdict {
	switch verdict := r.asParent(); {
	case r.retired:
		return Retired
	case len(r.Traces) == 0:
		return Untested
	case verdict == Partial && !r.has(Pass):
		return Skipped
	default:
		return verdict
	}
}

// asParent is the verdict of a requirement whose children are all verified.
func (r *Requirement) asParent() Verdict {
	switch {
	case r.has(Fail):
		return Failing
	case r.Reworded() || len(r.Stale)+len(r.BrokenChains)+len(r.Outdated) > 0:
		return Suspect
	case r.has(Flaky):
		return FlakyVerdict
	case r.MissingTier != "" || len(r.MissingNeeds) > 0 || r.IsDraft():
		return Partial
	case slices.ContainsFunc(r.Traces, func(tr Trace) bool { return tr.Test.Status != Pass }):
		return Partial
	default:
		return Verified
	}
}

// rollUp joins a parent's own verdict with those of its children.
func rollUp(own Verdict, below verdictSet, hasProof bool) Verdict {
	if !hasProof {
		return Untested
	}
	below.add(own)
	for _, verdict := range []Verdict{Failing, Suspect, FlakyVerdict} {
		if below.has(verdict) {
			return verdict
		}
	}
	if below.has(Untested) || below.has(Skipped) || below.has(Partial) {
		return Partial
	}
	return Verified
}

// verdictSet holds a bit for each of Verdicts.
type verdictSet uint

func (s *verdictSet) add(v Verdict) { *s |= 1 << slices.Index(Verdicts, v) }

func (s *verdictSet) has(v Verdict) bool { return *s&(1<<slices.Index(Verdicts, v)) != 0 }
