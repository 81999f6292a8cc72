package catalog

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/store"
)

// tierEvidence says which committed evidence a tier has.
type tierEvidence struct {
	digest  string
	takenAt time.Time
}

func surveyEvidence(p *project.Project, now time.Time) map[string]tierEvidence {
	tiers := map[string]tierEvidence{}
	for _, name := range slices.Sorted(maps.Keys(p.Sets)) {
		set := p.Sets[name]
		words := map[string][]string{}
		for i := range set.Tests {
			t := &set.Tests[i]
			words[t.Tier] = append(words[t.Tier], t.FullTitle(), t.File, string(t.Status), strings.Join(t.IDs, " "))
		}
		for tier := range words {
			stamp := set.Of(tier).GeneratedAt
			evidence := tiers[tier]
			evidence.digest = store.Digest(evidence.digest, stamp, words[tier])
			// A date that lies ahead would outrank every run, so it is as unknown as none.
			if at, _ := time.Parse(time.RFC3339, stamp); at.After(evidence.takenAt) && !at.After(now) {
				evidence.takenAt = at
			}
			tiers[tier] = evidence
		}
	}
	return tiers
}

// EvidenceDigest changes whenever the committed evidence of a tier does.
func (c *Catalog) EvidenceDigest(tier string) string { return c.evidence()[tier].digest }

// isOlder reports whether a run is older than the committed evidence of a tier: it
// began before that was taken, or that has changed since it arrived.
func (c *Catalog) isOlder(r *ledger.Run, tier string) bool {
	evidence := c.evidence()[tier]
	if start, known := r.Starts[tier]; known && start.Before(evidence.takenAt) {
		return true
	}
	if digest, known := r.Evidence[tier]; known {
		return digest != evidence.digest
	}
	return r.ReceivedAt.Before(evidence.takenAt)
}
