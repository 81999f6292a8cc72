package generator

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/internal/fixture"
	"github.com/provedby/provedby/internal/gittest"
)

func TestPages(t *testing.T) {
	out := build(t, shop(t))
	const repo = "https://example.org/acme/shop/"
	t.Run("PB-SITE-001: the gallery", func(t *testing.T) {
		checkPage(t, out, "index.html", map[string]string{
			".summary .standing strong":    "2 of 5",
			".card h3":                     "Cart Experimental|Money|Wishes Planned",
			".card img@src":                "cart/evidence/R-1-cart-view.png",
			".card:first-child .legend li": "1 verified|1 failing|1 suspect|1 untested|1 retired, not counted",
			".queued a@href":               repo + "blob/main/matrices/wishes.md",
			".menu a@href":                 "cart/evidence.html|money/evidence.html",
		})
	})
	t.Run("PB-SITE-002: the rows", func(t *testing.T) {
		checkPage(t, out, "cart/evidence.html", map[string]string{
			"tr[id]@data-verdict":           "verified|failing|untested|suspect|retired|",
			"#R-1 th small":                 "Status: ai-reviewed|No human sign-off",
			"#R-1 td code, #R-1 td > small": "sum|Evidence Type: unit · Area: Sums",
			"#R-1 li":                       "pass R-1: adds up (#7) unit",
			"#R-1 .issues a@href":           repo + "issues/7",
			"#R-1 img@src":                  "evidence/R-1-cart-view.png",
			"#R-1 .file a@href":             "evidence/R-1-report.html|evidence/R-1-totals.csv",
			"#R-2 .note":                    "Waived until 2099-01-01 by checkout team: Coupons come later",
			"#R-4 del, #R-4 ins":            "7|30",
			"#pb-unlinked li":               "skip starts empty unit",
			".shots figcaption":             "R-1 cart view|R-2 chart",
			"#pb-screenshots + p":           "Captured on linux, Chromium, 1280x800.",
			".wide td":                      "kettle|<b>18</b>",
			".prose h2, .prose p":           "Read the rules and the guide first.|Routing status|All rows are routed.",
			".uncounted tbody th, i":        "||||AB-CD-001 not counted|Its text is missing.",
		})
		checkPage(t, out, "shared-tests.html", map[string]string{".tests li": "pass the build works unit"})
	})
	t.Run("PB-SITE-003: the fact card", func(t *testing.T) {
		checkPage(t, out, "cart/evidence.html", map[string]string{
			".facts h2": "Requirements|Distinct tests: 5",
			".facts dd": "0 pass, 1 fail|3 pass, 0 fail, 1 skipped|Stored evidence, CI run 42|" +
				"2026-07-18 03:33 UTC|linux, node v22|Not recorded",
			".facts dd a@href": strings.Repeat("|https://example.org/runs/42", 3)[1:],
		})
		checkPage(t, out, "money/evidence.html", map[string]string{
			".facts dd": "1 pass, 0 fail|Stored evidence|Not recorded|Not recorded|Not recorded",
		})
	})
	t.Run("PB-SITE-004: the gaps", func(t *testing.T) {
		checkPage(t, out, "gaps.html", map[string]string{
			"#pb-unverified ~ table th a@href":           "cart/evidence.html#R-2|cart/evidence.html#R-4|cart/evidence.html#R-3",
			"#pb-waivers ~ table td":                     "Coupons come later|checkout team, until 2099-01-01",
			"#pb-warnings-unresolved-id ~ ul small":      "docs/evidence/cart/evidence.json:10",
			"#pb-warnings-stale-coverage-row ~ ul small": "docs/cart-coverage.md:9",
		})
	})
	t.Run("PB-SITE-005: the guide", func(t *testing.T) {
		checkPage(t, out, "cart/guide.html", map[string]string{
			".contents a@href": "#adding|#paying",
			"figure img@src":   "guide/flow.png",
			"figcaption":       "From shelf to till",
			".caution":         "Caution. Prices are made up.",
		})
		checkPage(t, out, "cart/index.html", map[string]string{
			"main script@src":    "../dist/shop-1.2.0/shop.js|demo.js",
			"main .aside a@href": "prices.csv|" + repo + "blob/main/docs/DATA_SOURCES.md",
		})
	})
	t.Run("PB-SITE-006: the API", func(t *testing.T) {
		checkPage(t, out, "cart/api.html", map[string]string{
			"pre":              "cart(items)|total()",
			".fields th small": `Array.<Item>|number|[ "number", "null" ], required`,
		})
		checkPage(t, out, "money/api.html", map[string]string{
			"pre": "type Cents int|func (c Cents) Round() Cents",
			"h3":  "Cents|Cents.Round",
		})
	})
	t.Run("PB-SITE-010: text stays text", func(t *testing.T) {
		checkPage(t, out, "cart/evidence.html", map[string]string{
			"main script, [onerror], #R-2 td:first-of-type a@href": "",
			"#R-2 li": "fail R-2: </script><script>alert(2)</script> browser",
		})
		want := `A coupon &lt;img src=x onerror=alert(1)> works {{&lt; ref "x" >}} for free.`
		if !strings.Contains(read(t, out, "cart/evidence.html"), want) {
			t.Errorf("the page lacks %s", want)
		}
		checkPage(t, out, "cart/guide.html", map[string]string{"main script@type": ""})
		checkPage(t, out, "money/evidence.html", map[string]string{"#M-1 td:first-of-type": "Cents are 2*3*4 apart."})
	})
	t.Run("PB-SITE-018: the chain", func(t *testing.T) {
		checkPage(t, out, "cart/evidence.html", map[string]string{
			".chain b":        "Datasets|Results|Display",
			".chain .verdict": "hash matches|file is missing",
			".chain a@href":   repo + "blob/main/out/totals.json",
		})
		checkPage(t, build(t, shop(t, "-- out/totals.json --\n[]")), "cart/evidence.html", map[string]string{
			".chain .verdict": "hash does not match|file is missing",
		})
	})
	t.Run("PB-SITE-021: links", func(t *testing.T) {
		checkPage(t, out, "cart/evidence.html", map[string]string{
			".prose a@href": repo + "blob/main/CONTRIBUTING.md|guide.html#paying", "#R-1 td:first-of-type a@href": "",
		})
		checkPage(t, out, "help/returns.html", map[string]string{
			".prose a@href":  "../cart/evidence.html#R-1|../help/index.html|" + repo + "blob/main/CONTRIBUTING.md",
			".prose img@src": "../cart/guide/flow.png",
		})
		dir := shop(t)
		edit(t, dir, "provedby.yaml", "repoUrl: https://example.org/acme/shop", "matrixBaseUrl: https://example.org/specs")
		edit(t, dir, "matrices/cart.md", "30 days.",
			"30 days, [see](#limits) ![it](../docs/guides/cart/flow.png) ![far](https://example.org/a.png).")
		checkPage(t, build(t, dir), "cart/evidence.html", map[string]string{
			".prose a@href": "guide.html#paying", "#R-4 img@src": "../files/docs/guides/cart/flow.png",
			"#R-1 td:first-of-type a@href": "https://example.org/specs/notes.md",
			"#R-4 td:first-of-type a@href": "https://example.org/specs/cart.md#limits|https://example.org/a.png",
		})
	})
}

