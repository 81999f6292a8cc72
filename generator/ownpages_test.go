package generator

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/internal/browsertest"
	"github.com/provedby/provedby/internal/fixture"
	"github.com/provedby/provedby/internal/gittest"
)

const smallProject = `
-- provedby.yaml --
siteTitle: Shop
paths: {site: site}
modules: [{module: app, matrix: app.md, guide: app.md}]
-- matrices/app.md --
- R-1: It starts.
-- docs/guides/app.md --
Nothing yet.
`

const ownPages = `
-- site/content/_index.md --
# Shop

[The plan](Team%20Book/Test%20Plan.md#scope), [again](<Team Book/Test Plan.md?from=home>),
[its title](notes.md#our-notes).
-- site/content/notes.md --
# Our *notes*

<details><summary>Why</summary>
It is <kbd>hidden</kbd> at first.
</details>

# More

    <h1>code</h1>
-- site/content/titled.md --
---
title: Titled
aliases: [/old/place/, earlier.html]
---
# Another title

![A plan](Team%20Book/floor%20plans/first%20floor.png)
-- site/content/Team Book/Test Plan.md --
## Scope
-- site/content/Team Book/floor plans/first floor.png --
-- site/content/handbook/rules.md --
---
aliases: [laws]
---
Be kind.
-- docs/guides/app.md --
See [the plan](../../site/content/Team%20Book/Test%20Plan.md).
`

func TestOwnPagesAsPeopleWriteThem(t *testing.T) {
	out := build(t, fixture.Dir(t, smallProject, ownPages))
	t.Run("PB-SITE-105: HTML is kept", func(t *testing.T) {
		checkPage(t, out, "notes.html", map[string]string{"main details": "WhyIt is hidden at first.", "kbd": "hidden"})
	})
	t.Run("PB-SITE-106: one h1, and a label as it is written", func(t *testing.T) {
		checkPage(t, out, "notes.html", map[string]string{
			"h1": "Our notes", "main h2": "More", "main pre": "<h1>code</h1>", "title": "Our notes · Shop",
			".site-bar nav > a": "Gaps|Our notes|Handbook|Team Book|Titled|Architecture|About",
		})
		checkPage(t, out, "titled.html", map[string]string{"h1": "Titled", "main h2": "Another title"})
		checkPage(t, out, "index.html", map[string]string{"h1": "Shop", ".prose h2": ""})
		checkPage(t, out, "handbook/rules.html", map[string]string{"h1": "rules", ".contents h2": "Handbook"})
	})
	t.Run("PB-SITE-107: names with spaces", func(t *testing.T) {
		checkPage(t, out, "index.html", map[string]string{
			".prose a@href": "Team-Book/Test-Plan.html#scope|Team-Book/Test-Plan.html?from=home|notes.html#our-notes",
		})
		checkPage(t, out, "titled.html", map[string]string{"main img@src": "Team-Book/floor%20plans/first%20floor.png"})
		checkPage(t, out, "app/guide.html", map[string]string{".prose p a@href": "../Team-Book/Test-Plan.html"})
	})
	t.Run("PB-SITE-108: aliases", func(t *testing.T) {
		b := browsertest.New(t)
		for alias, page := range map[string]string{
			"old/place/index.html": "titled.html", "earlier.html": "titled.html", "handbook/laws.html": "handbook/rules.html",
		} {
			b.Open("file://" + filepath.ToSlash(out) + "/" + alias + "#part")
			b.Await(`location.href.endsWith("/site/` + page + `#part")`)
		}
	})
}

func TestAnOwnPageNamedChangesStays(t *testing.T) {
	t.Attr("requirement", "PB-SITE-109")
	dir := gittest.New(t)
	fixture.Write(t, dir, smallProject, "-- site/content/changes.md --\n# Our changelog")
	gittest.Commit(t, dir, nil)
	base, p, err := change.Open(t.Context(), dir, "HEAD", LoadOptions{})
	must(t, err)
	defer func() { must(t, base.Close()) }()
	changed, err := change.Compare(t.Context(), base, p)
	must(t, err)
	out := filepath.Join(t.TempDir(), "site")
	_, err = Build(t.Context(), p, Options{Out: out, Change: changed})
	must(t, err)
	checkPage(t, out, "changes.html", map[string]string{"h1": "Our changelog"})
	checkPage(t, out, "what-changed.html", map[string]string{"title": "Changes · Shop"})
	checkPage(t, out, "index.html", map[string]string{
		".standing a[href*=chang]@href": "what-changed.html", "nav a[href*=chang]@href": "what-changed.html|changes.html",
	})
}

func TestAFaultOpensWithTheUsersFileAndLine(t *testing.T) {
	const footer = "-- site/layouts/_partials/footer.html --\n\n"
	const custom = "-- site/assets/css/custom.css --\n\n"
	const shortcode = "{{< note >}}\n-- site/layouts/_shortcodes/note.html --\n"
	const page = "-- site/content/a.md --\nText\n\n"
	for _, tt := range []struct{ requirement, files, place, cause string }{
		{"PB-SITE-110", custom + "p { background: url(a.png) }", "assets/css/custom.css:2", "assets/a.png"},
		{"PB-SITE-110", "-- site/static/a.css --\n\n@import 'b.css';", "static/a.css:2", "has no b.css"},
		{"PB-SITE-111", footer + "{{ .Nope }}", "layouts/_partials/footer.html:2", "error: at <.Nope>: can't evaluate"},
		{"PB-SITE-111", footer + "{{ nope }}", "layouts/_partials/footer.html:2", `error: function "nope" not defined`},
		{"PB-SITE-111", footer + "{{ partial `tally.html` 3 }}", "layouts/_partials/footer.html:2", "tally.html"},
		{"PB-SITE-111", footer + `<a href="{{ . }}>`, "layouts/_partials/footer.html", "ends in a non-text context"},
		{"PB-SITE-111", page + "{{< note >}}", "content/a.md:3", `shortcode "note" not found`},
		{"PB-SITE-111", page + shortcode + "{{ .Nope }}", "layouts/_shortcodes/note.html:1", "Nope"},
		{"PB-SITE-111", page + "[a]({{< ref `gone.md` >}})", "content/a.md:3", `Ref "gone.md"`},
		{"PB-SITE-111", "-- site/content/a.md --\n---\ntitle: a\nb: [\n---", "content/a.md:3", "']' not found"},
	} {
		t.Run(tt.requirement+": "+tt.place, func(t *testing.T) {
			err := tryBuild(t, fixture.Dir(t, smallProject, tt.files), Options{Out: t.TempDir()})
			message := strings.TrimPrefix(fmt.Sprint(err), ErrBroken.Error()+"\n")
			if !strings.HasPrefix(message, "site/"+tt.place+": error: ") || !strings.Contains(message, tt.cause) {
				t.Errorf("got %v, want %s at site/%s", err, tt.cause, tt.place)
			}
		})
	}
}
