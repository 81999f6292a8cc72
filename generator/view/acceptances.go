package view

import (
	"cmp"
	"slices"

	"github.com/provedby/provedby/generator/trace"
)

// LogEntry is something that a person accepted.
type LogEntry struct {
	trace.Acceptance
	Block bool `json:"block,omitzero" jsonschema:"It is of a text block. Its id is the file, and its text the digest."`
}

// AcceptanceLog lists all that people accepted, by date. Entries of format 1 have none, and come first.
func AcceptanceLog(all trace.Accepted) (log []LogEntry) {
	for _, entries := range all.Logs {
		for _, entry := range Signed(entries) {
			log = append(log, LogEntry{Acceptance: entry})
		}
	}
	for _, entries := range all.BlockLogs {
		for _, entry := range Signed(entries) {
			log = append(log, LogEntry{Acceptance: entry, Block: true})
		}
	}
	// The sort is stable, so that one log's entries of one day keep their order.
	slices.SortStableFunc(log, func(a, b LogEntry) int {
		return cmp.Or(cmp.Compare(a.Date, b.Date), cmp.Compare(a.ID, b.ID))
	})
	return log
}

// What says in a few words what was accepted.
func (e *LogEntry) What() string {
	switch {
	case e.Block:
		return "A reviewed text"
	case e.Gone:
		return "Its removal"
	case e.Was != "":
		return "A change of its text"
	default:
		return "Its text and proof, as they stood"
	}
}

// Removals lists, by ID, the requirements that do not count and whose leaving a person accepted.
// Some are still declared, as retired.
func Removals(m *trace.Model, all trace.Accepted) (removals []trace.Acceptance) {
	for id, log := range all.Logs {
		if latest := log.Latest(); latest.Gone && latest.By != "" && !Counts(m.Requirement(id)) {
			removals = append(removals, *latest)
		}
	}
	slices.SortFunc(removals, func(a, b trace.Acceptance) int { return cmp.Compare(a.ID, b.ID) })
	return removals
}
