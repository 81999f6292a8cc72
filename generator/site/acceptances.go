package site

import (
	"slices"

	"github.com/provedby/provedby/generator/trace"
)

// acceptances lists what people accepted of a requirement and of its reviewed texts, oldest first.
func (m *evidenceMaker) acceptances(r *trace.Requirement) (log []acceptanceView) {
	for _, entry := range r.Log {
		if entry.By == "" {
			continue
		}
		accepted := acceptanceView{By: entry.By, Date: entry.Date, Reason: entry.Reason, Gone: entry.Gone}
		if entry.Was != "" {
			accepted.Words = m.sources.of(r).edit(entry.Was, entry.Text)
		}
		log = append(log, accepted)
	}
	for _, tr := range r.Traces {
		if tr.Test.Review() == nil {
			continue
		}
		for _, entry := range m.p.Accepted.BlockLogs[tr.Test.File] {
			if entry.By != "" {
				log = append(log, acceptanceView{By: entry.By, Date: entry.Date, Reason: entry.Reason, File: entry.ID})
			}
		}
	}
	return log
}

// isUnpinned reports whether a requirement has an approval that would outlast an
// edit, since no accepted text says what was approved.
func (s *Site) isUnpinned(r *trace.Requirement) bool {
	return r.Verdict != trace.Retired && slices.ContainsFunc(r.Traces, func(tr trace.Trace) bool {
		t := tr.Test
		if !t.ByHand() || t.Status != trace.Pass {
			return false
		}
		isBlock := t.Review() != nil && t.Review().Hash != ""
		return r.Accepted == nil || (isBlock && s.p.Accepted.Blocks[t.File].Hash == "")
	})
}
