package signoff

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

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
	entries = ordered(entries)
	logs := make(map[string]trace.Log, len(entries))
	start := 0
	for i := range entries {
		end := i + 1
		if end == len(entries) || entries[end].ID != entries[i].ID {
			logs[entries[i].ID] = entries[start:end:end]
			start = end
		}
	}
	return logs
}

// ordered sorts entries in place, and drops repeats. The result is the same for
// any order of the lines, so it does not matter which side of a merge came first.
func ordered(entries []trace.Acceptance) []trace.Acceptance {
	slices.SortFunc(entries, func(a, b trace.Acceptance) int {
		if a.ID != b.ID {
			return strings.Compare(a.ID, b.ID)
		}
		return cmp.Or(cmp.Compare(a.Number, b.Number), slices.Compare(orderOfTwins(a), orderOfTwins(b)))
	})
	return slices.CompactFunc(entries, func(a, b trace.Acceptance) bool { return a.Same(b) })
}

// orderOfTwins orders the entries of one number: by day, and an unsigned one first.
// Of two that are the same, the one that is not Narrow comes first, and is kept.
func orderOfTwins(a trace.Acceptance) []string {
	return []string{
		a.Date, a.By, a.Text, a.Reason, a.Was, a.Demand, strconv.FormatBool(a.Gone), strconv.FormatBool(a.Narrow),
	}
}
