package store

import (
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/evidence"
	"github.com/provedby/provedby/generator/trace"
)

// stamp gives a set the provenance of the run, and returns the tiers that have it.
// A tier that keeps any of its old records keeps its old provenance too.
func (r *run) stamp(old, next *evidence.Set, ran, kept []trace.Test, origin *origin) (stamped []string) {
	next.Provenance = origin.Provenance
	next.Tiers = map[string]evidence.Provenance{}
	for i := range kept {
		next.Tiers[kept[i].Tier] = old.Of(kept[i].Tier)
	}
	for _, tier := range r.Tiers {
		_, isKept := next.Tiers[tier]
		if !isKept && slices.ContainsFunc(ran, func(t trace.Test) bool { return t.Tier == tier }) {
			stamped = append(stamped, tier)
		}
	}
	// The set has the earliest time of the run, and a tier that started later has its own.
	for _, tier := range stamped {
		own := origin.of(tier)
		if tier == stamped[0] || own.GeneratedAt < next.GeneratedAt {
			next.Provenance = own
		}
	}
	for _, tier := range stamped {
		if own := origin.of(tier); own.GeneratedAt != next.GeneratedAt {
			next.Tiers[tier] = own
		}
	}
	return stamped
}

// isNewRun reports whether a set takes the run's provenance although no record changes.
func (r *run) isNewRun(old, next *evidence.Set, stamped []string, origin *origin) bool {
	if r.p.Sets[old.Module] == nil || slices.Contains(r.p.Merged, old.File) {
		return true
	}
	for name, hash := range next.Hashes {
		if was := old.Hashes[name]; was != "" && !project.SameHash(was, hash) {
			return true
		}
	}
	return slices.ContainsFunc(stamped, func(tier string) bool {
		return r.opts.Restamp || !origin.matches(tier, old.Of(tier))
	})
}
