package generator

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gohugoio/hugo/config"
	"github.com/gohugoio/hugo/config/allconfig"
	"github.com/gohugoio/hugo/deps"
	"github.com/gohugoio/hugo/hugofs"
	"github.com/gohugoio/hugo/hugolib"
	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/fixture"
	"github.com/provedby/provedby/internal/gittest"
)

func TestABrokenSiteLeavesTheLastGoodOne(t *testing.T) {
	t.Attr("requirement", "PB-SITE-007, PB-SITE-006")
	out := build(t, shop(t))
	good := contents(t, out)
	for _, tt := range [][4]string{
		{
			"docs/guides/cart.md", "#R-1", "#R-9",
			"docs/guides/cart.md:9: error: the link evidence.html#R-9 on cart/guide.html is broken",
		},
		{
			"docs/guides/cart.md", "flow.png", "Flow.png",
			"docs/guides/cart.md:3: error: the link cart/Flow.png on cart/guide.html",
		},
		{
			"docs/cart-coverage.md", "CONTRIBUTING", "GONE",
			"docs/cart-coverage.md:3: error: the link ../GONE.md on cart/evidence.html",
		},
		{
			"docs/site/content/help/returns.md", "_index.md", "faq.md",
			"returns.md:4: error: the link faq.md on help/returns.html",
		},
		{
			"docs/evidence/cart/evidence.json", "R-2-chart", "R-2-gone",
			"evidence.json:8: error: docs/evidence/cart/R-2-gone.svg is missing, and the page cart/evidence.html",
		},
		{"provedby.yaml", "R-1-cart-view", "gone", "provedby.yaml:6: error: docs/evidence/cart/gone.png is missing"},
		{"provedby.yaml", "prices.csv", "gone.csv", "site/data/gone.csv is missing"},
		{"provedby.yaml", ", api: {go: money}", "", "money has no API model; write _api/money.json"},
		{"_api/cart.json", "What it holds.", " ", "_api/cart.json: error: the parameter items of cart has no description"},
		{"_api/cart.json", `"missing": []`, `"missing": ["clear"]`, "clear has no description"},
		{"money/money.go", "// Round rounds to whole units.", "", "money/money.go:8: error: Cents.Round has no description"},
	} {
		dir := shop(t)
		edit(t, dir, tt[0], tt[1], tt[2])
		if err := tryBuild(t, dir, Options{Out: out}); !errors.Is(err, ErrBroken) || !strings.Contains(err.Error(), tt[3]) {
			t.Errorf("got %v, want %s", err, tt[3])
		}
	}
	if diff := cmp.Diff(contents(t, filepath.Dir(out)), prefixed("site/", good)); diff != "" {
		t.Errorf("the site changed, or something is left beside it:\n%s", diff)
	}
}

func prefixed(prefix string, files map[string]string) map[string]string {
	moved := map[string]string{}
	for name, content := range files {
		moved[prefix+name] = content
	}
	return moved
}

func TestOwnFilesInError(t *testing.T) {
	t.Attr("requirement", "PB-SITE-012")
	const template = "-- docs/site/layouts/gaps.html --\n"
	const clash = "two pages or files would be published as "
	for file, want := range map[string]string{
		template + "\n{{ nope }}":                                  "docs/site/layouts/gaps.html:2: error",
		template + "{{ getenv `HOME` }}":                           "access denied",
		template + "{{ errorf `no %s` (readFile `/etc/passwd`) }}": "error: no",
		"-- docs/site/static/gaps.html --":                         clash + "gaps.html",
		"-- docs/site/content/cart/evidence.md --":                 clash + "cart/evidence.html",
	} {
		err := tryBuild(t, shop(t, file), Options{Out: t.TempDir()})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "root:") {
			t.Errorf("%s: got %v, want %s", file, err, want)
		}
	}
}

func TestTheSameBytesTwice(t *testing.T) {
	t.Attr("requirement", "PB-SITE-009")
	gittest.Isolate(t)
	dir := shop(t)
	gittest.Run(t, dir, "init", "-q")
	gittest.Commit(t, dir, nil)
	// The first site is untracked, and must not make the tree look changed.
	first := filepath.Join(dir, "docs", "site", "static", "out")
	must(t, tryBuild(t, dir, Options{Out: first}))
	if diff := cmp.Diff(contents(t, build(t, dir)), contents(t, first)); diff != "" {
		t.Error(diff)
	}
	checkPage(t, first, "index.html", map[string]string{
		"footer p:first-child": "Results from stored evidence. Built from a clean checkout.",
	})
}

