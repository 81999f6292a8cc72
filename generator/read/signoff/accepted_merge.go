package signoff

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/provedby/provedby/generator/trace"
)

// MergeAccepted resolves a git conflict. It keeps what each side added. Where both added
// to one log and they disagree, the requirement is suspect until it is accepted
// again: see trace.Log.InForce. A side that lacks the file is the zero value.
func MergeAccepted(base, ours, theirs trace.Accepted) trace.Accepted {
	return trace.NewAccepted(
		mergeLogs(base.Logs, ours.Logs, theirs.Logs),
		mergeLogs(base.BlockLogs, ours.BlockLogs, theirs.BlockLogs),
	)
}

func mergeLogs(base, ours, theirs map[string]trace.Log) map[string]trace.Log {
	merged := map[string]trace.Log{}
	maps.Copy(merged, ours)
	for key, their := range theirs {
		our := ours[key]
		// A log that one side alone changed is that side's, as it is for git.
		// Format 1 changed a log by overwriting its entry.
		switch {
		case len(our) == 0 || slices.Equal(our, base[key]):
			merged[key] = their
		case !slices.Equal(their, base[key]):
			merged[key] = ordered(slices.Concat(our, their))
		}
	}
	return merged
}

// logsOf sorts entries, in any order, into a log for each ID.
func logsOf(entries []trace.Acceptance) map[string]trace.Log {
	logs := make(map[string]trace.Log, len(entries))
	for _, entry := range entries {
		logs[entry.ID] = append(logs[entry.ID], entry)
	}
	for id, log := range logs {
		logs[id] = ordered(log)
	}
	return logs
}

// ordered sorts a log in place, and drops repeats. The result is the same for any
// order of the lines, so it does not matter which side of a merge came first.
func ordered(log trace.Log) trace.Log {
	slices.SortFunc(log, func(a, b trace.Acceptance) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number), slices.Compare(tieBreaker(a), tieBreaker(b)))
	})
	log = slices.CompactFunc(log, func(a, b trace.Acceptance) bool { return a.Same(b) })
	return slices.Clip(log)
}

// tieBreaker orders the entries that have one number: by day, and an unsigned one first.
// Of two that are otherwise the same, the one that is not Narrow comes first, and is kept.
func tieBreaker(a trace.Acceptance) []string {
	return []string{
		a.Date, a.By, a.Text, a.Reason, a.Was, a.Demand, strconv.FormatBool(a.Gone), strconv.FormatBool(a.Narrow),
	}
}
