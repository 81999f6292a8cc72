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
	place := path.Join(strings.Repeat("../", strings.Count(f.Folder, "/")), ".github/workflows")
	existing := folder{os.DirFS(filepath.Join(dir, place))}
	files := map[string]string{}
	for _, source := range []string{"ci.yml", "pages.yml", "evidence-update.yml"} {
		name := source
		if existing.has("provedby-"+name) || existing.has(name) && !existing.mentions("provedby", name) {
			name = "provedby-" + name
		}
		if files[path.Join(place, name)] = source; source == "pages.yml" {
			f.Pages = name
		}
	}
	return files
}

var plainTier = regexp.MustCompile(`^[\w-]+$`)

// shareReports works out the flags that give later commands the reports of the
// one run, and warns of a suite whose report they would not find.
func (r *Result) shareReports(f *facts) {
	var flags []string
	for i, suite := range f.Registry.Suites {
		if suite.Run == "" || suite.Paid() || suite.Disabled() {
			continue
		}
		r.Suites, f.Updates = append(r.Suites, suite.ID), f.Updates || suite.Update != ""
		tier, line := cmp.Or(suite.Tier, "unit"), f.Registry.Line("suites."+strconv.Itoa(i))
		if !plainTier.MatchString(tier) {
			r.Warnings.Warnf("init", r.Registry, line, "the workflows leave out the tier %q; name it with letters, digits and dashes", tier)
			continue
		}
		flags = append(flags, reportFlag(tier))
		if !strings.HasPrefix(suite.Report, reportPrefix(tier)) {
			r.Warnings.Warnf("init", r.Registry, line, "the workflows would not find the report of the suite %s; give it a `tier:`, have it write %s%[1]s.xml or the like, and name that under `report:`", suite.ID, reportPrefix(tier))
		}
	}
	slices.Sort(flags)
	f.Reports = cmp.Or(strings.Join(slices.Compact(flags), " "), reportFlag("unit"))
}

func reportFlag(tier string) string {
	return fmt.Sprintf("--report '%s=%s*'", tier, reportPrefix(tier))
}

// Hashed writes a glob of the project's as an argument of hashFiles.
func (f *facts) Hashed(glob string) string {
	return "'" + strings.ReplaceAll(f.Folder+glob, "'", "''") + "'"
}

// Places are git's patterns for the files that provedby keeps in the project.
func (f *facts) Places() []string {
	reg := f.Registry
	return []string{reg.EvidenceDir("*") + "/*", reg.ExtractFile("*"), reg.CoverageFile("*"), reg.Paths.Accepted}
}
