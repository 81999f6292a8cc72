package audit_test

import (
	"bytes"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/chromedp/cdproto/emulation"
	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/audit"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/browsertest"
	"github.com/provedby/provedby/internal/chrome"
	"github.com/provedby/provedby/internal/gittest"
)

// pumpFolder writes the regulated project, with more files or with others in place of its own.
func pumpFolder(t *testing.T, more files) string {
	t.Helper()
	dir := t.TempDir()
	gittest.Write(t, dir, readArchive(t, "pump.txtar"))
	gittest.Write(t, dir, more)
	return dir
}

func open(t *testing.T, dir string, reports ...string) *project.Project {
	t.Helper()
	given, err := report.Load(dir, reports)
	must(t, err)
	p, err := project.Open(dir, project.Options{Reports: given})
	must(t, err)
	return p
}

func reportOf(t *testing.T, p *project.Project, opts audit.Options) (string, trace.Diagnostics) {
	t.Helper()
	var page strings.Builder
	warnings, err := audit.Report(&page, p, opts)
	must(t, err)
	return page.String(), warnings
}

func parse(t *testing.T, page string) *goquery.Document {
	t.Helper()
	doc, err := goquery.NewDocumentFromReader(strings.NewReader(page))
	must(t, err)
	return doc
}

// checkFacts checks that what each selector finds has a text, with a space between any two elements.
func checkFacts(t *testing.T, page string, facts [][2]string) {
	t.Helper()
	doc := parse(t, strings.ReplaceAll(page, "><", "> <"))
	for _, fact := range facts {
		selector, want := fact[0], fact[1]
		if got := strings.Join(strings.Fields(doc.Find(selector).Text()), " "); !strings.Contains(got, want) {
			t.Errorf("%s is %q, want %q in it", selector, got, want)
		}
	}
}

func TestTheReportHasEachPart(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-023, PB-AUDIT-029")
	opts := audit.Options{Version: "9.9", Tree: project.Tree{Commit: "c0ffee"}}
	page, warnings := reportOf(t, open(t, pumpFolder(t, nil)), opts)
	if len(warnings) > 0 {
		t.Errorf("the warnings are %v, want none", warnings)
	}
	checkFacts(t, page, [][2]string{
		{".cover", `Product Infusion "Pump" Version 2.1.0 Commit c0ffee Test runs 2026-03-04`},
		{".cover", "Manual tests and reviews 2026-03-05 Environment linux, gcc 14.2 Written by provedby 9.9"},
		{".cover .standing", "10 of 15 requirements verified Not verified: 5, of which waived: 1. Failing tests: 1 of 6."},
		{".contents", "3 Traceability between levels 3.1 From the top down"},
		{".counts", "Level 3: Software requirements 6 4 1 1 0"},
		{"#pb-deviations-1 + table", "fail SW-LOG-001: logs the time"},
		{".gaps tr:last-child", "5 UN-3 A pharmacist can see what was given. failing"},
		{".gaps tr:last-child", "Root cause: SW-LOG-001 SW-LOG-002"},
		{".waivers", "SW-LOG-002 The rig that cuts the power is on order. untested Bo Chen Until 2099-03-31"},
		{".flaws", "SYS-5"},
		{".down", "SYS-3 The pump keeps a log of each dose. none failing SW-LOG-001"},
		{".up", "SW-DOSE-001 SYS-1 UN-1 HAZ-1 verified"},
		{".up", "SYS-4 Derived: Follows from the choice of processor. verified SYS-5 No parent"},
		{"#SW-DOSE-003", `<script>alert(1)</script> src="files/x.png"`},
		{"#SYS-2", "pass MT-1 test 2, manual, tested by Ann Lee on 2026-03-05"},
		{".results", "pass the tree builds None"},
		{"#pb-manual-1", "docs/protocols/readings.txt Figure 2: meter.svg"},
		{"#pb-manual-1 .earlier", "Actual Silence"},
		{"figcaption", "Figure 2. SYS-2 meter"},
		{"#pb-acceptances-1 + table", "every 500 100 ms. Cy Diaz MT-1 was run at 100 ms"},
		{"#pb-acceptances-2 + table", "2026-03-06 SW-LOG-004 Its removal The log is sent by fax. Cy Diaz No ward has"},
		{".signatures", "Prepared by Reviewed by Approved by"},
	})
	shop, _ := reportOf(t, openShop(t), opts)
	checkFacts(t, shop, [][2]string{{"#R-3", "unit, through a coverage row"}})
	doc := parse(t, page)
	embedded := doc.Find(`img[src^="data:image/svg+xml;base64,"]`).Length()
	outside := doc.Find(`[src]:not([src^="data:"]), link:not([href^="data:"]), body script`).Length()
	if embedded != 3 || outside != 0 {
		t.Errorf("it embeds %d pictures and needs %d other files, want 3 and 0", embedded, outside)
	}
	if elsewhere, _ := reportOf(t, open(t, pumpFolder(t, nil)), opts); elsewhere != page {
		t.Error("the report differs in another folder")
	}
}

