package catalog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
)

// Behaviour is a traced requirement with its story.
type Behaviour struct {
	*trace.Requirement
	Story
	// Number is its place in the view.
	Number   int
	Severity string
	// Suites are those that run a test of it.
	Suites []string
}

// Behaviour finds a behaviour by its ID, which may be typed in lower case, or returns nil.
func (v *View) Behaviour(id string) *Behaviour {
	return cmp.Or(v.behaviourByID[id], v.behaviourByID[strings.ToUpper(id)])
}

func (v *View) addBehaviours(requirements []*trace.Requirement) {
	v.BehavioursWith = map[Facet][]uint32{}
	v.behaviourByID = make(map[string]*Behaviour, len(requirements))
	for i, r := range requirements {
		b := &Behaviour{Requirement: r, Number: i}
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
				if f := (Facet{kind, strings.ToLower(value)}); value != "" {
					v.BehavioursWith[f] = append(v.BehavioursWith[f], uint32(i))
				}
			}
		}
		addFacet("severity", b.Severity)
		addFacet("status", r.Status)
		addFacet("verdict", string(r.Verdict))
		addFacet("module", r.Modules...)
		if level := v.LevelOf(b); level > 0 {
			addFacet("level", strconv.Itoa(level))
		}
		v.Behaviours = append(v.Behaviours, b)
		v.behaviourByID[r.ID] = b
	}
}

func (b *Behaviour) addTest(t *Test) {
	t.Behaviours = append(t.Behaviours, b)
	for _, suite := range t.Suites {
		if !slices.Contains(b.Suites, suite) {
			b.Suites = append(b.Suites, suite)
		}
	}
	b.fillFrom(b.ID, t.Result.Annotations())
	if t.listed != nil {
		b.fillFrom(b.ID, t.listed.Test.Annotations())
	}
}

// Touched returns the behaviours of a defined test, which the view may lack.
func (v *View) Touched(d *Definition) []*Behaviour {
	if t := v.Test(d.ID); t != nil {
		return t.Behaviours
	}
	return lists.Except(view.Map(v.catalog.Project.Declared.Named(d.Test), v.Behaviour), nil)
}

// LatestProvingRun returns the newest run in which some of the tests ran and all of those passed, or nil.
func (v *View) LatestProvingRun(evidence []Evidence) *ledger.Run {
	spoilt := map[*ledger.Run]bool{}
	for _, e := range evidence {
		for _, result := range v.Ledger.History(v.TestOf(e.Trace).ID, ledger.Window) {
			r := v.Ledger.RunOf(result)
			spoilt[r] = spoilt[r] || result.Outcome.Status() != trace.Pass
		}
	}
	var latest *ledger.Run
	for r := range spoilt {
		if !spoilt[r] && !r.Doubted && v.Counts(r) && (latest == nil || v.Ledger.Rank(r) > v.Ledger.Rank(latest)) {
			latest = r
		}
	}
	return latest
}

// urgency is a level for putting the worst first.
func (b *Behaviour) urgency() int {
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
func (t *Test) Urgency() int {
	return slices.Index([]trace.Status{trace.Pass, "", trace.Skip, trace.Flaky, trace.Fail}, t.Status())
}
