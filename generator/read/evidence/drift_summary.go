package evidence

import (
	"strconv"

	"github.com/provedby/provedby/generator/trace"
)

// Summary returns the changes with one in place of all that a renamed group makes.
// A test whose result changed too keeps its own.
func Summary(changes []Change) (summary []Change) {
	type key struct {
		trace.Regrouping
		tier, detail string
	}
	keys := make([]key, len(changes))
	counts := map[key]int{}
	for i, c := range changes {
		if c.regrouped != nil {
			keys[i] = key{trace.RegroupingOf(c.regrouped.was, c.Title), c.Tier, c.regrouped.detail}
			counts[keys[i]]++
		}
	}
	shown := map[key]bool{}
	for i, c := range changes {
		k := keys[i]
		switch {
		case counts[k] < 2:
			summary = append(summary, c)
		case !shown[k]:
			shown[k] = true
			detail := strconv.Itoa(counts[k]) + " tests"
			if k.detail != "" {
				detail += "; " + k.detail
			}
			summary = append(summary, Change{Kind: Renamed, Tier: c.Tier, Title: k.Is, Was: k.Was, Detail: detail})
		}
	}
	return summary
}

// regrouped is what Summary needs of a test whose full title changed, and whose result did not.
type regrouped struct {
	// was is the full title before, and detail all else that changed.
	was, detail string
}
