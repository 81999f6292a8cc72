package dispatch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/ci"
	"github.com/provedby/provedby/qa/internal/lists"
)

// recognise gives a pipeline's results the tier of their suite. JUnit, which is all
// that CircleCI keeps, has no tags and its own paths, so a test of it that can be
// only one test of the suites takes that one's place and claims.
//
// trace.Match cannot do this: it needs the tier and the whole path, and where
// several tests fit it chooses one, which would hand a pass claims by a guess.
func (d *audit) recognise(v *catalog.View, reports []*report.Report) {
	var tiers []string
	byTitle := map[string][]*trace.Test{}
	for _, suite := range v.Suites {
		if slices.Contains(d.SuiteIDs, suite.ID) {
			tiers = append(tiers, suite.Tier)
			for _, t := range suite.Members {
				title := t.Test.Key().Title
				byTitle[title] = append(byTitle[title], t.Test)
			}
		}
	}
	tiers = lists.Distinct(tiers)
	v.Project.Locate(reports...)
	for _, r := range reports {
		if len(tiers) == 1 {
			r.SetTier(tiers[0])
		}
		for i := 0; i < len(r.Tests) && r.Format == "junit"; i++ {
			t := &r.Tests[i]
			candidates := byTitle[t.Key().Title]
			if candidates == nil {
				// Some runners fill the classname, which is read as a group, with the file or the suite's name.
				candidates = byTitle[trace.PlainTitle(t.Title)]
			}
			candidates = lists.Without(candidates, func(known *trace.Test) bool {
				return t.File != "" && !strings.HasSuffix("/"+known.File, "/"+t.File)
			})
			if len(lists.Distinct(view.Map(candidates, (*trace.Test).Key))) == 1 {
				adopt(t, candidates[0])
			}
		}
	}
}

func adopt(t, known *trace.Test) {
	t.Tier = known.Tier
	t.File = known.File
	t.Title = known.Title
	t.Groups = known.Groups
	t.SetParts(known.Parts())
	if len(t.Tags())+len(t.Annotations()) == 0 {
		t.SetTags(known.Tags())
		t.SetAnnotations(known.Annotations())
		t.IDs = known.IDs
	}
}

// missing returns the selected tests that did not run. It takes out of the
// reports the tests that a runner marks as skipped only because they were not selected.
func (d *audit) missing(v *catalog.View, reports []*report.Report) []string {
	var selected, ran, skipped []*trace.Test
	idOf := map[*trace.Test]string{}
	for _, id := range d.Selected {
		t, _ := v.Past(id)
		t = cmp.Or(v.Test(id), t)
		if t != nil {
			selected = append(selected, t.Result)
			idOf[t.Result] = id
		}
	}
	for _, r := range reports {
		for i := range r.Tests {
			if r.Tests[i].Status == trace.Skip {
				skipped = append(skipped, &r.Tests[i])
			} else {
				ran = append(ran, &r.Tests[i])
			}
		}
	}
	m := v.Project.Declared.Match(selected, ran)
	found := view.Map(m.Pairs, func(p trace.Pair) string { return idOf[p.Earlier] })
	m = v.Project.Declared.Match(m.Missing, skipped)
	for _, p := range m.Pairs {
		if p.Earlier.Status == trace.Skip && !p.Earlier.NotRun {
			found = append(found, idOf[p.Earlier])
		}
	}
	if d.Scope == ci.ScopeTests {
		for _, unselected := range m.Added {
			unselected.NotRun = true // no report has that mark, so it tells them apart
		}
		for _, r := range reports {
			r.Tests = slices.DeleteFunc(r.Tests, func(t trace.Test) bool { return t.NotRun })
		}
	}
	return lists.Except(d.Selected, found...)
}
