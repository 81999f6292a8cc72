package generator

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/internal/fixture"
	"github.com/provedby/provedby/internal/gittest"
)

// monitor commits testdata/monitor.txtar, with more files over it. It returns the
// folder, and the address under which the forge has that commit's files.
func monitor(t *testing.T, more ...string) (dir, blobs string) {
	t.Helper()
	gittest.Isolate(t)
	dir = fixture.Dir(t, append([]string{read(t, fixture.Repo("testdata/monitor.txtar"))}, more...)...)
	gittest.Run(t, dir, "init", "-q", "-b", "main")
	return dir, "https://example.org/acme/monitor/blob/" + gittest.Commit(t, dir, nil) + "/"
}

// buildMonitor builds that project's site from its report, and returns the site's folder.
func buildMonitor(t *testing.T, dir string) string {
	t.Helper()
	reports, err := report.Load(dir, []string{"junit.xml"})
	must(t, err)
	p, err := Load(dir, LoadOptions{Reports: reports})
	must(t, err)
	out := filepath.Join(t.TempDir(), "site")
	_, err = Build(t.Context(), p, Options{Out: out})
	must(t, err)
	return out
}

const (
	needsPage    = "needs/evidence.html"
	systemPage   = "system/evidence.html"
	softwarePage = "software/evidence.html"
)

func TestRowsOfADocument(t *testing.T) {
	dir, blobs := monitor(t)
	out := buildMonitor(t, dir)
	t.Run("PB-SITE-070: its order and headings", func(t *testing.T) {
		checkPage(t, out, softwarePage, map[string]string{
			".section h3, tr[data-verdict] > th > a:first-child": "Measuring|SW-9|SW-2|Alarms|SW-3|Screen|SW-4|SW-5",

			".section small":          "Monitor software",
			".section span":           "1 of 2 verified|0 of 1 verified|0 of 1 verified",
			".outline a@href":         "#pb-in-measuring|#pb-in-alarms|#pb-in-screen",
			"#SW-9 .statement strong": "Sampling",
			"#SW-9 .statement li":     "below 20|above 300",
			"#SW-3 .statement td":     "Adult|40|130|Child|60|180",
		})
	})
	t.Run("PB-SITE-071: links to the commit", func(t *testing.T) {
		checkPage(t, out, softwarePage, map[string]string{
			".facts .aside a@href":       blobs + "matrices/software.md",
			"#SW-2 th > b ~ a@href":      blobs + "matrices/software.md?plain=1#L14",
			"#SW-9 td > ul > li a@href":  blobs + "tests/test_monitor.py?plain=1#L4",
			"#SW-9 .ties:last-of-type":   "Implemented in: src/sampling.py:4",
			"#SW-9 .ties + .ties a@href": blobs + "src/sampling.py?plain=1#L4",
		})
		checkPage(t, out, systemPage, map[string]string{"#SYS-4 li a@href": blobs + "docs/reviews.md?plain=1#L3"})
		for name, content := range contents(t, out) {
			if strings.Contains(content, "/blob/main/") {
				t.Errorf("%s links the branch", name)
			}
		}
	})
	t.Run("PB-SITE-072: how each test traces and ended", func(t *testing.T) {
		const note = " unit · tests/test_monitor.py · through a comment"
		checkPage(t, out, softwarePage, map[string]string{
			"#SW-2 td > ul > li": "pass tests.test_monitor › test_keeps_a_day" + note +
				"|not run tests.test_monitor › test_survives_a_restart" + note,
			".facts dd:first-of-type": "8 pass, 1 fail, 1 not run",
		})
	})
	t.Run("PB-SITE-073: cases fold, but for a failure", func(t *testing.T) {
		const name = "tests.test_monitor › test_limits"
		checkPage(t, out, softwarePage, map[string]string{
			"#SW-9 td > ul > li > b, #SW-9 .cases summary": "pass|4 cases",
			"#SW-3 td > ul > li > b":                       "pass|fail",
			"#SW-3 .cases":                                 "3 cases" + name + "[39] " + name + "[40] " + name + "[130]",
		})
	})
}

func TestLinksLeaveOutWhatTheCommitLacks(t *testing.T) {
	t.Attr("requirement", "PB-SITE-071")
	dir, blobs := monitor(t)
	edit(t, dir, "matrices/software.md", "# Monitor software", "# Monitor software\n\nAll lines move down.")
	edit(t, dir, "provedby.yaml", "modules:", "matrixBaseUrl: https://example.org/specs/blob/main\nmodules:")
	out := buildMonitor(t, dir)
	checkPage(t, out, softwarePage, map[string]string{"#SW-2 th > b ~ a@href": "", "#SW-2 th small": "line 16"})
	checkPage(t, out, needsPage, map[string]string{
		".facts .aside a@href":  blobs + "matrices/needs.md",
		"#UN-1 th > b ~ a@href": blobs + "matrices/needs.md?plain=1#L3",
	})
}

