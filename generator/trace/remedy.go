package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/provedby/provedby/internal/shell"
)

// NameItsID is the advice in the Remedy of a requirement that has no test.
const NameItsID = "Name its ID in a test that proves it."

// outcomeRemedies say what to do about a test that does not pass, worst first.
var outcomeRemedies = []struct {
	applies func(*Test) bool
	remedy  string
}{
	{
		func(t *Test) bool { return t.Status == Fail && t.Tier != TierReview },
		"A test of it fails. Fix the product or the test.",
	},
	{
		func(t *Test) bool { return t.Status == Fail && t.Tier == TierReview },
		"A review of it is not approved. Have it approved.",
	},
	{
		func(t *Test) bool { return t.Status == Flaky },
		"A test of it passed only on a retry. Make it pass first time.",
	},
	{
		func(t *Test) bool { return t.NotRun && t.Manual() != nil },
		"A manual test of it has a row with no result. Run it, and fill in its result, tester and date.",
	},
	{
		func(t *Test) bool { return t.NotRun && t.Manual() == nil },
		"A test of it is not run. Give its report or, if it was deleted, run `provedby evidence`.",
	},
	{
		func(t *Test) bool { return t.Status == Skip && !t.NotRun && t.Tier == TierReview },
		"A review of it is pending. Have it approved.",
	},
	{
		func(t *Test) bool { return t.Status == Skip && !t.NotRun && t.Tier != TierReview },
		"A test of it is skipped. Run it, or take the ID off it.",
	},
}

// Remedy says why the requirement has its verdict, and what would make it
// verified. It is empty for a requirement that is verified.
func (r *Requirement) Remedy() string {
	switch r.Verdict {
	case Verified:
		return ""
	case Retired:
		return fmt.Sprintf("Its status is %q, so it is not counted.", r.Status)
	}
	var steps []string
	if r.Verdict == Untested && !slices.ContainsFunc(r.Children, (*Requirement).Gap) {
		steps = append(steps, "No test traces to it. "+NameItsID)
	}
	for _, outcome := range outcomeRemedies {
		if slices.ContainsFunc(r.Traces, func(tr Trace) bool { return outcome.applies(tr.Test) }) {
			steps = append(steps, outcome.remedy)
		}
	}
	steps = append(steps, r.suspectRemedies()...)
	if r.MissingTier != "" && r.Verdict != Failing {
		steps = append(steps, "Its evidence type asks for a passing "+r.MissingTier+" test.")
	}
	if len(r.MissingNeeds) > 0 {
		steps = append(steps, "It needs to be covered by "+strings.Join(r.MissingNeeds, " and ")+".")
	}
	if r.IsDraft() {
		steps = append(steps, "Its text was drafted from the names of its tests. Rewrite it as what the product must do.")
	}
	if gaps := r.gapsBelow(); gaps != "" {
		steps = append(steps, "Not all of its children are verified: "+gaps+".")
	}
	return strings.Join(steps, " ")
}

// gapsBelow names the first few children that are gaps, with their verdicts.
func (r *Requirement) gapsBelow() string {
	const most = 3
	var names []string
	gaps := 0
	for _, child := range r.Children {
		if !child.Gap() {
			continue
		}
		gaps++
		if gaps <= most {
			names = append(names, child.ID+" is "+string(child.Verdict))
		}
	}
	if gaps > most {
		names = append(names, fmt.Sprintf("and %d more", gaps-most))
	}
	return strings.Join(names, ", ")
}

func (r *Requirement) suspectRemedies() (steps []string) {
	accept := "`provedby accept " + shell.Quote(r.ID) + " --by NAME`."
	if r.hasProof && r.Reworded() {
		steps = append(steps, "Its text changed after it was proved. Check that the tests still prove it, then run "+accept)
	}
	if len(r.Stale) > 0 {
		steps = append(steps, strings.Join(r.Stale, ", ")+" changed after its approval. Review it, then run "+accept)
	}
	if len(r.Outdated) > 0 {
		steps = append(steps, "It is at revision "+r.Revision+", and "+r.Outdated[0]+". "+
			"Check that this still covers it, then name the new revision there.")
	}
	if len(r.BrokenChains) > 0 {
		steps = append(steps, strings.Join(r.BrokenChains, ", ")+" is missing, or is not the file that was tested. "+
			"Restore it, or test it again and store the new chain.")
	}
	return steps
}