func TestOwnPagesAndTemplates(t *testing.T) {
	t.Attr("requirement", "PB-SITE-013")
	out := build(t, shop(t, `
-- docs/site/layouts/_partials/footer.html --
<footer>{{ hugo.Data.provedby.home.Tally.Verified }} proved by us</footer>
-- docs/site/content/about.md --
---
title: Who we are
---
-- docs/site/content/notes/index.md --
---
title: Notes
---
![A bundled figure](figure.svg)
-- docs/site/content/notes/figure.svg --
<svg xmlns="http://www.w3.org/2000/svg"/>
-- docs/site/assets/css/custom.css --
body { color: #123456 }
-- docs/site/content/cart/faq.md --
Beside the module's own pages.
-- content/private.md --
The application's own folder.
`))
	checkPage(t, out, "about.html", map[string]string{
		"h1":                "Who we are",
		"footer":            "2 proved by us",
		".site-bar nav > a": "Gaps|Help|Notes|Architecture|About",
	})
	checkPage(t, out, "cart/faq.html", map[string]string{".contents h2 a@href": "../cart/index.html"})
	files := contents(t, out)
	styles, _ := filepath.Glob(filepath.Join(out, "assets", "*.css"))
	if files["robots.txt"] == "" || files["private.html"] != "" ||
		len(styles) != 1 || !strings.Contains(read(t, styles[0]), "#123456") {
		t.Errorf("static, content or assets are not those of docs/site: %v", styles)
	}
}