func TestATestWithNoFileLinksItsCoverageRow(t *testing.T) {
	t.Attr("requirement", "PB-SITE-071")
	dir := shop(t)
	edit(t, dir, "docs/cart-coverage.md", "a title that is gone", "starts empty")
	edit(t, dir, "docs/cart-coverage.md", "Browser evidence", "Unit evidence")
	checkPage(t, build(t, dir), "cart/evidence.html", map[string]string{
		"#R-3 li a@href": "https://example.org/acme/shop/blob/main/docs/cart-coverage.md?plain=1#L9",
	})
}

func TestLinksOfAProjectInASubfolder(t *testing.T) {
	t.Attr("requirement", "PB-SITE-071")
	gittest.Isolate(t)
	archive := strings.ReplaceAll(read(t, fixture.Repo("testdata/monitor.txtar")), "\n-- ", "\n-- apps/ward/")
	top := fixture.Dir(t, archive)
	gittest.Run(t, top, "init", "-q")
	commit := gittest.Commit(t, top, nil)
	checkPage(t, buildMonitor(t, filepath.Join(top, "apps", "ward")), needsPage, map[string]string{
		"#UN-1 th > b ~ a@href": "https://example.org/acme/monitor/blob/" + commit +
			"/apps/ward/matrices/needs.md?plain=1#L3",
	})
}

func TestCasesOutsideTheRows(t *testing.T) {
	t.Attr("requirement", "PB-SITE-073")
	cases := `{"records": [{"test": "test_a[1]", "suite": "unit", "status": "pass"},
		{"test": "test_a[2]", "suite": "unit", "status": "pass"}, {"test": "test_a[3]", "suite": "unit", "status": "pass"},
		{"test": "test_a[4]", "suite": "unit", "status": "skip"}]}`
	out := build(t, shop(t, "-- docs/evidence/_shared/evidence.json --\n"+cases,
		"-- docs/evidence/money/evidence.json --\n"+strings.ReplaceAll(cases, "test_a", "test_b")))
	const lines = ".tests > li > b, .cases summary"
	checkPage(t, out, "shared-tests.html", map[string]string{
		lines: "pass|3 cases|skip", ".lead": "These 4 tests belong to no module. Each is counted once.",
	})
	checkPage(t, out, "money/evidence.html", map[string]string{
		lines: "pass|3 cases|skip", "#pb-unlinked > summary": "Tests that name no requirement of this module (4)",
	})
}

func TestLevelsOnThePages(t *testing.T) {
	dir, blobs := monitor(t)
	out := buildMonitor(t, dir)
	t.Run("PB-SITE-074: parents and children", func(t *testing.T) {
		checkPage(t, out, systemPage, map[string]string{
			"#SYS-2 .ties":            "Parents: UN-1 UN-2",
			"#SYS-2 .ties a@href":     "../needs/evidence.html#UN-1|../needs/evidence.html#UN-2",
			"#SYS-2 .children li":     "verified SW-9 Sampling|partial SW-2 History",
			"#SYS-2 .children a@href": "../software/evidence.html#SW-9|../software/evidence.html#SW-2",
			"#SYS-2 .remedy":          "",
			"#SYS-3 .ties":            "Parent: UN-3",
			"#SYS-4 .note":            "Orphan. It lacks the parent that its module asks for.",
		})
	})
	t.Run("PB-SITE-075: the picture and the tree", func(t *testing.T) {
		checkPage(t, out, "trace.html", map[string]string{
			".levels h2":                          "Level 1 User needs|Level 2 System|Level 3 Software",
			".levels .standing":                   "0 of 3 verified|1 of 4 verified|1 of 4 verified",
			".levels > li:first-child i":          "1 failing|1 partial|1 untested",
			".levels > li:first-child path@class": "failing|partial|partial|untested",
			".tree > li@id":                       "UN-1|UN-2|UN-3|SYS-4",
			"#UN-1 li@id":                         "SYS-1|SW-3|SYS-2|SW-9|SW-2",
			"#UN-1 li@data-verdict":               "failing|failing|partial|verified|partial",
			"#SW-3 small":                         "tests: 3 pass, 1 fail",
			"#UN-2 li a@href":                     "system/evidence.html#SYS-2|#SYS-2",
		})
	})
	t.Run("PB-SITE-078: causes, consequences and orphans", func(t *testing.T) {
		checkPage(t, out, "gaps.html", map[string]string{
			"#pb-unverified ~ table h3, #pb-unverified ~ table th > a": "Causes: start here|SW-3|SW-2|SW-4|" +
				"Consequences|SYS-1|SYS-3|SYS-2|UN-1|UN-3|UN-2",
			"tr:has(th > a[href$='#UN-1']) .ties": "Caused by: SW-3 SW-2",
			"#pb-orphans ~ table th > a":          "SYS-4",
		})
	})
	t.Run("PB-SITE-079: a manual test", func(t *testing.T) {
		checkPage(t, out, systemPage, map[string]string{
			"#SYS-1 .file a@href":    "#pb-manual-1",
			"#pb-manual-1 > dl dd":   "Ann|2026-03-02|docs/protocols/sound.txt|docs/protocols/alarm.md:3",
			"#pb-manual-1 td":        "Set the simulator to 35.|It sounds. Log|pass|Press Silence.|It stops.|pass",
			".manual > dl dd a@href": "../files/docs/protocols/sound.txt|" + blobs + "docs/protocols/alarm.md?plain=1#L3",
			".earlier dd b":          "fail",
		})
	})
	t.Run("PB-SITE-080: the acceptance log", func(t *testing.T) {
		checkPage(t, out, systemPage, map[string]string{
			"#SYS-2 .log li": "Accepted by Dee on 2026-02-01: The new sensor is faster " +
				"The pulse is measured every 5 2 seconds.|" +
				"Accepted by Eli on 2026-03-01: Asked for by the ward The pulse is measured every 2 seconds. second.",
			"#SYS-2 .log del": "5|2 seconds.",
		})
	})
}

