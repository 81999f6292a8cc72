package site

import "testing"

func TestAPageForTheTop(t *testing.T) {
	t.Attr("requirement", "PB-PUB-026")
	for _, tt := range []struct{ name, page, kept, top string }{
		{
			"the notice goes", "index.html",
			`<p>a<aside data-release=1.0><link href=../latest.css>Old <a href=../../index.html>b</a></aside><main>`,
			`<p>a<main>`,
		},
		{
			"the links to other releases move", "app/evidence.html",
			`<a class=x href="../../index.html">a</a><LINK HREF=../../latest.css><a href=../../../index.html>`,
			`<a class=x href="../v/index.html">a</a><LINK HREF=../v/latest.css><a href=../index.html>`,
		},
		{"a link home stays", "app/evidence.html", `<a href=../index.html>`, ""},
		{"another's aside stays", "index.html", `<aside data-release=2>a</aside><ASIDE>b</ASIDE>`, ""},
		{
			"text and scripts stay", "index.html",
			"\xff\r\n&lt;a href=../index.html&gt;<script>'<a href=../index.html>'</script><!-- a -->\x00<a title='&amp;", "",
		},
	} {
		want := tt.top
		if want == "" {
			want = tt.kept
		}
		got, err := pageForTop(tt.page, []byte(tt.kept), "1.0")
		if string(got) != want || err != nil {
			t.Errorf("%s: got %q, %v, want %q", tt.name, got, err, want)
		}
	}
}