func TestOddNames(t *testing.T) {
	t.Attr("requirement", "PB-SITE-002")
	out := build(t, fixture.Dir(t, `
-- provedby.yaml --
modules:
  - {module: My.App_2, title: "<b>{{< x >}}", matrix: a b.md}
  - {module: assets}
  - {module: index, status: planned, matrix: c.csv}
-- matrices/a b.md --
| ID | Requirement |
|---|---|
| FR/1.a | a |
| REQ 2 | b |
| §3%20"<x> | c |
-- matrices/c.csv --
ID,Text
C-1,d
-- docs/evidence/My.App_2/evidence.json --
{"records": [{"test": "a", "suite": "unit", "status": "pass", "requirementIds": ["FR/1.a"],
 "screenshots": ["a: 50% #1?.png"], "artifacts": ["Größe :title 1.HTML", "sub/run.xml"]}]}
-- docs/evidence/My.App_2/a: 50% #1?.png --
-- docs/evidence/My.App_2/Größe :title 1.HTML --
-- docs/evidence/My.App_2/sub/run.xml --
-- docs/site/content/a/_index.md --
[one]({{< ref "/b#x" >}})
-- docs/site/content/b.md --
## x
[two]({{< relref "a" >}})
`))
	checkPage(t, out, "My.App_2/evidence.html", map[string]string{
		"tr[id]@id": `FR/1.a|REQ 2|§3%20"`, "h1": "<b>{{< x >}}", ".file a": "Größe :title 1.HTML|sub/run.xml",
		".thumbs img@src": "evidence/a%3A%2050%25%20%231%3F.png",
	})
	checkPage(t, out, "a/index.html", map[string]string{".prose p a@href": "../b.html#x"})
	checkPage(t, out, "b.html", map[string]string{".prose a@href": "a/index.html"})
}

func TestFailureTextOnlyOnRequest(t *testing.T) {
	t.Attr("requirement", "PB-SITE-010")
	dir := shop(t, "-- r.xml --\n"+
		"<testsuite><testcase name='R-1: adds up'><failure message='token=hunter2 &lt;b>'/></testcase></testsuite>")
	reports, err := report.Load(dir, []string{"r.xml"})
	must(t, err)
	p, err := Load(dir, LoadOptions{Reports: reports})
	must(t, err)
	out := filepath.Join(t.TempDir(), "site")
	_, err = Build(t.Context(), p, Options{Out: out})
	must(t, err)
	for name, content := range contents(t, out) {
		if strings.Contains(content, "hunter2") {
			t.Errorf("%s has the failure text", name)
		}
	}
	_, err = Build(t.Context(), p, Options{Out: out, FailureText: true})
	must(t, err)
	checkPage(t, out, "cart/evidence.html", map[string]string{
		"#R-1 pre":             "token=hunter2 <b>",
		"footer p:first-child": "Results from given reports and stored evidence. Built outside a git checkout.",
	})
}

// changedShop builds the shop with a Changes page, after a commit and some edits.
func changedShop(t *testing.T) string {
	t.Helper()
	gittest.Isolate(t)
	dir := shop(t)
	gittest.Run(t, dir, "init", "-q", "-b", "main")
	gittest.Commit(t, dir, nil)
	edit(t, dir, "matrices/cart.md", "printed_on", "faxed or printed_on")
	edit(t, dir, "docs/evidence/money/evidence.json", "pass", "fail")
	fixture.Write(t, dir, "-- matrices/money.csv --\nID;Description\nM-0;New.\nM-1;Cents are 2*3*4 apart.")
	writePicture(t, dir, "docs/evidence/cart/R-1-cart-view.png", 20)
	base, p, err := change.Open(t.Context(), dir, "main", LoadOptions{})
	must(t, err)
	defer func() { must(t, base.Close()) }()
	opts := Options{Out: filepath.Join(dir, "_site"), Tier: "pr", PR: 7}
	opts.Change, err = change.Compare(t.Context(), base, p)
	must(t, err)
	_, err = Build(t.Context(), p, opts)
	must(t, err)
	return opts.Out
}

func TestChangesPage(t *testing.T) {
	t.Attr("requirement", "PB-SITE-019")
	out := changedShop(t)
	const shot = "docs/evidence/cart/R-1-cart-view.png"
	checkPage(t, out, "changes.html", map[string]string{
		"tbody th": "M-1 failingwas verified|M-0 untestednew|R-3 untested", "ins": "faxed or",
		".pair img@src":        "changes/before/" + shot + "|changes/after/" + shot,
		"footer p:first-child": "Results from stored evidence. Built from a tree with uncommitted changes.",
		".tier":                "Preview of pull request #7: not released", "meta[name=robots]@content": "noindex",
	})
	if read(t, out, "changes/before", shot) == read(t, out, "changes/after", shot) {
		t.Error("the screenshot is the same before and after")
	}
}
