package site

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/site/linkcheck"
	"github.com/provedby/provedby/generator/trace"
)

// Each release that has a version keeps its site in a folder below ReleasesFolder,
// beside the page that lists them all.
//
// A release becomes an older one long after its pages were built, and published
// evidence should never change. So each of those pages has the notice, and the one
// file latestSheet hides it for the latest release. Published pages rely on that
// file's name and on its selector, so neither may change.
const (
	// ReleasesFolder is at the top of the branch.
	ReleasesFolder = "v"
	latestSheet    = "latest.css"
	latestRule     = "[data-release=%q] { display: none }\n"
)

// The paths, from the root of a kept release's site, that leave it.
const (
	listPath   = "../" + homePage
	sheetPath  = "../" + latestSheet
	latestPath = "../../" + homePage
)

// Release says which release a site is of.
type Release struct {
	// Version is as the user wrote it, and Key is the same for all its spellings.
	Version, Key string
	Prerelease   bool
}

// ListedRelease is a release on the page that lists them.
type ListedRelease struct {
	Release
	Latest bool
	// Commit and Date, which is that commit's, may be empty.
	Commit, Date string
	Verdicts     trace.Totals
}

// releaseView is what the pages of a release know.
type releaseView struct {
	Key                             string
	Prerelease                      bool
	ListPath, LatestPath, SheetPath string
}

// SetRelease makes a planned site that of a release, to be kept below ReleasesFolder.
func (s *Site) SetRelease(release Release) {
	s.view.Version = release.Version
	s.view.Release = &releaseView{
		Key: release.Key, Prerelease: release.Prerelease, ListPath: listPath, LatestPath: latestPath, SheetPath: sheetPath,
	}
}

// leadsToReleases reports whether a link is one of those that leave a release's site on purpose.
func (s *Site) leadsToReleases(link linkcheck.Broken) bool {
	return s.view.Release != nil && atTop[path.Join(path.Dir(link.Page), link.Link)] != ""
}

// releasesView is the list of releases, with the highest first.
type releasesView struct {
	Rows []releaseRow
	// Columns are the chart's, with the lowest version first, and Verdicts is its legend.
	Columns  []releaseColumn
	Verdicts []string
}

type releaseRow struct {
	Version, URL       string
	Latest, Prerelease bool
	Date               string
	Commit             link
	Tally              tallyView
}

// releaseColumn is a stack of verdicts. Its measures, and those of its parts, are
// percentages of the chart, from the top left.
type releaseColumn struct {
	Version             string
	Counted             int
	Left, Middle, Width float64
	Top, Base           float64
	Parts               []releasePart
}

type releasePart struct {
	Verdict     string
	Count       int
	Top, Height float64
}

// WriteReleases writes the files of ReleasesFolder itself to dir: the page that lists
// the releases, and what it needs. The releases come with the highest first.
func WriteReleases(p *project.Project, releases []ListedRelease, dir string) error {
	const name = "releases.html" // Hugo keeps index.html for the home page
	s := newSite(p, p.Gatherer())
	s.readSiteFolder()
	maps.DeleteFunc(s.own, func(file string, _ []byte) bool { return strings.HasPrefix(file, "content/") })
	s.view = siteView{Title: p.Registry.SiteTitle}
	s.pages = map[string]*page{
		homePage: {view: homeView{}},
		name:     {layout: "releases", title: "Releases", view: s.releasesView(releases)},
	}
	s.engine = s.startHugo
	out := (&Output{Dir: dir}).start()
	_, err := s.render(out, s.pages)
	if err != nil {
		return err
	}
	sheet := "/* This hides the notice on the pages of the latest release. */\n"
	for _, release := range releases {
		if release.Latest {
			sheet += fmt.Sprintf(latestRule, release.Key)
		}
	}
	err = out.put(latestSheet, []byte(sheet))
	if err != nil {
		return err
	}
	return os.Rename(filepath.Join(dir, name), filepath.Join(dir, homePage))
}

func (s *Site) releasesView(releases []ListedRelease) releasesView {
	var view releasesView
	for _, r := range releases {
		row := releaseRow{
			Version: r.Version, URL: escapePath(r.Version) + "/" + homePage, Latest: r.Latest, Prerelease: r.Prerelease,
			Date: r.Date, Commit: link{Text: fmt.Sprintf("%.8s", r.Commit)}, Tally: tallyOfTotals(r.Verdicts),
		}
		if r.Commit != "" && s.p.Registry.RepoURL != "" {
			row.Commit.URL = s.p.Registry.RepoURL + "/commit/" + escapePath(r.Commit)
		}
		view.Rows = append(view.Rows, row)
	}
	view.Columns = releaseColumns(view.Rows)
	for _, verdict := range trace.Verdicts {
		occurs := func(r ListedRelease) bool { return r.Verdicts[verdict] > 0 }
		if verdict != trace.Retired && slices.ContainsFunc(releases, occurs) {
			view.Verdicts = append(view.Verdicts, string(verdict))
		}
	}
	return view
}

// releaseColumns lays out the chart. Verified stands on the base line, so that it can be compared.
func releaseColumns(rows []releaseRow) (columns []releaseColumn) {
	// The base line leaves room for the versions below it, and the tallest column for its count above.
	const base, tallest, widthShare = 76.0, 65.0, 0.6
	most := 1
	for _, row := range rows {
		most = max(most, row.Tally.Counted)
	}
	step := 100 / float64(len(rows))
	for _, row := range slices.Backward(rows) {
		column := releaseColumn{Version: row.Version, Counted: row.Tally.Counted, Top: base, Base: base}
		column.Width = step * widthShare
		column.Middle = step * (float64(len(columns)) + 0.5)
		column.Left = column.Middle - column.Width/2
		column.Parts = stack(row.Tally, base, tallest/float64(most))
		if len(column.Parts) > 0 {
			column.Top = column.Parts[len(column.Parts)-1].Top
		}
		columns = append(columns, column)
	}
	return columns
}

// stack lays a release's verdicts on the base line. unit is the height of one requirement.
func stack(tally tallyView, base, unit float64) (parts []releasePart) {
	// The least height keeps one failure in thousands visible. The largest part gives
	// up what that adds, so that equal counts make columns of one height.
	const leastHeight = 1.0
	var added float64
	var largest int
	for _, count := range tally.Counts {
		if count.Retired {
			continue
		}
		height := max(unit*float64(count.Count), leastHeight)
		added += height - unit*float64(count.Count)
		parts = append(parts, releasePart{Verdict: count.Verdict, Count: count.Count, Height: height})
		if count.Count > parts[largest].Count {
			largest = len(parts) - 1
		}
	}
	top := base
	for i := range parts {
		if i == largest {
			parts[i].Height = max(parts[i].Height-added, leastHeight)
		}
		top -= parts[i].Height
		parts[i].Top = top
	}
	return parts
}
