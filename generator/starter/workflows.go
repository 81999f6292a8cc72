package starter

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// workflows names the template of each workflow's file. Where another
// workflow has the usual name, ours goes beside it.
func (f *facts) workflows(dir string) map[string]string {
	place := path.Join(f.up, ".github/workflows")
	existing := folder{os.DirFS(filepath.Join(dir, place))}
	files := map[string]string{}
	for _, usual := range []string{"ci.yml", "pages.yml", "evidence-update.yml"} {
		name := usual
		if existing.Has("provedby-"+name) || (existing.Has(name) && !existing.Mentions("provedby", name)) {
			name = "provedby-" + name
		}
		files[path.Join(place, name)] = usual
		if usual == "pages.yml" {
			f.Pages = name
		}
	}
	return files
}

var (
	plainTier = regexp.MustCompile(`^[\w-]+$`)
	plainGlob = regexp.MustCompile(`^[\w./-]*\*[\w./*-]*$`)
)

// shareReports works out the --report flags with which a workflow's later steps reuse
// the reports of its test run. It warns of a suite whose report they would not find.
func (r *Result) shareReports(f *facts) {
	var flags []string
	for i, suite := range f.Registry.Suites {
		if suite.Run == "" || suite.Paid() || suite.Disabled() {
			continue
		}
		r.Suites = append(r.Suites, suite.ID)
		f.Updates = f.Updates || suite.Update != ""
		tier := cmp.Or(suite.Tier, "unit")
		line := f.Registry.Line("suites." + strconv.Itoa(i))
		if !plainTier.MatchString(tier) {
			r.Warnings.Warnf("init", r.Registry, line,
				"the workflows leave out the tier %q; name it with letters, digits and dashes", tier)
			continue
		}
		// Maven and Gradle choose the folders of their reports.
		if plainGlob.MatchString(suite.Report) && !strings.HasPrefix(suite.Report, reportPrefix(tier)) {
			flags = append(flags, fmt.Sprintf("--report '%s=%s'", tier, suite.Report))
			continue
		}
		flags = append(flags, reportFlag(tier))
		if !strings.HasPrefix(suite.Report, reportPrefix(tier)) {
			r.Warnings.Warnf("init", r.Registry, line, "the workflows would not find the report of the suite %s; "+
				"give it a `tier:`, have it write %s%[1]s.xml or the like, and name that under `report:`",
				suite.ID, reportPrefix(tier))
		}
	}
	slices.Sort(flags)
	f.Reports = cmp.Or(strings.Join(slices.Compact(flags), " "), reportFlag("unit"))
}

func reportFlag(tier string) string {
	return fmt.Sprintf("--report '%s=%s*'", tier, reportPrefix(tier))
}
