package generator

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"

	"github.com/provedby/provedby/internal/browsertest"
	"github.com/provedby/provedby/internal/fixture"
	"github.com/provedby/provedby/internal/gittest"
)

const mountedPage = "<!DOCTYPE html>\r\n<A href=\"#tab=text\">A route</A>  <a href='../cart/evidence.html#R-1'>R-1</a>"

// withKeys puts keys at the top of the shop's registry, from its first line on.
func withKeys(t *testing.T, dir, keys string) string {
	t.Helper()
	edit(t, dir, "provedby.yaml", "siteTitle:", keys+"\nsiteTitle:")
	return dir
}

func TestAMountIsPublishedAsItIs(t *testing.T) {
	t.Attr("requirement", "PB-SITE-124")
	dir := withKeys(t, shop(t, `
-- docs/site/content/news.md --
[a](demo/#tab=text) [b](../../../app/.out/index.html#tab) [c](top.html#route)
-- extra/top.html --
<a href="#route">
-- extra/cart/extra.txt --
`), "mounts: {/demo/: app/.out, /: extra, files/a b.html: extra/top.html, dist: dist}")
	gittest.Write(t, dir, map[string]string{"app/.out/index.html": mountedPage, "app/.out/js/app.js": "run( )"})
	out := build(t, dir)
	got := contents(t, out)
	for name, want := range map[string]string{
		"demo/index.html": mountedPage, "demo/js/app.js": "run( )", "files/a b.html": got["top.html"], "cart/extra.txt": "",
	} {
		if content, isThere := got[name]; !isThere || content != want {
			t.Errorf("%s is %q (there: %v), want %q", name, content, isThere, want)
		}
	}
	checkPage(t, out, "news.html", map[string]string{
		".prose a@href": "demo/#tab=text|demo/index.html#tab|top.html#route",
	})

	edit(t, dir, "app/.out/index.html", "cart/evidence", "cart/gone")
	const want = "app/.out/index.html:2: error: the link ../cart/gone.html#R-1 on demo/index.html is broken"
	if err := tryBuild(t, dir, Options{Out: out}); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAMountLeavesOutWhatIsPrivate(t *testing.T) {
	t.Attr("requirement", "PB-SITE-125")
	dir := withKeys(t, shopInGit(t, "*.local", "built/"),
		"mounts: {demo: app, made: built, env: .env}\npublishIgnored: [built/]")
	gittest.Write(t, dir, map[string]string{
		".env": private, "app/.env": private, "app/.keys/a": private, "app/keys.local": private,
		"app/index.html": "<p>", "built/index.html": "<p>",
	})
	symlink(t, dir, "app/hidden.txt", ".env")
	symlink(t, dir, "app/ignored.txt", "app/keys.local")
	out := buildLeavingOut(t, mustOpen(t, dir), nil, ".env", "app/hidden.txt", "app/ignored.txt", "app/keys.local")
	if got := contents(t, out); got["demo/index.html"] == "" || got["made/index.html"] == "" {
		t.Error("a mounted page is missing")
	}
}

func TestMountsAndRedirectsInError(t *testing.T) {
	t.Attr("requirement", "PB-SITE-126, PB-SITE-128")
	const at = "provedby.yaml:1: error: "
	for keys, want := range map[string]string{
		"mounts: {cart: app}":                           at + "the mounted file app/index.html would be published as cart/",
		"mounts: {gaps.html: app}":                      "but gaps.html is a page that provedby makes",
		"mounts: {cart: app/index.html}":                "but cart/ is a folder",
		"mounts: {help: app}":                           "two pages or files would be published as help/index.html",
		"mounts: {a: app, a/index.html: provedby.yaml}": "but a/index.html is the mounted file app/index.html",
		"mounts: {a: gone}":                             at + "the mount a cannot be read",
		"mounts: {a: bare}":                             at + "bare has nothing to publish",
		"mounts: {a: }":                                 at + "the mount a names no folder",
		"mounts: {a: .git}":                             at + ".git is git's own",
		"mounts: {a: ../app}":                           at + "../app leads out",
		"mounts: {../a: app}":                           at + "../a is not in the site",
		"redirects: {cart/: gaps.html}":                 at + "this redirect would be published as cart/index.html, but",
		"redirects: {a.html: gone.html}":                at + "the link gone.html on a.html is broken",
		"redirects: {a.html: gaps.html#no}":             "gaps.html has no anchor no",
		"redirects: {a: b/, b: a}":                      at + "this redirect goes round",
		"redirects: {a.pdf: gaps.html}":                 at + "a.pdf is no page",
		"redirects: {a.html#b: gaps.html}":              at + "a host sees nothing",
		"redirects: {a: 'javascript:go()'}":             at + `"javascript:go()" is nowhere`,
		"redirects: {100%: gaps.html}":                  at + `"100%" cannot name a page`,
		"redirects: {a: }":                              at + `"" is nowhere`,
	} {
		dir := withKeys(t, shop(t, "-- app/index.html --\n-- bare/.keep --\n"), keys)
		p, err := Load(dir, LoadOptions{})
		if err == nil {
			_, err = Build(t.Context(), p, Options{Out: t.TempDir()})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", keys, err, want)
		}
	}
}

func TestRedirectsInABrowser(t *testing.T) {
	t.Attr("requirement", "PB-SITE-127")
	out := build(t, withKeys(t, shop(t, "-- docs/site/content/news.md --\n[a](quality/cart.html#R-2)"), `redirects:
  quality/cart.html: cart/evidence.html
  /Old%20Pages/Café (1), A+B&c.htm: "/cart/evidence.html#R-3"
  v1.2/: quality/cart.html
  shelf: cart
  away: https://example.org/a?b=1&c=2`))
	checkPage(t, out, "away/index.html", map[string]string{"a@href": "https://example.org/a?b=1&c=2"})
	server := httptest.NewServer(http.StripPrefix("/pr/7", http.FileServer(http.Dir(out))))
	defer server.Close()
	b := browsertest.New(t)
	follow := func(from, to string) {
		t.Helper()
		b.Open("about:blank")
		b.Eval("location.href = " + strconv.Quote(from))
		b.Await("location.href === " + strconv.Quote(to))
	}
	disk := "file://" + filepath.ToSlash(out) + "/"
	served := server.URL + "/pr/7/"
	follow(served+"quality/cart.html?a=1#R-2", served+"cart/evidence.html?a=1#R-2")
	follow(served+"Old Pages/Café (1), A+B&c.htm#R-1", served+"cart/evidence.html#R-3")
	follow(served+"v1.2#R-1", served+"cart/evidence.html#R-1")
	b.Open(disk + "shelf/index.html")
	b.Await("location.href === " + strconv.Quote(disk+"cart/index.html"))

	browsertest.Call(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	follow(served+"quality/cart.html", served+"cart/evidence.html")
}

func TestThePrototypeBadge(t *testing.T) {
	t.Attr("requirement", "PB-SITE-129")
	dir := shop(t)
	edit(t, dir, "provedby.yaml", "    experimental: true\n", "    experimental: true\n    prototype: true\n")
	out := build(t, dir)
	checkPage(t, out, "index.html", map[string]string{".card h3": "Cart Prototype|Money|Wishes Planned"})
	checkPage(t, out, "cart/evidence.html", map[string]string{"h1": "Cart Prototype"})
}

func TestTheLibraryKeepsItsPath(t *testing.T) {
	t.Attr("requirement", "PB-SITE-130")
	dir := shop(t)
	fixture.Write(t, dir, "-- dist/shop-1.2.0/shop.js.map --\n{}\n-- dist/shop-1.1.0/shop.js --\nold()\n")
	got := contents(t, build(t, dir))
	if got["dist/shop-1.2.0/shop.js"] == "" {
		t.Error("the library is not at its path")
	}
	if got["dist/shop-1.2.0/shop.js.map"] != "" {
		t.Error("the source map is published, and with it the source")
	}
	if got["dist/shop-1.1.0/shop.js"] != "" {
		t.Error("an older library is published, though no demo loads it")
	}
}