// oddIDs has IDs that a URL must escape, and a requirement that two modules show.
var oddIDs = files{
	"provedby.yaml": "modules: [{module: a, matrix: a.md, scoped: true}, {module: b, matrix: b.md}," +
		" {module: c, matrix: b.md}]",
	"matrices/a.md":      "| ID | Requirement | Parent |\n|-|-|-|\n| FR-1 | See [this](other.md). | REQ 001 |\n",
	"matrices/b.md":      "| ID | Requirement |\n|-|-|\n| REQ 001 | A need. |\n",
	"docs/accepted.json": `{"version": 2}`,
}

func TestTheReportHasEachRequirementOnce(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-024")
	odd := t.TempDir()
	gittest.Write(t, odd, oddIDs)
	for _, dir := range []string{pumpFolder(t, nil), odd} {
		p := open(t, dir)
		page, _ := reportOf(t, p, audit.Options{})
		doc := parse(t, page)
		verdicts := map[string][]string{}
		for _, element := range doc.Find("[id]").EachIter() {
			id := element.AttrOr("id", "")
			verdicts[id] = append(verdicts[id], element.AttrOr("data-verdict", ""))
		}
		for _, r := range p.Requirements {
			if got := strings.Join(verdicts[r.ID], " "); got != string(r.Verdict) {
				t.Errorf("%s is there as %q, want once as %s", r.ID, got, r.Verdict)
			}
		}
		if got := doc.Find("[data-verdict]").Length(); got != len(p.Requirements) {
			t.Errorf("%d elements have a verdict, want %d", got, len(p.Requirements))
		}
		for _, link := range doc.Find("a").EachIter() {
			to, err := url.Parse(link.AttrOr("href", ""))
			if err != nil || to.Path != "" || len(verdicts[to.Fragment]) != 1 {
				t.Errorf("the link %q to %v leads to no one element (%v)", link.Text(), to, err)
			}
		}
	}
}

func TestTheReportIsRestyled(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-025")
	page, _ := reportOf(t, open(t, pumpFolder(t, files{
		"docs/site/assets/css/custom.css":                  ".cover { color: teal }",
		"docs/site/layouts/_partials/report/approval.html": `<p id="pb-approval">Form 7, {{ .Tally.Counted }} rows</p>`,
		"docs/site/content/notes.md":                       "{{< no-such-shortcode >}}",
	})), audit.Options{})
	checkFacts(t, page, [][2]string{{"style", ".cover{color:teal}"}, {"#pb-approval", "Form 7, 15 rows"}})

	broken := open(t, pumpFolder(t, files{"docs/site/layouts/report.html": "\n{{ .Nothing }}"}))
	_, err := audit.Report(io.Discard, broken, audit.Options{})
	if err == nil || !strings.Contains(err.Error(), "docs/site/layouts/report.html:2") {
		t.Errorf("a broken template gives %v, want its file and line", err)
	}
}