func TestNoTraceWithoutParents(t *testing.T) {
	t.Attr("requirement", "PB-SITE-075")
	for name, content := range contents(t, build(t, shop(t))) {
		if strings.Contains(name+content, "trace.html") {
			t.Errorf("%s is the Trace page, or links it", name)
		}
	}
}

// layered returns a project of some levels, in which each requirement has all of the level above as parents.
func layered(t *testing.T, levels, width int) *project.Project {
	t.Helper()
	var matrix strings.Builder
	var above []string
	for level := range levels {
		parents := strings.Join(above, " ")
		above = nil
		for i := range width {
			id := fmt.Sprintf("R-%d", level*width+i)
			above = append(above, id)
			fmt.Fprintf(&matrix, "%s,It works.,%s\n", id, parents)
		}
	}
	p, err := Load(fixture.Dir(t, "-- provedby.yaml --\nmodules: [{module: app, matrix: app.csv}]\n"+
		"-- matrices/app.csv --\nID,Requirement,Parents\n"+matrix.String()), LoadOptions{})
	must(t, err)
	return p
}

func TestTraceStaysLinear(t *testing.T) {
	t.Attr("requirement", "PB-SITE-077")
	for _, tt := range []struct {
		name          string
		levels, width int
		// lines is one for each top and each link, down to the tree's depth of 20.
		lines int
		last  string
	}{
		{"a chain of 10,000", 10_000, 1, 20, "Levels 8 to 10000"},
		{"a lattice of 4^18 paths", 18, 4, 4 + 17*16, "Levels 8 to 18"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			out := filepath.Join(t.TempDir(), "site")
			_, err := Build(t.Context(), layered(t, tt.levels, tt.width), Options{Out: out})
			must(t, err)
			if got := strings.Count(read(t, out, "trace.html"), "<li data-row"); got != tt.lines {
				t.Errorf("the tree has %d lines, want %d", got, tt.lines)
			}
			checkPage(t, out, "trace.html", map[string]string{".levels > li:last-child h2 small": tt.last})
			saysCut := strings.Contains(read(t, out, "trace.html"), "The tree shows 20 of 10000 requirements")
			if saysCut != (tt.levels > 20) {
				t.Errorf("that the page says it is cut is %t", saysCut)
			}
		})
	}
}

func TestWrappedPlainTextReadsAsOneParagraph(t *testing.T) {
	t.Attr("requirement", "PB-SITE-070")
	const first = "The pump shall stop within two seconds of any of these events,"
	page := read(t, build(t, shop(t, "-- matrices/money.csv --\nID,Title,Statement\n"+
		"M-1,Stop,\""+first+"\nas the standard asks:\n- air\n- pressure\"")), "money/evidence.html")
	if !strings.Contains(page, first+" as the standard asks:\n- air\n- pressure") {
		t.Error("the sentence is broken, or the list is joined")
	}
}
