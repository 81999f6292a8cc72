package site

import (
	"slices"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// acceptedChanges lists all that people accepted, by date, but for what removals lists.
func (s *Site) acceptedChanges() []logView {
	isRemoval := map[trace.Acceptance]bool{}
	for _, entry := range view.Removals(s.p.Model, s.p.Accepted) {
		isRemoval[entry] = true
	}
	log := slices.DeleteFunc(view.AcceptanceLog(s.p.Accepted), func(e view.LogEntry) bool {
		return isRemoval[e.Acceptance]
	})
	return view.Map(log, s.logView)
}

// removals lists the requirements that left the count with a person's consent.
func (s *Site) removals() []logView {
	return view.Map(view.Removals(s.p.Model, s.p.Accepted), func(entry trace.Acceptance) logView {
		return s.logView(view.LogEntry{Acceptance: entry})
	})
}

func (s *Site) logView(e view.LogEntry) logView {
	v := logView{
		ID: e.ID, What: e.What(), By: e.By, Date: e.Date, Reason: e.Reason, Demand: e.Demand, Children: e.Children,
		HasRow: !e.Block && s.p.Requirement(e.ID) != nil,
	}
	if e.Was == "" || e.Gone {
		v.Text = e.Text
	} else {
		v.Words = (&cells{plain: true}).edit(e.Was, e.Text)
	}
	return v
}