func TestALongReportKeepsItsRowsInOrder(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-024, PB-AUDIT-025")
	const count = 1201
	matrix := "| ID | Requirement | Parent |\n|---|---|---|\n| R-0 | It shows `<!--provedby-piece piece-0.html-->`. | |\n"
	junit := "<testsuite>"
	ids := []string{"R-0"}
	for n := 1; n < count; n++ {
		ids = append(ids, fmt.Sprint("R-", n))
		matrix += fmt.Sprintf("| R-%d | It does thing %[1]d. | R-0 |\n", n)
		junit += fmt.Sprintf(`<testcase name="R-%d: does it"><skipped/></testcase>`, n)
	}
	dir := t.TempDir()
	gittest.Write(t, dir, files{
		"provedby.yaml": "modules: [{module: app, matrix: app.md}]", "matrices/app.md": matrix,
		"r.xml": junit + "</testsuite>",
		"docs/site/layouts/_partials/report/gap-rows.html": `{{ range . }}<tr><td class="own">{{ .ID }}</td>{{ end }}`,
	})
	page, _ := reportOf(t, open(t, dir, filepath.Join(dir, "r.xml")), audit.Options{})
	doc := parse(t, page)
	for selector, want := range map[string][]string{
		".matrix [data-verdict] strong.id": ids,
		".down td:first-child .id":         ids,
		".up td:first-child .id":           ids[1:],
		".results .id":                     ids[1:],
		".gaps .own":                       append(slices.Clone(ids[1:]), "R-0"),
	} {
		got := doc.Find(selector).Map(func(_ int, s *goquery.Selection) string { return s.Text() })
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", selector, diff)
		}
	}
	if strings.Contains(page, "<!--") {
		t.Error("the mark of a piece is left in the report")
	}
}

func TestTheReportSaysWhatItLacks(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-027")
	gittest.Isolate(t)
	dir := pumpFolder(t, files{
		".gitignore": "meter.svg",
		"r.xml": `<testsuite timestamp="2026-04-01T08:00:00Z"><testcase name="SW-LOG-001: logs the time">` +
			`<failure message="SECRET"/></testcase><testcase name="SYS-4: restarts"/></testsuite>`,
	})
	gittest.Run(t, dir, "init", "-q")
	must(t, os.Remove(filepath.Join(dir, "docs/evidence/software/SW-DOSE-001-refusal.svg")))
	p := open(t, dir, filepath.Join(dir, "r.xml"))
	page, warnings := reportOf(t, p, audit.Options{})
	checkFacts(t, page, [][2]string{
		{".results", "Missing artifact: docs/evidence/software/SW-DOSE-001-refusal.svg"},
		{".cover", "Test runs 2026-03-04 to 2026-04-01"},
	})
	if len(warnings) != 2 || parse(t, page).Find("figure").Length() > 0 || strings.Contains(page, "SECRET") {
		t.Errorf("it has a figure or the failure's text, or the warnings are not two: %v", warnings)
	}
	page, _ = reportOf(t, p, audit.Options{FailureText: true})
	checkFacts(t, page, [][2]string{{"#pb-deviations-1 + table pre", "SECRET"}})
}

func TestABundleThatWouldNotVerifyIsNotWritten(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-028")
	p := open(t, pumpFolder(t, files{"docs/site/layouts/report.html": `<p id="UN-3" data-verdict="verified">`}))
	file := filepath.Join(t.TempDir(), "bundle.zip")
	_, _, err := audit.Bundle(t.Context(), p, audit.Options{}, file)
	_, missing := os.Stat(file)
	if err == nil || !strings.Contains(err.Error(), "report.html: it shows UN-3 as verified") || missing == nil {
		t.Errorf("the error is %v, and that of the file %v", err, missing)
	}
}

