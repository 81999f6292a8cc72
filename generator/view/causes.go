package view

import (
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
)

// MaxCauses is how many causes of one gap are named.
const MaxCauses = 5

// Cause says why the children of a requirement are not all verified.
type Cause struct {
	// Deepest are the requirements below it that are gaps of their own, worst first.
	Deepest []*trace.Requirement
	// More says that there are more than MaxCauses of them.
	More bool
	// Excused says that it is no gap of its own, and that each way down to a cause meets a waiver.
	Excused bool
}

// String lists the IDs of the deepest causes.
func (c Cause) String() string {
	ids := strings.Join(Map(c.Deepest, ID), ", ")
	if c.More {
		return ids + " and more"
	}
	return ids
}

// Causes holds the Cause of each gap that has a gap among its children. Any other
// requirement has the zero Cause. To list causes before their consequences, follow
// the model's BottomUp.
type Causes map[*trace.Requirement]Cause

// CausesOf finds the causes of all gaps, in one pass over the links. waived says
// which requirements have a waiver that holds: HasWaiver, or WaivedOn a day.
func CausesOf(m *trace.Model, waived func(*trace.Requirement) bool) Causes {
	causes := Causes{}
	for _, r := range m.BottomUp() {
		if !r.Gap() || !slices.ContainsFunc(r.Children, (*trace.Requirement).Gap) {
			continue
		}
		cause := Cause{Excused: !r.OwnGap}
		for _, child := range r.Children {
			if !child.Gap() {
				continue
			}
			below := causes[child]
			for _, deepest := range below.Deepest {
				cause.add(deepest)
			}
			if child.OwnGap {
				cause.add(child)
			}
			cause.More = cause.More || below.More
			cause.Excused = cause.Excused && (below.Excused || waived(child))
		}
		causes[r] = cause
	}
	return causes
}

// add puts a requirement after the causes that are as bad, and keeps the first MaxCauses.
func (c *Cause) add(r *trace.Requirement) {
	if slices.Contains(c.Deepest, r) {
		return
	}
	place := len(c.Deepest)
	for place > 0 && WorstFirst(r, c.Deepest[place-1]) < 0 {
		place--
	}
	c.Deepest = slices.Insert(c.Deepest, place, r)
	if len(c.Deepest) > MaxCauses {
		c.Deepest = c.Deepest[:MaxCauses]
		c.More = true
	}
}

// byHarm is the order in which verdicts decide that of a parent.
var byHarm = []trace.Verdict{
	trace.Failing, trace.Suspect, trace.FlakyVerdict, trace.Untested, trace.Skipped, trace.Partial,
	trace.Verified, trace.Retired,
}

// WorstFirst compares requirements by their verdicts, for sorting.
func WorstFirst(a, b *trace.Requirement) int {
	return slices.Index(byHarm, a.Verdict) - slices.Index(byHarm, b.Verdict)
}

// HasWaiver reports whether a requirement has a waiver, expired or not. It is for
// the views that read no clock.
func HasWaiver(r *trace.Requirement) bool { return r.Waiver != nil }

// WaivedOn returns whether a requirement has a waiver that holds at a time.
func WaivedOn(now time.Time) func(*trace.Requirement) bool {
	return func(r *trace.Requirement) bool { return r.Waiver != nil && !Expired(r.Waiver, now) }
}

// Expired reports whether a waiver's last day is over, in UTC.
func Expired(w *trace.Waiver, now time.Time) bool {
	return now.UTC().Truncate(24 * time.Hour).After(w.Expires)
}
