package site

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/apidoc"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// runs groups the tiers of an evidence page by where their results come from.
func (s *Site) runs(m *project.Module, tests []*trace.Test) (runs []runView) {
	// After a partial run, one tier has both stored results and given ones.
	var stored, others, manual []*trace.Test
	for _, t := range tests {
		switch {
		case t.Manual() != nil:
			manual = append(manual, t)
		case s.isOfStoredRun(t):
			stored = append(stored, t)
		default:
			others = append(others, t)
		}
	}
	for _, tier := range slices.Concat(byTier(stored), byTier(others), byTier(manual)) {
		provenance := s.provenanceOf(m, tier[0])
		i := slices.IndexFunc(runs, func(run runView) bool { return run.provenanceView == provenance })
		if i < 0 {
			i = len(runs)
			runs = append(runs, runView{provenanceView: provenance})
		}
		runs[i].Tiers = append(runs[i].Tiers, countTier(tier))
	}
	return runs
}

// isOfStoredRun reports whether a test has a stored result, or is one that the stored results lack.
func (s *Site) isOfStoredRun(t *trace.Test) bool {
	return s.p.IsStored(t) || (t.NotRun && !s.p.Given(t.Tier))
}

// provenanceOf says where the result of a test on a module's page comes from.
func (s *Site) provenanceOf(m *project.Module, t *trace.Test) provenanceView {
	if t.Manual() != nil {
		return provenanceView{Protocols: true}
	}
	if t.Review() != nil && t.Review().Live {
		return provenanceView{Reviews: true}
	}
	if !s.isOfStoredRun(t) {
		return s.givenProvenance(t.Tier)
	}
	set := s.p.Sets[m.Name]
	if !t.In(m.Name) {
		set = s.p.Sets[t.Modules[0]]
	} else if len(t.Modules) == 0 {
		set = cmp.Or(s.p.Sets[registry.SharedSet], set)
	}
	if set == nil {
		return provenanceView{}
	}
	stored := set.Of(t.Tier)
	provenance := provenanceView{
		At: stored.GeneratedAt, Environment: environmentText(stored.Environment),
		Commit: stored.Commit, Dirty: stored.Dirty,
	}
	if at, err := time.Parse(time.RFC3339, stored.GeneratedAt); err == nil {
		provenance.At = at.UTC().Format(minuteLayout)
	}
	if stored.Run != nil {
		provenance.RunID = apidoc.Text(stored.Run.ID)
		provenance.RunURL = webURL(stored.Run.URL)
	}
	return provenance
}

const minuteLayout = "2006-01-02 15:04 UTC"

// givenProvenance is that of a tier's given reports. Its time is the earliest of their own.
func (s *Site) givenProvenance(tier string) provenanceView {
	provenance := provenanceView{Given: true, Commit: s.opts.Tree.Commit, Dirty: s.opts.Tree.Dirty()}
	environment := map[string]string{}
	var times []time.Time
	for _, r := range s.p.Options.Reports {
		if r.Tier != tier {
			continue
		}
		maps.Copy(environment, r.Environment)
		if !r.Time.IsZero() {
			times = append(times, r.Time)
		}
	}
	provenance.Environment = environmentText(environment)
	if times != nil {
		provenance.At = slices.MinFunc(times, time.Time.Compare).UTC().Format(minuteLayout)
	}
	return provenance
}

// environmentText lists the operating system, and then each tool with its version.
func environmentText[V any](environment map[string]V) string {
	parts := []string{apidoc.Text(environment["os"])}
	for _, name := range slices.Sorted(maps.Keys(environment)) {
		version := apidoc.Text(environment[name])
		if version != "" && name != "os" {
			parts = append(parts, name+" "+version)
		}
	}
	return view.Join(", ", parts...)
}
