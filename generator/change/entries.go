package change

import (
	"maps"
	"slices"

	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/trace"
)

// Entry is a change to a log of accepted.json. Before is the entry that was deleted
// or rewritten or, for one that was added, the latest at the base.
type Entry struct {
	Pair[trace.Acceptance]
	// Signed says that a person has accepted After since the base.
	Signed bool
}

// entries compares the logs of accepted.json.
func entries(before, after map[string]trace.Log) []Entry {
	differing := map[string]bool{}
	for _, logs := range []map[string]trace.Log{before, after} {
		for key := range logs {
			if !slices.Equal(before[key], after[key]) {
				differing[key] = true
			}
		}
	}
	var changed []Entry
	for _, key := range slices.Sorted(maps.Keys(differing)) {
		changed = append(changed, compareLogs(before[key], after[key])...)
	}
	return changed
}

// compareLogs leaves out what `evidence` adds: a first entry, and the one after a Narrow one.
func compareLogs(before, after trace.Log) []Entry {
	signed := signoff.SignedSince(before, after)
	isSigned := func(entry *trace.Acceptance) bool { return entry != nil && slices.Contains(signed, *entry) }
	m := &matcher[trace.Acceptance]{pointers(signoff.Without(before, after)), pointers(signoff.Without(after, before))}
	var changed []Entry
	for _, rewritten := range take(m, func(entry *trace.Acceptance) int { return entry.Number }) {
		changed = append(changed, Entry{rewritten, isSigned(rewritten.After)})
	}
	for _, deleted := range m.before {
		changed = append(changed, Entry{Pair: Pair[trace.Acceptance]{Before: deleted}})
	}
	latest := before.Latest()
	for _, added := range m.after {
		if isSigned(added) || (latest != nil && !latest.Narrow) {
			changed = append(changed, Entry{Pair[trace.Acceptance]{latest, added}, isSigned(added)})
		}
	}
	return changed
}
