package generator

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/fixture"
	"github.com/provedby/provedby/internal/gittest"
)

// private is the content of each file that must not be published.
const private = "private-words"

// shopInGit is shop, in a repository with these ignore rules and no commit.
func shopInGit(t *testing.T, rules ...string) string {
	t.Helper()
	gittest.Isolate(t)
	dir := shop(t, "-- .gitignore --\n"+strings.Join(rules, "\n"))
	gittest.Run(t, dir, "init", "--quiet")
	return dir
}

// symlink makes a project's file a link to another of its paths.
func symlink(t *testing.T, dir, name, target string) {
	t.Helper()
	link := filepath.Join(dir, name)
	to, err := filepath.Rel(filepath.Dir(link), filepath.Join(dir, target))
	must(t, errors.Join(err, os.RemoveAll(link), os.MkdirAll(filepath.Dir(link), 0o777), os.Symlink(to, link)))
}

// buildLeavingOut builds a site and its Hugo project, and checks that just these
// files are left out, and that nothing private is in either. It returns the site's folder.
func buildLeavingOut(t *testing.T, p *project.Project, c *change.Change, want ...string) string {
	t.Helper()
	dir := t.TempDir()
	out := filepath.Join(dir, "site")
	result, err := Build(t.Context(), p, Options{Out: out, Emit: filepath.Join(dir, "hugo"), Change: c})
	must(t, err)
	var got []string
	for _, warning := range result.Warnings {
		got = append(got, warning.File)
	}
	if diff := cmp.Diff(got, slices.Sorted(slices.Values(want))); diff != "" {
		t.Errorf("other files are left out:\n%s", diff)
	}
	for name, content := range contents(t, dir) {
		if strings.Contains(content, private) {
			t.Errorf("%s holds what is private", name)
		}
	}
	return out
}

func mustOpen(t *testing.T, dir string) *project.Project {
	t.Helper()
	p, err := Load(dir, LoadOptions{})
	must(t, err)
	return p
}

func TestIgnoredFilesAreLeftOut(t *testing.T) {
	t.Attr("requirement", "PB-SITE-023")
	files := []string{
		"docs/evidence/cart/R-1-report.html", "docs/evidence/cart/R-1-totals.csv", "docs/evidence/cart/R-2-chart.svg",
		"docs/evidence/cart/trace.zip", "docs/guides/cart/flow.png", "docs/sketch.png", "matrices/sketch.png",
		"docs/site/static/dump.sql", "docs/site/content/draft.md", "docs/site/layouts/gaps.html",
		"docs/site/assets/css/custom.css", "site/data/patients.csv", "dist/shop-1.2.0/keys.js",
		"docs/DATA_SOURCES.md", "out/totals.json", "money/local.go",
	}
	dir := shopInGit(t, files...)
	for _, file := range files {
		gittest.Write(t, dir, map[string]string{file: private})
	}
	edit(t, dir, "provedby.yaml", "    data: prices.csv\n", "")
	edit(t, dir, "matrices/cart.md", "plays a tune", "looks like ![a sketch](sketch.png)")
	fixture.Write(t, dir, `
-- docs/guides/cart.md --
## Paying
![a](cart/flow.png) ![b](guide/flow.png) ![c](../sketch.png)
[d](evidence/trace.zip) [e](../dump.sql) [f](../draft.html)
-- docs/site/content/news.md --
[a](draft.md) [b](draft.html) [c](dump.sql) [d](cart/evidence/trace.zip)
`)
	out := buildLeavingOut(t, mustOpen(t, dir), nil, files...)
	checkPage(t, out, "cart/evidence.html", map[string]string{
		"main img@src": "evidence/R-1-cart-view.png|evidence/R-1-cart-view.png", ".file": "", ".chain a": "",
		".chain .verdict": "hash does not match|file is missing",
	})
	checkPage(t, out, "cart/guide.html", map[string]string{".prose p": "a b c d e f", ".prose p *": ""})
	checkPage(t, out, "news.html", map[string]string{".prose p": "a b c d", ".prose p *": ""})
	checkPage(t, out, "cart/index.html", map[string]string{
		"main script@src": "../dist/shop-1.2.0/shop.js|demo.js", "main .aside a": "prices.csv",
	})
}

func TestADemoThatCannotRunIsLeftOut(t *testing.T) {
	t.Attr("requirement", "PB-SITE-023")
	for _, file := range []string{"dist/shop-1.2.0/shop.js", "site/demo/cart.js"} {
		out := buildLeavingOut(t, mustOpen(t, shopInGit(t, file)), nil, file)
		checkPage(t, out, "cart/index.html", map[string]string{"main script@src": "", "#container@id": ""})
	}
}

func TestNamedListedAndTrackedFilesArePublished(t *testing.T) {
	t.Attr("requirement", "PB-SITE-024")
	dir := shopInGit(t, "*.png", "*.csv", "*.json", "*.txt", "cart.md", "dist/")
	const listed = "publishIgnored: [dist/, '**/R-1-*.csv', ./out, docs/guides/*/*]\n"
	edit(t, dir, "provedby.yaml", "modules:", listed+"modules:")
	gittest.Run(t, dir, "add", "--force", "docs/site/static/robots.txt")
	got := contents(t, buildLeavingOut(t, mustOpen(t, dir), nil))
	must(t, os.RemoveAll(filepath.Join(dir, ".git")))
	if diff := cmp.Diff(got, contents(t, build(t, dir))); diff != "" {
		t.Errorf("the site is not what it is outside git:\n%s", diff)
	}
}

