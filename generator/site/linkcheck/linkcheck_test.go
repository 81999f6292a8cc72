package linkcheck

import (
	"strings"
	"testing"
)

func TestLinksResolveAsOnAStaticHost(t *testing.T) {
	t.Attr("requirement", "PB-SITE-008")
	parse := func(html string) *Page { return Parse([]byte(html)) }
	for html, want := range map[string]string{
		`<a href="../index.html#R-1">`:                   "",
		`<a href="../?q=1#na%C3%AFve"><a href="..">`:     "",
		`<a href="#top"><a href="#"><a href="">`:         "",
		`<a href="#old"></a><a name="old"></a>`:          "",
		`<img src=" a%20b.png "><a href="a b.png#page">`: "",
		`<a href="https://example.org/x"><img src="data:,"><a href="mailto:a@example.org"><a href="//example.org">`: "",
		`<pre>&lt;a href="gone.html"></pre><!-- <a href="gone.html"> --><script>"<a href=gone.html>"</script>`:      "",
		`<a href="../index.html#R-2">`:                                             "has no anchor R-2",
		`<a href="#R-1">`:                                                          "has no anchor R-1",
		`<a href="A%20b.png">`:                                                     "has no app/A b.png",
		`<a href="../index">`:                                                      "has no index",
		`<a href="./">`:                                                            "has no app",
		`<a href="a%20b.png/">`:                                                    "has no app/a b.png",
		`<a href="/index.html">`:                                                   "host's root",
		`<a href="../../index.html">`:                                              "out of the site",
		`<img srcset="a%20b.png 1x,data:,x 2x, c.png 3x">`:                         "has no app/c.png",
		`<base href="https://example.org/">`:                                       "<base> element",
		`<video poster="p.png">`:                                                   "has no app/p.png",
		`<link rel=stylesheet HREF=s.css>`:                                         "has no app/s.css",
		`<noscript><img src=n.png></noscript>`:                                     "has no app/n.png",
		`<svg><title/><use xlink:href="i.svg#a"/></svg>`:                           "has no app/i.svg",
		`<object data=o.pdf></object><p data=x name=y>`:                            "has no app/o.pdf",
		`<SVG>5"</SVG><a href=x><svg><a id="i"/></svg><a href="#i">`:               "has no app/x;",
		`<p name=y><a href="#y">`:                                                  "has no anchor y",
		`<a href="../index.html#R&#45;1" href=gone.html>`:                          "",
		`<textarea><a href=gone.html></textarea><title><a href=gone.html></title>`: "",
		`<p style="background: url(&quot;b.png&quot;)">`:                           "has no app/b.png",
		`<style></style>url(x.png)<style>p { background: url(b.png) }</style>`:     "has no app/b.png",
	} {
		broken := Check(map[string]*Page{
			"index.html": parse(`<p id="R-1"><p id="naïve">`), "app/a b.png": nil, "app/page.html": parse(html),
		})
		hasFault := len(broken) == 1 && strings.Contains(broken[0].Fault, want)
		if (want == "" && len(broken) > 0) || (want != "" && !hasFault) {
			t.Errorf("%s: got %v, want %q", html, broken, want)
		}
	}
}

func TestAnchorsOfAnUnanchoredPageAreNotChecked(t *testing.T) {
	t.Attr("requirement", "PB-SITE-008")
	page := Parse([]byte(`<a href="#tab"><a href="../demo/#tab"><a href="../demo/gone.html#tab">`))
	var got []string
	for _, b := range Check(map[string]*Page{"demo/index.html": page, "demos/index.html": page}, "demo/index.html") {
		got = append(got, b.Page+" "+b.Link)
	}
	want := "demo/index.html ../demo/gone.html#tab, demos/index.html #tab, demos/index.html ../demo/gone.html#tab"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheLinksOfAStyleSheet(t *testing.T) {
	t.Attr("requirement", "PB-SITE-110")
	for sheet, want := range map[string]string{
		`a { background: url(../a%20b.png), URL( "../a b.png?v=1#x" ), url(../a\ b.png), url('../a\20 b.png') }`: "",
		`a { fill: url(#shade); mask: url(); background: url(data:,x), url(//example.org/x) }`:                   "",
		`/* url(gone.png) */ a::after { content: "url(gone.png)" } @charset "gone"; @import "s.css#x";`:          "",
		`a { background: url(a%20b.png) }`:                   "has no css/a b.png",
		`@font-face { src: url("f.woff2") format("woff2") }`: "has no css/f.woff2",
		`@import /* the rest */ 'more.css';`:                 "has no css/more.css",
		`a { background: url(/a%20b.png) }`:                  "host's root",
	} {
		broken := Check(map[string]*Page{"a b.png": nil, "css/s.css": ParseStyleSheet([]byte(sheet))})
		hasFault := len(broken) == 1 && strings.Contains(broken[0].Fault, want)
		if (want == "" && len(broken) > 0) || (want != "" && !hasFault) {
			t.Errorf("%s: got %v, want %q", sheet, broken, want)
		}
	}
}
