package site

import (
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// acceptanceLog lists all that people accepted, by date.
func (s *Site) acceptanceLog() []logView {
	return view.Map(view.AcceptanceLog(s.p.Accepted), s.logView)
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
