package generator

import (
	"path/filepath"
	"testing"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/internal/gittest"
)

// sharedShots has a picture that is named after the second of its rows, and one that is named after none of them.
const sharedShots = `
-- docs/evidence/cart/evidence.json --
{"records": [
  {"test": "R-1, R-3, R-4: all show", "suite": "unit", "status": "pass", "screenshots": ["R-3-on_paper.png"]},
  {"test": "R-1: adds up", "suite": "unit", "status": "pass", "screenshots": ["R-2-coupon.png"]}]}
`

func shopWithSharedShots(t *testing.T) string {
	t.Helper()
	dir := shop(t, sharedShots)
	writePicture(t, dir, "docs/evidence/cart/R-3-on_paper.png", 16)
	writePicture(t, dir, "docs/evidence/cart/R-2-coupon.png", 16)
	return dir
}

func TestCaptions(t *testing.T) {
	t.Attr("requirement", "PB-SITE-087")
	checkPage(t, build(t, shopWithSharedShots(t)), "cart/evidence.html", map[string]string{
		".shots figcaption":        "R-3 on paper Also serves R-1 R-4|R-2 coupon Serves R-1",
		".shots figcaption a@href": "#R-3|#R-1|#R-4|#R-1",
	})
}

func TestSnapshotsOfAChain(t *testing.T) {
	t.Attr("requirement", "PB-SITE-088")
	out := build(t, shop(t, "-- out/table.html --\n<p>Totals\n-- out/table.rtf --\n{\\rtf1}\n-- out/raw.csv --\n"+private))
	checkPage(t, out, "cart/evidence.html", map[string]string{
		".chain li:last-child a@href": "../files/out/table.html|../files/out/table.rtf",
	})
	checkPage(t, out, "files/out/table.html", map[string]string{"iframe.artifact@sandbox": "allow-scripts"})
	if _, isPublished := contents(t, out)["files/out/raw.csv"]; isPublished {
		t.Error("another file of the folder is published")
	}
}

func TestChangesReadAsThePagesDo(t *testing.T) {
	t.Attr("requirement", "PB-SITE-073, PB-SITE-089")
	gittest.Isolate(t)
	dir := shopWithSharedShots(t)
	edit(t, dir, "matrices/cart.md", "screen. | | | |", "screen. | | | [a](old.md) |")
	gittest.Run(t, dir, "init", "-q")
	commit := gittest.Commit(t, dir, nil)
	edit(t, dir, "matrices/cart.md", "**all** prices", "**most** prices")
	edit(t, dir, "matrices/cart.md", "old.md", "new.md")
	edit(t, dir, "matrices/cart.md", "| Sums |", "| `Totals` |")
	edit(t, dir, "matrices/cart.md", "| R-5 |", "| R-6 | It is *new*. | | | |\n| R-5 |")
	writePicture(t, dir, "docs/evidence/cart/R-3-on_paper.png", 20)
	for _, size := range []string{"1", "2", "3"} {
		edit(t, dir, "docs/evidence/money/evidence.json", "[",
			`[{"test": "test_size[`+size+`]", "suite": "unit", "status": "pass"}, `)
	}
	base, p, err := change.Open(t.Context(), dir, commit, LoadOptions{})
	must(t, err)
	defer func() { must(t, base.Close()) }()
	opts := Options{Out: filepath.Join(t.TempDir(), "site")}
	opts.Change, err = change.Compare(t.Context(), base, p)
	must(t, err)
	_, err = Build(t.Context(), p, opts)
	must(t, err)
	checkPage(t, opts.Out, "changes.html", map[string]string{
		"h1":    "Changes since " + commit[:7],
		".edit": "The total is the sum of all most prices, as in the notes.",
		".cases summary, .problems li:has(.cases) b": "test_size|3 cases",

		".problems li:not(:has(.cases))": "R-1: Area Sums → Totals|R-3: Area [a](old.md) → [a](new.md)",
		"td em":                          "new",
		"h3":                             "R-3 on paper",
		"h3 + .aside":                    "Cart · R-3-on_paper.png · Serves R-1 R-3 R-4",
	})
}
