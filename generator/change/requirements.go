package change

import (
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// Kind says what happened to a requirement. Where several apply, the first of
// Kinds is given; TextChanged is set beside any of them.
type Kind string

// The kinds of change.
const (
	// Regressed was verified and is a gap now, has started to fail, or has lost
	// its last passing test or its own proof.
	Regressed Kind = "regressed"
	// Removed is no longer declared, or no live module shows it.
	Removed Kind = "removed"
	Retired Kind = "retired"
	Added   Kind = "added"
	// Reworded has another text.
	Reworded Kind = "reworded"
	// Proved is verified now.
	Proved Kind = "proved"
	// Moved has another verdict, and is still not verified.
	Moved Kind = "moved"
)

// Kinds lists the kinds in the order in which a reviewer needs them.
var Kinds = []Kind{Regressed, Removed, Retired, Added, Reworded, Proved, Moved}

// Title is the heading of a list of such changes.
func (k Kind) Title() string {
	switch k {
	case Regressed:
		return "Regressions"
	case Proved:
		return "Now verified"
	case Moved:
		return "Other verdicts that moved"
	default:
		return "Requirements " + string(k)
	}
}

// Requirement is a requirement whose verdict or text differs.
type Requirement struct {
	ID   string
	Kind Kind
	// TextChanged says that both sides have it, with statements that differ in
	// more than spacing and emphasis.
	TextChanged bool
	Pair[trace.Requirement]
	// Cause says which gaps below it hold it back now.
	Cause view.Cause
}

// requirements compares the requirements of two projects.
func requirements(before, after *project.Project) []Requirement {
	var changed []Requirement
	causes := view.CausesOf(after.Model, view.HasWaiver)
	add := func(old, now *trace.Requirement) {
		r := Requirement{Pair: Pair[trace.Requirement]{old, now}}
		both := old != nil && now != nil
		r.ID = r.Latest().ID
		r.TextChanged = both && !trace.SameText(old.Statement(), now.Statement())
		if !both || r.TextChanged || old.Verdict != now.Verdict || LostLastPass(old, now) || LostOwnProof(old, now) {
			r.Kind = r.kind()
			r.Cause = causes[now]
			changed = append(changed, r)
		}
	}
	for _, now := range after.BottomUp() {
		add(before.Requirement(now.ID), now)
	}
	for _, old := range before.BottomUp() {
		if after.Requirement(old.ID) == nil {
			add(old, nil)
		}
	}
	slices.SortStableFunc(changed, func(a, b Requirement) int {
		return slices.Index(Kinds, a.Kind) - slices.Index(Kinds, b.Kind)
	})
	return changed
}

func (r Requirement) kind() Kind {
	old, now := r.Before, r.After
	switch {
	case old == nil:
		return Added
	case now == nil:
		return Removed
	case old.Verdict == trace.Verified && now.Gap(),
		old.Verdict != trace.Failing && now.Verdict == trace.Failing,
		LostLastPass(old, now), LostOwnProof(old, now):
		return Regressed
	case old.Verdict != trace.Retired && now.Verdict == trace.Retired:
		return Retired
	case r.TextChanged:
		return Reworded
	case now.Verdict == trace.Verified:
		return Proved
	default:
		return Moved
	}
}

// LostLastPass reports whether a gap had a test that passed, of its own or below it, and
// has none now. A pass on a retry is less than a pass, and more than none.
func LostLastPass(old, now *trace.Requirement) bool {
	if !now.Gap() || old.Verdict == trace.Retired {
		return false
	}
	if !now.HasPass() {
		return old.HasPass()
	}
	passesBelow := slices.ContainsFunc(now.Children, func(child *trace.Requirement) bool {
		return view.Counts(child) && child.HasPass()
	})
	return passesOutright(old) && !passesOutright(now) && !passesBelow
}

func passesOutright(r *trace.Requirement) bool {
	return slices.ContainsFunc(r.Traces, func(tr trace.Trace) bool { return tr.Test.Status == trace.Pass })
}

// LostOwnProof reports whether a parent's own tests proved all that was asked of them,
// and no longer do. Its verdict hides that, where a child was a gap already.
func LostOwnProof(old, now *trace.Requirement) bool {
	return len(old.Traces) > 0 && old.OwnVerdict() == trace.Verified && now.OwnGap
}
