package generator

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/provedby/provedby/internal/browsertest"
)

// The tests of this file use a site as its reader does, in a browser.

func onDisk(out string) string { return "file://" + filepath.ToSlash(out) + "/" }

func serve(t *testing.T, out string) string {
	t.Helper()
	server := httptest.NewServer(http.FileServer(http.Dir(out)))
	t.Cleanup(server.Close)
	return server.URL + "/"
}

// emulate sets the medium, which is screen or print, and the colour scheme.
func emulate(b *browsertest.Browser, medium, scheme string) {
	browsertest.Call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Media: medium, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
}

// visible is a script for the IDs of the elements that a selector finds and that are shown.
func visible(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.id).join()`,
		selector)
}

// styleOf is a script for a property of an element, as it is shown.
func styleOf(selector, property string) string {
	return fmt.Sprintf(`getComputedStyle(document.querySelector(%q)).%s`, selector, property)
}

func expect(t *testing.T, b *browsertest.Browser, script, want string) {
	t.Helper()
	if got := b.Eval(script); got != want {
		t.Errorf("%s is %q, want %q", script, got, want)
	}
}

func TestReadingLevels(t *testing.T) {
	dir, _ := monitor(t)
	site := onDisk(buildMonitor(t, dir))
	rows := visible("tr[data-verdict]")
	lines := visible(".tree li[id]")

	t.Run("PB-SITE-076: the tree folds and filters", func(t *testing.T) {
		b := browsertest.New(t)
		b.Open(site + "trace.html")
		b.Click(".filter button:not([value])")
		expect(t, b, lines, "UN-1,UN-2,UN-3,SYS-4")
		b.Type(".filter select", "verified")
		b.Await(lines + ` === "UN-1,SYS-2,SW-9,SYS-4"`)
		expect(t, b, `document.querySelector("output").value`, "2 of 12 shown")

		browsertest.Call(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
		b.Open(site + "trace.html")
		expect(t, b, `document.querySelector(".filter").checkVisibility()`, "false")
		b.Click("#UN-1 > details > summary")
		expect(t, b, lines, "UN-1,UN-2,UN-3,SYS-3,SW-4,SW-5,SYS-4")
	})

	t.Run("PB-SITE-081: a filter is in the URL, and matches no hidden label", func(t *testing.T) {
		b := browsertest.New(t)
		b.Open(site + systemPage)
		b.Type(".filter input", "the")
		b.Type(".filter select", "partial")
		b.Await(`location.search === "?q=the&verdict=partial"`)
		browsertest.Get(b, chromedp.Reload())
		b.Await(rows + ` === "SYS-2"`)
		for query, want := range map[string]string{"rationale": "", "other+columns": "", "cafe": "SYS-1"} {
			b.Open(site + systemPage + "?q=" + query)
			expect(t, b, rows, want)
		}
		b.Open(site + softwarePage + "?q=range[301]")
		expect(t, b, rows+` + document.querySelector("#SW-9 .cases").open`, "SW-9true")
		b.Open(site + "gaps.html?q-pb-orphans=nothing")
		expect(t, b, `[...document.querySelectorAll("output")].map((o) => o.value)`, ",0 of 1 shown")
	})

	t.Run("PB-SITE-016: the pages of levels at both widths", func(t *testing.T) {
		b := browsertest.New(t)
		for width, scheme := range map[int64]string{1440: "dark", 390: "light"} {
			b.Resize(width, 900)
			emulate(b, "screen", scheme)
			for _, name := range []string{"trace.html", "gaps.html", systemPage, softwarePage} {
				b.Open(site + name)
				b.Audit()
			}
		}
		if faults := b.Faults(); len(faults) > 0 {
			t.Errorf("the console has errors: %v", faults)
		}
	})
}

// longShop is the shop with 200 more rows, the last of which has 120 tests and a picture.
func longShop(t *testing.T) string {
	t.Helper()
	matrix := "-- matrices/money.md --\n| ID | Requirement | Why |\n|---|---|---|\n| M-1 | | |\n"
	for i := 2; i <= 201; i++ {
		matrix += fmt.Sprintf("| M-%d | A **Café** takes coins. | For the *audit* of till%d |\n", i, i)
	}
	records := `{"test": "M-201: looks right", "suite": "unit", "status": "pass", "screenshots": ["M-201-till.png"],
		"artifacts": ["M-201-wide.csv", "M-201-long.html"]}`
	for i := range 120 {
		word := string([]rune{'a' + rune(i/26), 'a' + rune(i%26)})
		records += fmt.Sprintf(`, {"test": "M-201: counts the coin%s", "suite": "unit", "status": "pass"}`, word)
	}
	const folder = "-- docs/evidence/money/"
	cells := strings.Repeat("measurement,", 19) + "last\n"
	dir := shop(t, matrix, folder+"evidence.json --\n"+`{"records": [`+records+"]}",
		folder+"M-201-wide.csv --\n"+cells+cells,
		folder+"M-201-long.html --\n"+`<div style="width: 2000px; height: 9000px; border: solid">Tall and wide</div>`)
	edit(t, dir, "provedby.yaml", "money.csv", "money.md")
	writePicture(t, dir, "docs/evidence/money/M-201-till.png", 77)
	return build(t, dir)
}

func TestSearching(t *testing.T) {
	t.Attr("requirement", "PB-SITE-082, PB-SITE-083")
	site := serve(t, longShop(t))
	b := browsertest.New(t)

	// A hit is its link, name, verdict, place and excerpt.
	const hit = `((parts) => [parts[0].getAttribute("href"), ...parts.map((part) => part.textContent)].join("|"))(
		[...document.querySelector("#pb-search li").children])`
	for _, tt := range []struct{ query, want string }{
		{"cafe+till7", "money/evidence.html#M-7|M-7|untested|Money|A Café takes coins. · For the audit of till7"},
		{"m-1", "money/evidence.html#M-1|M-1|untested|Money|Its text is missing."},
		{"adds+things", "cart/evidence.html|Cart|||Adds things up."},
		{"paying", "cart/guide.html#paying|Cart: guide › Paying|||See the evidence and the demo."},
		{"the+rate", "cart/api.html#pb-settings|Cart: API › Settings|||tax: The rate."},
		{"wishes", "index.html#pb-planned|Wishes|||"},
		{"stranger", "cart/evidence.html?test=1#AB-CD-001|AB-CD-001|not counted|Cart, in a test|AB-CD-001: names a stranger"},
	} {
		b.Open(site + "search.html?q=" + tt.query)
		expect(t, b, hit, tt.want)
	}

	b.Open(site + "search.html?q=coinep")
	b.Click("#pb-search li a")
	b.Await(`document.querySelector(".found")?.textContent.includes("coinep")`)
	b.Await(`((box) => box.top > 0 && box.bottom < innerHeight)(document.querySelector(".found").getBoundingClientRect())`)

	b.Open(site + "search.html")
	b.Type("#pb-search input", "cafe")
	const far = "#pb-search li:nth-child(80) a"
	b.Eval(`document.querySelector("` + far + `").scrollIntoView({block: "center"})`)
	b.Click(far)
	b.Await(`location.hash === "#M-81"`)
	b.Eval("history.back()")
	b.Await(`((box) => box?.top > 0 && box.bottom < innerHeight)(document.querySelector("` + far +
		`")?.getBoundingClientRect())`)
}

func TestPrinting(t *testing.T) {
	t.Attr("requirement", "PB-SITE-084")
	site := onDisk(longShop(t))
	b := browsertest.New(t)
	b.Open(site + "money/evidence.html")
	// Of all pictures, only this one is 77 px wide. It lies too far down to have been loaded.
	if !bytes.Contains(browsertest.Get(b, chromedp.PrintToPDF()), []byte("/Width 77")) {
		t.Error("the printout lacks the picture")
	}

	b.Open(site + "money/evidence.html?q=coins&verdict=verified")
	b.Resize(700, 900)
	emulate(b, "print", "dark")
	expect(t, b, styleOf(".filter output", "display")+` !== "none"`, "true")
	expect(t, b, `getComputedStyle(document.querySelector(".filter output"), "::before").content`,
		`"Filtered by “coins” and the verdict verified: "`)
	expect(t, b, `document.querySelector("#M-201 details dd").checkVisibility()`, "true")
	expect(t, b, `document.querySelector(".wide td:last-child").getBoundingClientRect().right <= innerWidth`, "true")
	expect(t, b, styleOf("body", "color"), "rgb(29, 35, 39)")

	emulate(b, "screen", "light")
	b.Open(site + "money/evidence/M-201-long.html")
	b.Await(`document.body.classList.contains("measured")`)
	emulate(b, "print", "light")
	expect(t, b, `((frame) => frame.clientWidth >= 2000 && frame.clientHeight >= 9000 &&
		frame.getBoundingClientRect().right <= innerWidth)(document.querySelector(".artifact"))`, "true")
}

func TestDemosColoursAndMenu(t *testing.T) {
	out := build(t, shop(t, `
-- docs/site/assets/css/custom.css --
:root { --color-text: #000040; --color-surface: #fffff0; }
@media (prefers-color-scheme: dark) { :root { --color-link: #ffcc00; } }
-- site/demo/cart.js --
document.getElementById('container').innerHTML = '<p style="background: white">Total <input></p>';
document.body.appendChild(document.createElement('div')).className = 'tooltip';
`))
	const lightText = "rgb(29, 35, 39)"

	t.Run("PB-SITE-085: dark colours", func(t *testing.T) {
		b := browsertest.New(t)
		emulate(b, "screen", "dark")
		b.Open(serve(t, out) + "cart/index.html")
		for _, part := range []string{"#container p", "#container input", ".tooltip"} {
			expect(t, b, styleOf(part, "color"), lightText)
		}
		expect(t, b, styleOf("#container input", "backgroundColor"), "rgb(255, 255, 255)")
		expect(t, b, styleOf("h1", "color"), "rgb(228, 231, 233)")
		expect(t, b, styleOf(".summary a", "color"), "rgb(255, 204, 0)")
		emulate(b, "screen", "light")
		expect(t, b, styleOf("h1", "color"), "rgb(0, 0, 64)")
	})

	t.Run("PB-SITE-086: a demo on disk, and Escape", func(t *testing.T) {
		b := browsertest.New(t)
		b.Open(serve(t, out) + "cart/index.html")
		expect(t, b, visible("#pb-from-disk"), "")
		b.Open(onDisk(out) + "cart/index.html")
		expect(t, b, visible("#pb-from-disk"), "pb-from-disk")

		b.Click(".menu summary")
		b.Await(`document.querySelector(".menu").open`)
		b.Type(".menu a", kb.Escape)
		b.Await(`!document.querySelector(".menu").open && document.activeElement.matches(".menu summary")`)
	})
}
