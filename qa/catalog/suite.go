package catalog

import (
	"cmp"
	"slices"
	"time"

	"github.com/bits-and-blooms/bitset"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
)

// Suite is a suite with its tests and behaviours, the worst first.
type Suite struct {
	*registry.Suite
	Members    []*Test
	Behaviours []*Behaviour
	Counts     ledger.Counts
	// Blocked says why it may not be dispatched, or is empty.
	Blocked string
	// Measured is its usual time, or 0.
	Measured time.Duration
}

// Name is its label, or else its ID.
func (s *Suite) Name() string { return cmp.Or(s.Label, s.ID) }

// EstimatedSeconds is its usual time, or else the registry's estimate.
func (s *Suite) EstimatedSeconds() float64 { return cmp.Or(s.Measured, s.Duration()).Seconds() }

// Suite returns the suite of an ID, or a refusal.
func (v *View) Suite(id string) (*Suite, error) {
	ids := view.Map(v.Suites, func(s *Suite) string { return s.ID })
	if i := slices.Index(ids, id); i >= 0 {
		return v.Suites[i], nil
	}
	return nil, reply.Refuse(reply.NotFound, "there is no suite %q; the suites are %q", id, ids)
}

// SuiteOf returns a registry's suite, or nil.
func SuiteOf(r *registry.Registry, id string) *registry.Suite {
	if i := slices.IndexFunc(r.Suites, func(s registry.Suite) bool { return s.ID == id }); i >= 0 {
		return &r.Suites[i]
	}
	return nil
}

func (v *View) addSuites() {
	for i := range v.Registry.Suites {
		s := &Suite{Suite: &v.Registry.Suites[i]}
		s.Measured = v.Ledger.SuiteDuration(s.ID)
		s.Blocked = plan.Blocked(v.Registry, s.Suite)
		if s.Job == "" {
			s.Blocked = cmp.Or(s.Blocked, "the suite has no CI job; give it a job in "+v.Registry.File)
		}
		proved := bitset.New(uint(len(v.Behaviours)))
		for _, n := range v.TestsWith[Facet{"suite", s.ID}] {
			t := v.Tests[n]
			s.Members = append(s.Members, t)
			s.Counts.Add(t.Status())
			for _, b := range t.Behaviours {
				proved.Set(uint(b.Number))
			}
		}
		for n := range proved.EachSet() {
			s.Behaviours = append(s.Behaviours, v.Behaviours[n])
		}
		s.Members = lists.HighestFirst(s.Members, (*Test).Urgency)
		s.Behaviours = lists.HighestFirst(s.Behaviours, (*Behaviour).urgency)
		v.Suites = append(v.Suites, s)
	}
}
