package trace

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/width"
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

// Reworded reports whether the text changed after its evidence was accepted.
func (r *Requirement) Reworded() bool {
	return r.Accepted != nil && !SameText(r.Accepted.Text, r.Statement())
}

var retiredStatuses = []string{"replaced", "superseded", "obsolete", "withdrawn", "retired"}

// isRetired reads "Superseded" and "superseded by R-9" alike. "Withdrawn?" and
// "replaced in part" stay in the count.
func isRetired(status string) bool {
	if status == "" || !Affirms(status) {
		return false
	}
	word, _, _ := strings.Cut(strings.ToLower(status), " by ")
	return slices.Contains(retiredStatuses, Fold(word))
}

// family is the kind of proof that a tier or an Evidence Type stands for.
func family(tier string) string {
	switch name := Fold(tier); name {
	case "runit", "jsunit":
		return TierUnit
	case "manual", "textreview":
		return TierReview
	default:
		return name
	}
}

// tiers answers which kinds of proof an Evidence Type asks for.
type tiers struct {
	families map[string]string // of each tier
	known    map[string]bool   // families
	asked    map[string][]string
}

func newTiers(names []string) *tiers {
	t := &tiers{map[string]string{}, map[string]bool{TierUnit: true, TierBrowser: true, TierReview: true}, map[string][]string{}}
	for _, name := range names {
		t.families[name] = family(name)
		t.known[family(name)] = true
	}
	return t
}

// missing returns a tier that the Evidence Type asks for and no passing test
// has. "unit, browser" asks for both; "unit or browser" names no one tier.
func (t *tiers) missing(r *Requirement) string {
	asked, ok := t.asked[r.EvidenceType]
	if !ok {
		list := strings.ReplaceAll(strings.ToLower(width.Fold.String(r.EvidenceType)), " and ", ",")
		for name := range strings.FieldsFuncSeq(list, func(c rune) bool { return strings.ContainsRune(",;+&", c) }) {
			for _, kind := range []string{family(name), family(strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(name), "s"), "test"))} {
				if t.known[kind] {
					asked = append(asked, kind)
				}
			}
		}
		t.asked[r.EvidenceType] = asked
	}
	for _, want := range asked {
		if !slices.ContainsFunc(r.Traces, func(tr Trace) bool { return tr.Test.Status == Pass && t.families[tr.Test.Tier] == want }) {
			return want
		}
	}
	return ""
}

func (r *Requirement) has(status Status) bool {
	return slices.ContainsFunc(r.Traces, func(t Trace) bool { return t.Test.Status == status })
}

func decide(r *Requirement) Verdict {
	switch {
	case isRetired(r.Status):
		return Retired
	case r.has(Fail):
		return Failing
	case len(r.Traces) == 0:
		return Untested
	case r.Reworded() || len(r.Stale) > 0:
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

// Remedy says why the requirement has its verdict, and what would make it
// verified. It is empty for a requirement that is verified.
func (r *Requirement) Remedy() string {
	if r.Verdict == Retired {
		return fmt.Sprintf("Its status is %q, so it is not counted.", r.Status)
	}
	var steps []string
	step := func(applies bool, text string) {
		if applies {
			steps = append(steps, text)
		}
	}
	unreviewed := func(t Trace) bool { return t.Test.Status == Fail && t.Test.Tier == TierReview }
	broken := func(t Trace) bool { return t.Test.Status == Fail && t.Test.Tier != TierReview }
	accept := func() string { return "`provedby accept " + r.ID + " --by NAME`." }
	step(slices.ContainsFunc(r.Traces, broken), "A test of it fails. Fix the product or the test.")
	step(slices.ContainsFunc(r.Traces, unreviewed), "A review of it is not approved. Have it approved.")
	step(len(r.Traces) == 0, "No test traces to it. Name its ID in a test that proves it.")
	if len(r.Traces) > 0 && r.Reworded() {
		steps = append(steps, "Its text changed after it was proved. Check that the tests still prove it, then run "+accept())
	}
	if len(r.Stale) > 0 {
		steps = append(steps, strings.Join(r.Stale, ", ")+" changed after its approval. Review it, then run "+accept())
	}
	step(r.has(Flaky), "A test of it passed only on a retry. Make it pass first time.")
	step(r.has(Skip), "A test of it is skipped. Run it, or take the ID off it.")
	if r.MissingTier != "" && r.Verdict != Failing {
		steps = append(steps, "Its evidence type asks for a passing "+r.MissingTier+" test.")
	}
	return strings.Join(steps, " ")
}
