package qa

import (
	"cmp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/ci"
)

// recognise gives a pipeline's results the tier of their suite. JUnit, which is all
// that CircleCI keeps, has no tags and its own paths, so a test of it that can be
// only one test of the suites takes that one's place and claims.
func (v reading) recognise(d *audit, reports []*report.Report) {
	var tiers []string
	var known, unknown []*trace.Test
	for _, suite := range v.Suites {
		if slices.Contains(d.SuiteIDs, suite.ID) {
			tiers = append(tiers, suite.Tier)
			known = append(known, mapped(suite.Members, func(t *catalogTest) *trace.Test { return t.Test })...)
		}
	}
	tiers = distinct(tiers)
	v.project.Locate(reports...)
	for _, r := range reports {
		if len(tiers) == 1 {
			r.SetTier(tiers[0])
		}
		for i := 0; i < len(r.Tests) && r.Format == "junit"; i++ {
			unknown = append(unknown, &r.Tests[i])
		}
	}
	// Some runners fill the classname, which is read as a group, with the file or the suite's name.
	for _, title := range []func(*trace.Test) string{(*trace.Test).FullTitle, func(t *trace.Test) string { return t.Title }} {
		unknown = adoptMatches(v.project.Declared, known, unknown, title)
	}
}

// adoptMatches makes each unknown test the known one that alone has its title and
// file. It returns the others.
func adoptMatches(declared *trace.Declared, known, unknown []*trace.Test, title func(*trace.Test) string) []*trace.Test {
	// Match is given one probe for the tests of each title and file, with no tier.
	testsOf := map[*trace.Test][]*trace.Test{}
	probes := func(tests []*trace.Test, title func(*trace.Test) string, file func(string) string) (list []*trace.Test) {
		byKey := map[trace.Key]*trace.Test{}
		for _, t := range tests {
			probe := &trace.Test{Title: title(t), File: file(t.File)}
			key := probe.Key()
			if byKey[key] == nil {
				byKey[key] = probe
				list = append(list, probe)
			}
			testsOf[byKey[key]] = append(testsOf[byKey[key]], t)
		}
		return list
	}
	m := declared.Match(probes(known, (*trace.Test).FullTitle, itself), probes(unknown, title, fileFinder(known)))
	paired := mapped(m.Pairs, func(p trace.Pair) *trace.Test { return p.Later })
	ambiguous := map[*trace.Test]bool{}
	for _, p := range declared.Match(m.Missing, paired).Pairs {
		ambiguous[p.Later] = true
	}
	var adopted []*trace.Test
	for _, p := range without(m.Pairs, func(p trace.Pair) bool { return ambiguous[p.Later] }) {
		for _, t := range testsOf[p.Later] {
			adopt(t, testsOf[p.Earlier][0])
			adopted = append(adopted, t)
		}
	}
	return except(unknown, adopted)
}

func adopt(t, known *trace.Test) {
	t.Tier = known.Tier
	t.File = known.File
	t.Title = known.Title
	t.Groups = known.Groups
	t.Parts = known.Parts
	if len(t.Tags)+len(t.Annotations) == 0 {
		t.Tags = known.Tags
		t.Annotations = known.Annotations
		t.IDs = known.IDs
	}
}

// fileFinder returns a function that completes a path which is the end of only one of the tests' files.
func fileFinder(tests []*trace.Test) func(string) string {
	files := distinct(mapped(tests, func(t *trace.Test) string { return t.File }))
	ending := map[string][]string{}
	for _, file := range files {
		for end, more := file, file != ""; more; _, end, more = strings.Cut(end, "/") {
			ending[end] = append(ending[end], file)
		}
	}
	return func(end string) string {
		if len(ending[end]) == 1 {
			return ending[end][0]
		}
		return end
	}
}

// missing returns the selected tests that did not run. It takes out of the
// reports the tests that a runner marks as skipped only because they were not selected.
func (v reading) missing(d *audit, reports []*report.Report) []string {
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
	m := v.project.Declared.Match(selected, ran)
	found := mapped(m.Pairs, func(p trace.Pair) string { return idOf[p.Earlier] })
	m = v.project.Declared.Match(m.Missing, skipped)
	for _, p := range m.Pairs {
		if p.Earlier.Status == trace.Skip && !p.Earlier.NotRun {
			found = append(found, idOf[p.Earlier])
		}
	}
	if d.Scope == ci.ScopeTests {
		for _, unselected := range m.Added {
			unselected.NotRun = true
		}
		for _, r := range reports {
			r.Tests = slices.DeleteFunc(r.Tests, func(t trace.Test) bool { return t.NotRun })
		}
	}
	return except(d.Selected, found)
}
