package generator

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/suggest"
	"github.com/provedby/provedby/internal/fixture"
)

// gapsOf builds the site of a project with some rows, two tests on tax, and more tests on other things.
func gapsOf(t *testing.T, rows string, moreTests int) (out string) {
	t.Helper()
	var more strings.Builder
	for i := range moreTests {
		fmt.Fprintf(&more, `<testcase name="test_other[%d]"/>`, i)
	}
	return buildMonitor(t, fixture.Dir(t, "-- provedby.yaml --\nmodules: [{module: app, matrix: app.md}]\n"+
		"-- app.md --\n| ID | Requirement | Evidence Type |\n|---|---|---|\n"+rows+"-- junit.xml --\n<testsuite>"+
		`<testcase name="totals &lt;b&gt;include&lt;/b&gt; tax"/><testcase name="R-3 rounds tax"/>`+
		more.String()+"</testsuite>\n"))
}

func TestGapsShowLikelyTests(t *testing.T) {
	t.Attr("requirement", "PB-ADOPT-010")
	const rows = "| R-1 | Totals include tax. | |\n| R-2 | Shipping is free. | |\n| R-3 | Tax is rounded. | browser |\n"
	out := gapsOf(t, rows, 0)
	page := read(t, filepath.Join(out, "gaps.html"))
	for text, want := range map[string]int{
		"Likely tests, unconfirmed": 1, "Name its ID": 1,
		"proves nothing until you link it": 1, "for the first": 0, "too large": 0,
	} {
		if got := strings.Count(page, text); got != want {
			t.Errorf("Gaps says %q %d times, want %d", text, got, want)
		}
	}
	checkPage(t, out, "gaps.html", map[string]string{
		".gaps th b": "partial|untested|untested",
		".likely li": "totals <b>include</b> taxunit · words: totals, include, tax",
	})

	var many strings.Builder
	for i := range 501 {
		fmt.Fprintf(&many, "| R-%d | Totals include tax. | |\n", 10+i)
	}
	page = read(t, filepath.Join(gapsOf(t, "| R-3 | Rounds. | |\n"+many.String(), 0), "gaps.html"))
	if got := strings.Count(page, "unconfirmed:"); got != 500 || !strings.Contains(page, "for the first 500") {
		t.Errorf("%d of 501 gaps have likely tests, want 500 and a note", got)
	}

	page = read(t, filepath.Join(gapsOf(t, rows, suggest.MaxHinted), "gaps.html"))
	if strings.Contains(page, "unconfirmed") || !strings.Contains(page, "too large") {
		t.Error("a large project has likely tests, or does not say why it has none")
	}
}