func TestABundleHoldsTheReportAndTheRemovals(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-028, PB-AUDIT-029")
	dir := pumpFolder(t, files{
		"r.xml": `<testsuite timestamp="2026-04-01T08:00:00Z"><testcase name="SW-LOG-001: logs the time"/></testsuite>`,
	})
	p := open(t, dir, filepath.Join(dir, "r.xml"))
	page, _ := reportOf(t, p, audit.Options{})
	file := filepath.Join(t.TempDir(), "bundle.zip")
	_, _, err := audit.Bundle(t.Context(), p, audit.Options{}, file)
	must(t, err)
	all := unzip(t, file)
	if all["report.html"] != page {
		t.Error("the bundle's report is not the one that is exported")
	}
	checkFacts(t, all["site/gaps.html"], [][2]string{
		{"#pb-removals ~ table", "SW-LOG-004 removed"}, {"#pb-removals ~ table", "SW-LOG-003 retired"},
		{"#pb-removals ~ table", "Accepted by Cy Diaz on 2026-03-06: No ward has a fax or a printer"},
	})
	for _, name := range []string{"requirements.csv", "acceptances.csv"} {
		if !strings.Contains(all[name], "SW-LOG-004") || !strings.Contains(all[name], "No ward has a fax") {
			t.Errorf("%s lacks the removal or its reason:\n%s", name, all[name])
		}
	}
}

// brokenIDs lists the IDs that stand on two lines, and all that passes the right edge.
const brokenIDs = `(() => {
	const faults = [];
	const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
	while (texts.nextNode()) {
		for (const found of texts.currentNode.data.matchAll(/[A-Z]+(-[A-Z]+)*-\d+/g)) {
			const range = new Range();
			range.setStart(texts.currentNode, found.index);
			range.setEnd(texts.currentNode, found.index + found[0].length);
			if (range.getClientRects().length > 1) faults.push(found[0]);
		}
	}
	for (const element of document.body.querySelectorAll("*")) {
		const isCut = element.matches("td, th") && element.scrollWidth > element.clientWidth + 1;
		if (isCut || element.getBoundingClientRect().right > innerWidth) faults.push(element.textContent);
	}
	return faults.join();
})()`

func TestTheReportInABrowser(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-026")
	b := browsertest.New(t)
	long := "| ID | Requirement |\n|-|-|\n| UN-1 | " + strings.Repeat("As SW-DOSE-001/SW-LOG-002 say, ", 30) + "|\n" +
		"| UN-2 | " + strings.Repeat("W", 300) + " |\n| UN-3 | c |\n| HAZ-1 | d |\n"
	page, _ := reportOf(t, open(t, pumpFolder(t, files{"matrices/needs.md": long})), audit.Options{})
	dir := t.TempDir()
	gittest.Write(t, dir, files{"report.html": page})
	address := "file://" + filepath.ToSlash(dir) + "/report.html"
	for width, scheme := range map[int64]string{1440: "light", 390: "dark"} {
		b.Resize(width, 900)
		browsertest.Call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		b.Open(address)
		b.Audit()
	}

	b.Resize(665, 900) // the text of a sheet of A4
	browsertest.Call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	b.Eval(`dispatchEvent(new Event("beforeprint"))`)
	if got := b.Eval(brokenIDs); got != "" {
		t.Errorf("on paper, these are broken or cut off: %s", got)
	}
	b.Await(`[...document.querySelectorAll("table")].every((table) => table.tHead)`)
	b.Await(`[...document.images].every((image) => image.naturalWidth > 0)`)
	if faults := b.Faults(); len(faults) > 0 {
		t.Errorf("the console has errors: %v", faults)
	}

	out := filepath.Join(dir, "new", "report.pdf")
	write := func(w io.Writer) error {
		_, err := io.WriteString(w, page)
		return err
	}
	must(t, audit.PrintPDF(t.Context(), chrome.Browser(browsertest.Find()), write, out))
	pdf, err := os.ReadFile(out)
	must(t, err)
	numbers := audit.PageNumbers(pdf)
	beside, _ := os.ReadDir(filepath.Dir(out))
	if !bytes.HasPrefix(pdf, []byte("%PDF")) || len(beside) != 1 ||
		!strings.Contains(numbers, `a[href="#pb-summary"]{--page:"3"}`) {
		t.Errorf("the folder has %v, and the contents are numbered %s", beside, numbers)
	}
}
