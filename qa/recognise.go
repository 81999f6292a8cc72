package qa

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/ci"
)

// recognise gives a pipeline's results the tier of their suite. JUnit, which is
// all that CircleCI keeps, has no tags and its own paths, so a test that it
// names by a title which only one test of the suites has is taken for that one.
func (v reading) recognise(d *audit, reports []*report.Report) {
	var tiers []string
	byTitle := map[string][]*trace.Test{}
	for _, id := range d.SuiteIDs {
		found, err := v.suite(id)
		if err != nil {
			continue // it has left the registry since
		}
		tiers = append(tiers, found.Tier)
		for _, r := range found.rows {
			title := trace.PlainTitle(r.test.FullTitle())
			byTitle[title] = append(byTitle[title], r.entry.test)
		}
	}
	v.project.Locate(reports...)
	for _, r := range reports {
		if tiers = sorted(tiers); len(tiers) == 1 {
			r.SetTier(tiers[0])
		}
		for i := 0; i < len(r.Tests) && r.Format == "junit"; i++ {
			t := &r.Tests[i]
			if known := onlyMatch(t, byTitle); known != nil {
				t.Tier, t.File, t.Title, t.Groups, t.Parts = known.Tier, known.File, known.Title, known.Groups, known.Parts
				if len(t.Tags)+len(t.Annotations) == 0 {
					t.Tags, t.Annotations, t.IDs = known.Tags, known.Annotations, known.IDs
				}
			}
		}
	}
}

// onlyMatch also tries the title without its first group, which is a classname
// that some runners fill with the file, and others with the name of the suite.
func onlyMatch(t *trace.Test, byTitle map[string][]*trace.Test) *trace.Test {
	candidates := byTitle[trace.PlainTitle(t.FullTitle())]
	if len(candidates) == 0 {
		candidates = byTitle[trace.PlainTitle(t.Title)]
	}
	var match *trace.Test
	for _, known := range candidates {
		if t.File != "" && !strings.HasSuffix("/"+known.File, "/"+t.File) {
			continue
		}
		if match != nil && match.Key().ID() != known.Key().ID() {
			return nil
		}
		match = known
	}
	return match
}

// missing returns the selected tests that did not run. It takes out of the
// reports the tests that a runner marks as skipped only because they were not selected.
func (v reading) missing(d *audit, reports []*report.Report) []string {
	wanted, statuses := map[string]bool{}, map[string]trace.Status{}
	for _, id := range d.Selected {
		wanted[titleID(id)] = true
	}
	for _, r := range reports {
		r.Tests = slices.DeleteFunc(r.Tests, func(t trace.Test) bool {
			id := t.Key().ID()
			if fileless := (&trace.Test{Tier: t.Tier, Title: t.Title}).Key().ID(); !wanted[id] && wanted[fileless] {
				id = fileless
			}
			if statuses[id] == "" || statuses[id] == trace.Skip {
				statuses[id] = t.Status
			}
			return d.Scope == ci.ScopeTests && t.Status == trace.Skip && !wanted[id]
		})
	}
	return without(d.Selected, func(id string) bool {
		status, known := statuses[titleID(id)], v.rowByID[id]
		return status != "" && (status != trace.Skip || known != nil && known.outcome.Status() == trace.Skip)
	})
}
