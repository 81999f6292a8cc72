package qa

import (
	"cmp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// catalogBehaviour is a traced requirement with its story.
type catalogBehaviour struct {
	*trace.Requirement
	catalogStory
	// Number is its place in the view.
	Number   int
	Severity string
	// Suites are those that run a test of it.
	Suites []string
}

// Behaviour finds a behaviour by its ID, which may be typed in lower case, or returns nil.
func (v *catalogView) Behaviour(id string) *catalogBehaviour {
	return cmp.Or(v.behaviourByID[id], v.behaviourByID[strings.ToUpper(id)])
}

func (v *catalogView) addBehaviours(requirements []*trace.Requirement) {
	v.BehavioursWith = map[catalogFacet][]uint32{}
	v.behaviourByID = make(map[string]*catalogBehaviour, len(requirements))
	for i, r := range requirements {
		b := &catalogBehaviour{Requirement: r, Number: i}
		for _, c := range r.Columns {
			b.tell(c.Name, c.Value)
			if strings.EqualFold(c.Name, "severity") {
				b.Severity = c.Value
			}
		}
		for _, t := range r.Traces {
			b.addTest(v.TestOf(t))
		}
		addFacet := func(kind string, values ...string) {
			for _, value := range values {
				if f := (catalogFacet{kind, strings.ToLower(value)}); value != "" {
					v.BehavioursWith[f] = append(v.BehavioursWith[f], uint32(i))
				}
			}
		}
		addFacet("severity", b.Severity)
		addFacet("status", r.Status)
		addFacet("verdict", string(r.Verdict))
		addFacet("module", r.Modules...)
		v.Behaviours = append(v.Behaviours, b)
		v.behaviourByID[r.ID] = b
	}
}

func (b *catalogBehaviour) addTest(t *catalogTest) {
	t.Behaviours = append(t.Behaviours, b)
	for _, suite := range t.Suites {
		if !slices.Contains(b.Suites, suite) {
			b.Suites = append(b.Suites, suite)
		}
	}
	b.fillFrom(b.ID, t.Result.Annotations)
	if t.listed != nil {
		b.fillFrom(b.ID, t.listed.Test.Annotations)
	}
}

// Touched returns the behaviours of a defined test, which the view may lack.
func (v *catalogView) Touched(d *catalogDefinition) []*catalogBehaviour {
	if t := v.Test(d.ID); t != nil {
		return t.Behaviours
	}
	return except(mapped(v.catalog.Project.Declared.Named(d.Test), v.Behaviour), []*catalogBehaviour{nil})
}

// SourcesOf says whose the results of a behaviour's tests are.
func (v *catalogView) SourcesOf(b *catalogBehaviour) (sources []catalogSource) {
	for _, t := range b.Traces {
		if source := v.SourceOf(v.TestOf(t)); !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	return sources
}

// LatestProvingRun returns the newest run in which tests of a behaviour ran and all of those passed, or nil.
func (v *catalogView) LatestProvingRun(b *catalogBehaviour) *ledgerRun {
	spoilt := map[*ledgerRun]bool{}
	for _, t := range b.Traces {
		for _, result := range v.Ledger.History(v.TestOf(t).ID, ledgerWindow) {
			r := v.Ledger.RunOf(result)
			spoilt[r] = spoilt[r] || result.Outcome.Status() != trace.Pass
		}
	}
	var latest *ledgerRun
	for r := range spoilt {
		if !spoilt[r] && !r.Doubted && v.Counts(r) && (latest == nil || v.Ledger.Rank(r) > v.Ledger.Rank(latest)) {
			latest = r
		}
	}
	return latest
}

// urgency is a level for putting the worst first.
func (b *catalogBehaviour) urgency() int {
	switch b.Verdict {
	case trace.Retired:
		return 0
	case trace.Verified:
		return 1
	case trace.Failing:
		return 3
	default:
		return 2
	}
}

// Urgency is a level for putting the worst first. A pass is below a test that is not run.
func (t *catalogTest) Urgency() int {
	return slices.Index([]trace.Status{trace.Pass, "", trace.Skip, trace.Flaky, trace.Fail}, t.Status())
}