func TestNothingOutsideIsPublished(t *testing.T) {
	t.Attr("requirement", "PB-SITE-012")
	outside := fixture.Dir(t, "-- secret --\nhunter2")
	for _, name := range []string{
		"docs/evidence/cart/R-1-cart-view.png", "docs/site/static/a.txt", "docs/site/content/a.md",
		"site/data/prices.csv", "docs/guides/cart.md",
	} {
		dir, out := shop(t), t.TempDir()
		link := filepath.Join(dir, name)
		target, err := filepath.Rel(filepath.Dir(link), filepath.Join(outside, "secret"))
		must(t, errors.Join(err, os.RemoveAll(link), os.Symlink(target, link)))
		err = tryBuild(t, dir, Options{Out: out})
		if !errors.Is(err, ErrBroken) || !strings.Contains(err.Error(), name) || len(contents(t, out)) > 0 {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOnlyAnEarlierSiteIsReplaced(t *testing.T) {
	t.Attr("requirement", "PB-SITE-012")
	dir := shop(t)
	kept := build(t, dir)
	fixture.Write(t, kept, "-- cart/notes.txt --\nmine")
	before := contents(t, dir)
	for _, out := range []string{dir, filepath.Join(dir, "matrices"), filepath.Join(dir, "package.json"), kept} {
		err := tryBuild(t, dir, Options{Out: out})
		if err == nil || !strings.Contains(err.Error(), "name a new or empty folder") {
			t.Errorf("%s: got %v", out, err)
		}
	}
	if diff := cmp.Diff(contents(t, dir), before); diff != "" || read(t, kept, "cart/notes.txt") != "mine\n" {
		t.Errorf("files were lost:\n%s", diff)
	}
}

func TestHugoBuildsTheEmittedProject(t *testing.T) {
	t.Attr("requirement", "PB-SITE-014")
	out, emitted := t.TempDir(), t.TempDir()
	must(t, tryBuild(t, shop(t), Options{Out: out, Emit: emitted}))

	flags := config.New()
	flags.Set("workingDir", emitted)
	flags.Set("cacheDir", t.TempDir())
	configs, err := allconfig.LoadConfig(allconfig.ConfigSourceDescriptor{Flags: flags, Fs: hugofs.Os})
	must(t, err)
	files := hugofs.NewFrom(hugofs.Os, configs.LoadingInfo.BaseConfig)
	sites, err := hugolib.NewHugoSites(deps.DepsCfg{Configs: configs, Fs: files})
	must(t, err)
	must(t, errors.Join(sites.Build(hugolib.BuildCfg{}), sites.Close()))
	// Hugo's command, not its library, copies the static files.
	must(t, os.CopyFS(filepath.Join(emitted, "public"), os.DirFS(filepath.Join(emitted, "static"))))

	want := contents(t, out)
	delete(want, project.OutputMarker)
	if diff := cmp.Diff(contents(t, filepath.Join(emitted, "public")), want); diff != "" {
		t.Error(diff)
	}
}

func TestADraftEqualsABuild(t *testing.T) {
	t.Attr("requirement", "PB-SITE-017")
	dir, out := shop(t), t.TempDir()
	draft := NewDraft(out)
	for i, change := range []func(){
		func() {},
		func() { edit(t, dir, "matrices/cart.md", "30 days", "7 days") },
		func() { writePicture(t, dir, "docs/guides/cart/flow.png", 99) },
		func() { edit(t, dir, "docs/evidence/cart/evidence.json", `, "screenshots": ["R-2-chart.svg"]`, "") },
		func() { edit(t, dir, "docs/site/content/help/_index.md", "Help", "Aid") },
	} {
		change()
		p, err := Load(dir, LoadOptions{})
		must(t, err)
		_, err = draft.Build(t.Context(), p)
		must(t, err)
		want := contents(t, build(t, dir))
		delete(want, project.OutputMarker)
		if diff := cmp.Diff(contents(t, out), want); diff != "" {
			t.Fatal(fmt.Sprint("after change ", i, ":\n", diff))
		}
	}
}

func TestSharedProjectsBuild(t *testing.T) {
	checkPage(t, build(t, fixture.Shared(t, "projects/safety.viz")), "index.html", map[string]string{
		".summary .legend li": "307 verified|1 partial|167 untested|1 retired, not counted",
	})
	checkPage(t, build(t, fixture.Shared(t, "projects/open.csr")), "t-ae-common/evidence.html", map[string]string{
		".chain .verdict": "hash matches",
	})
}
