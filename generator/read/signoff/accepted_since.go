package signoff

import (
	"slices"

	"github.com/provedby/provedby/generator/trace"
)

// SignedSince returns the signed entries that a log has gained since base, its earlier state.
//
// A search and replace over all files changes an entry and keeps its signature.
// So it is not enough that base lacks the entry: the log must also have more
// signatures of that number than base has.
func SignedSince(base, log trace.Log) trace.Log {
	gained := map[int]int{}
	for _, entry := range log {
		if entry.By != "" {
			gained[entry.Number]++
		}
	}
	for _, entry := range base {
		if entry.By != "" {
			gained[entry.Number]--
		}
	}
	return slices.DeleteFunc(Without(log, base), func(entry trace.Acceptance) bool {
		isNew := gained[entry.Number] > 0 || overwrote(base, entry)
		return entry.By == "" || !isNew
	})
}

// overwrote reports whether `accept` wrote an entry of format 1 over the one of base.
func overwrote(base trace.Log, entry trace.Acceptance) bool {
	if len(base) != 1 || base[0].Date != "" || entry.Date != "" {
		return false
	}
	return entry.Gone != base[0].Gone || (entry.Was != "" && trace.SameText(entry.Was, base[0].Text))
}

// Without returns the entries of a log that another lacks. Both are in order of number.
func Without(log, other trace.Log) trace.Log {
	var rest trace.Log
	for _, entry := range log {
		for len(other) > 0 && other[0].Number < entry.Number {
			other = other[1:]
		}
		sameNumber := 0
		for sameNumber < len(other) && other[sameNumber].Number == entry.Number {
			sameNumber++
		}
		if !slices.ContainsFunc(other[:sameNumber], entry.Same) {
			rest = append(rest, entry)
		}
	}
	return rest
}
