package signoff

import (
	"maps"
	"slices"

	"github.com/provedby/provedby/generator/trace"
)

// AcceptedAfterRun returns the entries to store after a run, and whether they differ from
// the old ones. proved is the project traced over the run's results.
//
// It adds the text of each requirement and text block that is proved for the first
// time, and extends each Narrow entry that holds. It never accepts a changed text.
func AcceptedAfterRun(old trace.Accepted, proved *trace.Model) (all trace.Accepted, changed bool) {
	logs := map[string]trace.Log{}
	maps.Copy(logs, old.Logs)
	for _, r := range proved.Requirements {
		log := logs[r.ID]
		switch {
		case r.IsDraft():
			// Its text is there to be rewritten, which must not make it suspect.
		case len(log) == 0 && hasProof(r):
			logs[r.ID] = trace.Log{{ID: r.ID, Number: 1, Text: r.Statement(), Narrow: r.Narrow}}
			changed = true
		case r.Narrow:
			// Nothing is known to extend an entry by.
		case len(log) > 0 && log.Latest().Narrow && r.Verdict != trace.Retired && log.Standing(r).Holds(r):
			logs[r.ID] = extended(log, r)
			changed = true
		}
	}
	blockLogs := map[string]trace.Log{}
	maps.Copy(blockLogs, old.BlockLogs)
	for _, t := range proved.Tests {
		if IsApprovedBlock(t) && len(blockLogs[t.File]) == 0 {
			blockLogs[t.File] = trace.Log{{ID: t.File, Number: 1, Text: t.Review().Hash}}
			changed = true
		}
	}
	return trace.NewAccepted(logs, blockLogs), changed
}

// IsApprovedBlock reports whether a test is the approval of a text block.
func IsApprovedBlock(t *trace.Test) bool {
	return t.Review() != nil && t.Review().Hash != "" && t.Status == trace.Pass
}

// hasProof reports whether a run pins a requirement's text. Any pass below a parent
// does, since one child that fails would leave all of its ancestors unpinned.
func hasProof(r *trace.Requirement) bool {
	if r.IsParent() && r.Verdict != trace.Retired {
		return r.HasPass()
	}
	return !slices.Contains([]trace.Verdict{trace.Failing, trace.Untested, trace.Skipped, trace.Retired}, r.Verdict)
}

// extended returns a log whose latest entry holds the whole statement. Nobody
// signed the part that a Narrow entry lacks, so that goes into an unsigned entry.
func extended(log trace.Log, r *trace.Requirement) trace.Log {
	log = slices.Clone(log)
	statement := r.Statement()
	if trace.SameText(log.Latest().Text, statement) {
		log.Latest().Narrow = false
		return log
	}
	return append(log, trace.Acceptance{ID: r.ID, Number: log.Next(), Text: statement})
}
