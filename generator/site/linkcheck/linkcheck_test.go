package linkcheck

import (
	"strings"
	"testing"
)

func TestLinksResolveAsOnAStaticHost(t *testing.T) {
	t.Attr("requirement", "PB-SITE-008")
	parse := func(html string) *Page {
		page, err := Parse(strings.NewReader(html))
		if err != nil {
			t.Fatal(err)
		}
		return page
	}
	for html, want := range map[string]string{
		`<a href="../index.html#R-1">`:                   "",
		`<a href="../?q=1#na%C3%AFve"><a href="..">`:     "",
		`<a href="#top"><a href="#"><a href="">`:         "",
		`<a href="#old"></a><a name="old"></a>`:          "",
		`<img src=" a%20b.png "><a href="a b.png#page">`: "",
		`<a href="https://example.org/x"><img src="data:,"><a href="mailto:a@example.org"><a href="//example.org">`: "",
		`<pre>&lt;a href="gone.html"></pre><!-- <a href="gone.html"> --><script>"<a href=gone.html>"</script>`:      "",
		`<a href="../index.html#R-2">`:                     "has no anchor R-2",
		`<a href="#R-1">`:                                  "has no anchor R-1",
		`<a href="A%20b.png">`:                             "has no app/A b.png",
		`<a href="../index">`:                              "has no index",
		`<a href="./">`:                                    "has no app",
		`<a href="a%20b.png/">`:                            "has no app/a b.png",
		`<a href="/index.html">`:                           "host's root",
		`<a href="../../index.html">`:                      "out of the site",
		`<img srcset="a%20b.png 1x,data:,x 2x, c.png 3x">`: "has no app/c.png",
		`<base href="https://example.org/">`:               "<base> element",
		`<video poster="p.png">`:                           "has no app/p.png",
		`<link rel=stylesheet HREF=s.css>`:                 "has no app/s.css",
		`<noscript><img src=n.png></noscript>`:             "has no app/n.png",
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
	page, err := Parse(strings.NewReader(`<a href="#tab"><a href="../demo/#tab"><a href="../demo/gone.html#tab">`))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, b := range Check(map[string]*Page{"demo/index.html": page, "demos/index.html": page}, "demo/index.html") {
		got = append(got, b.Page+" "+b.Link)
	}
	want := "demo/index.html ../demo/gone.html#tab, demos/index.html #tab, demos/index.html ../demo/gone.html#tab"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
