package generator

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/internal/fixture"
)

// rebuild builds over the last site, and holds the result against a clean build.
// It reports whether a file was taken from the last site.
func rebuild(t *testing.T, dir, out, file string) (reused bool) {
	t.Helper()
	before, _ := os.Stat(filepath.Join(out, file))
	must(t, tryBuild(t, dir, Options{Out: out}))
	if diff := cmp.Diff(contents(t, out), contents(t, build(t, dir))); diff != "" {
		t.Fatalf("the rebuild differs from a clean build:\n%s", diff)
	}
	after, err := os.Stat(filepath.Join(out, file))
	must(t, err)
	return before != nil && os.SameFile(before, after)
}

func TestARebuildEqualsACleanBuild(t *testing.T) {
	t.Attr("requirement", "PB-SITE-140")
	const guide = "cart/guide.html"
	dir := shop(t)
	out := build(t, dir)
	layout := func(text string) func() {
		return func() { fixture.Write(t, dir, "-- docs/site/layouts/_partials/footer.html --\n"+text) }
	}
	for _, step := range []struct {
		name   string
		change func()
		reused bool
	}{
		{"nothing", func() {}, true},
		{"a matrix", func() { edit(t, dir, "matrices/cart.md", "30 days", "7 days") }, true},
		{"a picture", func() { writePicture(t, dir, "docs/guides/cart/flow.png", 99) }, true},
		{"a picture of the site", func() { writePicture(t, out, "cart/guide/flow.png", 7) }, true},
		{"a page of the site", func() { edit(t, out, guide, "<main", "<MAIN") }, false},
		{"a page that is gone", func() { must(t, os.Remove(filepath.Join(out, guide))) }, false},
		{"the record", func() { edit(t, out, ".provedby-site", `"files"`, `"files`) }, false},
		{"the menu", func() { edit(t, dir, "docs/site/content/help/_index.md", "Help", "Aid") }, false},
		{"a template", layout("<footer>{{ hugo.Data.provedby.site.Title }}</footer>"), false},
		{"nothing, with that template", func() {}, true},
		{"a template that counts", layout("<footer>{{ hugo.Data.provedby.home.Tests }}</footer>"), false},
		{"nothing, with that one", func() {}, false},
	} {
		step.change()
		if reused := rebuild(t, dir, out, guide); reused != step.reused {
			t.Errorf("after a change of %s, the guide is reused: %t", step.name, reused)
		}
	}
}

func TestARebuildWarnsAgain(t *testing.T) {
	t.Attr("requirement", "PB-SITE-140")
	dir, out := shop(t), t.TempDir()
	fixture.Write(t, dir, "-- docs/site/layouts/guide.html --\n<h1 id=paying>{{ warnf `look` }}</h1>")
	for range 2 {
		p, err := Load(dir, LoadOptions{})
		must(t, err)
		result, err := Build(t.Context(), p, Options{Out: out})
		must(t, err)
		if len(result.Warnings) != 1 {
			t.Errorf("the warnings are %v", result.Warnings)
		}
	}
}

func TestARebuildKeepsWhatOnlyAnUnchangedPageBrings(t *testing.T) {
	t.Attr("requirement", "PB-SITE-140")
	dir := fixture.Dir(t, `
-- provedby.yaml --
modules: [{module: app, matrix: app.md}]
-- matrices/app.md --
| ID | Requirement | Parent |
|---|---|---|
| N-1 | It helps. | |
| R-1 | It adds. | N-1 |
`)
	out := build(t, dir)
	if !rebuild(t, dir, out, "trace.html") {
		t.Error("the page was rendered again")
	}
	sheets, _ := filepath.Glob(filepath.Join(out, "css", "trace*"))
	must(t, os.WriteFile(sheets[0], []byte("* { display: none }"), 0o666))
	rebuild(t, dir, out, "trace.html")
	edit(t, dir, "matrices/app.md", "| N-1 |\n", "| |\n")
	rebuild(t, dir, out, "index.html")
}

func TestARebuildStillChecksTheLinksOfUnchangedPages(t *testing.T) {
	t.Attr("requirement", "PB-SITE-140")
	dir := shop(t)
	fixture.Write(t, dir, "-- docs/guides/cart.md --\n## Paying\n\nSee [the row](evidence.html#R-99).")
	edit(t, dir, "matrices/cart.md", "| R-1 |", "| R-99 |")
	out := build(t, dir)
	edit(t, dir, "matrices/cart.md", "| R-99 |", "| R-1 |")
	if err := tryBuild(t, dir, Options{Out: out}); err == nil || !strings.Contains(err.Error(), "no anchor R-99") {
		t.Errorf("got %v", err)
	}
}

// Past a size, the views are let go and made again. Stock Hugo gets them whole.
func TestALargeSiteHasEveryRow(t *testing.T) {
	t.Attr("requirement", "PB-SITE-141")
	var files strings.Builder
	files.WriteString("-- provedby.yaml --\nmodules: [{each: specs/*.md}]\n")
	for _, module := range []string{"a", "b"} {
		fmt.Fprintf(&files, "-- specs/%s.md --\n| ID | Requirement | Status |\n|---|---|---|\n", module)
		for i := range 26_000 {
			fmt.Fprintf(&files, "| R-%d | It is so.%s | retired |\n", i, strings.Repeat(" So.", 15))
		}
	}
	out, emitted := t.TempDir(), t.TempDir()
	must(t, tryBuild(t, fixture.Dir(t, files.String()), Options{Out: out, Emit: emitted}))
	for _, module := range []string{"a", "b"} {
		if rows := strings.Count(read(t, out, module+"/evidence.html"), "It is so."); rows != 26_000 {
			t.Errorf("%s has %d rows", module, rows)
		}
	}
	index := read(t, out, "assets/search-index.js")
	if strings.Count(index, "It is so.") != 52_000 || strings.Index(index, "b/R-0") < strings.Index(index, "a/R-25999") {
		t.Error("the search's index lacks rows, or is out of order")
	}
	if rows := strings.Count(fmt.Sprint(contents(t, filepath.Join(emitted, "data"))), "It is so."); rows != 52_000 {
		t.Errorf("the emitted views have %d rows", rows)
	}
}
