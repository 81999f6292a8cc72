package browsertest

import (
	"os"

	"github.com/chromedp/chromedp"

	"github.com/provedby/provedby/internal/fixture"
)

// seriousFindings runs axe-core, and gives a line for each serious or critical finding.
const seriousFindings = `axe.run({resultTypes: ["violations"], preload: false, iframes: false})
	.then((result) => result.violations
		.filter((v) => v.impact === "serious" || v.impact === "critical")
		.map((v) => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary)
		.join("\n"))`

// Audit fails the test if the open page scrolls sideways, or if axe-core has a
// serious or critical finding in it.
func (b *Browser) Audit() {
	b.t.Helper()
	axe, err := os.ReadFile(fixture.Repo("node_modules/axe-core/axe.min.js"))
	if err != nil {
		b.t.Fatalf("%v; run `make test`, which installs axe-core", err)
	}
	Get(b, chromedp.Evaluate[bool](string(axe)+"\n;true"))
	where := b.Eval(`location.pathname + location.search + " at " + innerWidth + " px"`)
	if findings := b.Eval(seriousFindings); findings != "" {
		b.t.Errorf("%s is not accessible:\n%s", where, findings)
	}
	if b.Eval(`document.documentElement.scrollWidth > document.documentElement.clientWidth`) == "true" {
		b.t.Errorf("%s scrolls sideways", where)
	}
}