func TestGatheredLinks(t *testing.T) {
	t.Attr("requirement", "PB-SITE-025")
	dir := shopInGit(t, "local/", "node_modules/")
	gittest.Write(t, dir, map[string]string{
		".env": private, ".keys/a.png": private, "local/a.png": private, "docs/evidence/cart/.notes": private,
	})
	fixture.Write(t, dir, `
-- docs/guides/cart.md --
## Paying
![a](keys/a.png) ![b](local/a.png) ![c](figures/flow.png) [d](evidence/.notes)
-- node_modules/.pnpm/lib@1/node_modules/lib/lib.js --
lib()
`)
	edit(t, dir, "provedby.yaml", "modules:", "publishIgnored: ['**']\nmodules:")
	edit(t, dir, "provedby.yaml", "data: prices.csv", "demo: {scripts: [node_modules/lib/lib.js]}")
	for name, target := range map[string]string{
		"docs/evidence/cart/R-1-totals.csv": ".env",
		"docs/site/static/config.txt":       ".git/config",
		"docs/site/static/twice.txt":        "docs/evidence/cart/R-1-totals.csv",
		"docs/site/static/folder":           "local",
		"docs/site/static/rules.txt":        "CONTRIBUTING.md",
		"docs/site/content/notes.md":        "local/a.png",
		"docs/guides/keys":                  ".keys",
		"docs/guides/local":                 "local",
		"docs/guides/figures":               "docs/guides/cart",
		"node_modules/lib":                  "node_modules/.pnpm/lib@1/node_modules/lib",
	} {
		symlink(t, dir, name, target)
	}
	out := buildLeavingOut(t, mustOpen(t, dir), nil,
		"docs/evidence/cart/.notes", "docs/evidence/cart/R-1-totals.csv", "docs/guides/keys/a.png",
		"docs/guides/local/a.png", "docs/site/content/notes.md",
		"docs/site/static/config.txt", "docs/site/static/folder", "docs/site/static/twice.txt")
	checkPage(t, out, "cart/guide.html", map[string]string{"main img@alt": "c"})
	for name, want := range map[string]string{"rules.txt": "Name the ID", "files/node_modules/lib/lib.js": "lib()"} {
		if got := read(t, out, name); !strings.HasPrefix(got, want) {
			t.Errorf("%s is %q, want what its harmless link leads to", name, got)
		}
	}
}

func TestNoReaderFollowsALinkToAPrivateFile(t *testing.T) {
	t.Attr("requirement", "PB-SITE-025")
	for target, want := range map[string]string{".env": "which is hidden", "local.txt": "which git ignores"} {
		dir := shopInGit(t, "local.txt")
		for _, name := range []string{
			"provedby.yaml", "matrices/cart.md", "docs/cart-coverage.md", "docs/waivers.md", "docs/guides/cart.md",
			"docs/evidence/cart/evidence.json", "docs/evidence/cart/R-1-cart-view.png", "_api/cart.json",
			"site/data/prices.csv",
		} {
			must(t, os.Rename(filepath.Join(dir, name), filepath.Join(dir, target)))
			symlink(t, dir, name, target)
			p, err := Load(dir, LoadOptions{})
			if err == nil {
				_, err = Build(t.Context(), p, Options{Out: t.TempDir()})
			}
			if err == nil || !strings.Contains(err.Error(), name+": a link leads to "+target+", "+want) {
				t.Errorf("%s: got %v, want a refusal of %s", name, err, target)
			}
			must(t, os.Rename(filepath.Join(dir, target), filepath.Join(dir, name)))
		}
	}
}

func TestChangesShowNoPrivatePicture(t *testing.T) {
	t.Attr("requirement", "PB-SITE-023, PB-SITE-025")
	const folder = "docs/evidence/cart/"
	dir := shopInGit(t, "*-local.png")
	symlink(t, dir, folder+"was-link.png", ".keys")
	gittest.Commit(t, dir, map[string]string{".keys": private, folder + "untracked.png": private})
	gittest.Run(t, dir, "rm", "--quiet", "--cached", folder+"untracked.png", folder+"was-link.png")
	must(t, os.Remove(filepath.Join(dir, folder, "was-link.png")))
	gittest.Write(t, dir, map[string]string{
		".git/info/exclude": "untracked.png", folder + "untracked.png": private + "!",
		folder + "new-local.png": private, folder + "new.png": "a picture",
	})
	symlink(t, dir, folder+"link.png", ".keys")
	base, p, err := change.Open(t.Context(), dir, "HEAD", LoadOptions{})
	must(t, err)
	defer func() { must(t, base.Close()) }()
	c, err := change.Compare(t.Context(), base, p)
	must(t, err)
	out := buildLeavingOut(t, p, c, folder+"link.png", folder+"new-local.png", folder+"untracked.png")
	checkPage(t, out, "changes.html", map[string]string{
		"#pb-screenshots": "Screenshots (1)", "h3 + .aside": "Cart · new.png",
	})
}
