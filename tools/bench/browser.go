package main

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/provedby/provedby/internal/browsertest"
)

// painted gives the milliseconds from start until the next frame is on the screen.
const painted = `new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))))`

// benchBrowser times the pages of a module of 10,000 rows in Chromium, from disk.
func benchBrowser(b *bench) {
	out := filepath.Join(b.scratch, "browsed")
	run(b.generated(1, 10_000, "--faults"), b.binary, "build", "--out", out)
	ctx, stop := browsertest.Start(context.Background())
	defer stop()
	check(chromedp.Do(ctx, chromedp.EmulateViewport(1440, 900)))
	// measure times from the opening of the page, unless the action sets start.
	measure := func(work, page, action string, target time.Duration) {
		url := "file://" + filepath.ToSlash(out) + "/" + page
		script := "(async () => { let start = 0; " + action + " return " + painted + " })()"
		took := medianOf(b.runs, func() time.Duration {
			check(chromedp.Do(ctx, chromedp.Navigate("about:blank"), chromedp.Navigate(url)))
			ms := must(chromedp.Run(ctx, chromedp.Evaluate[float64](script, chromedp.EvalAwaitPromise)))
			return time.Duration(ms * float64(millisecond))
		})
		timeRow(work+", one module of 10,000 rows", took, target)
	}
	const evidence = "module-aaa/evidence.html"
	measure("Open the evidence page", evidence, "", time.Second)
	measure("Filter it by text", evidence, enter(".filtered input", "outlier tooltip"), 100*millisecond)
	measure("Filter it by verdict", evidence, enter(".filtered select", "failing"), 100*millisecond)
	measure("Open the search", "search.html", "", time.Second)
	measure("Search", "search.html", enter("#pb-search input", "outlier tooltip"), 100*millisecond)
}

// enter is the script that starts the clock and fills in a field.
func enter(field, value string) string {
	return fmt.Sprintf(`const field = document.querySelector(%q); field.focus(); await %s; start = performance.now();
		field.value = %q; field.dispatchEvent(new Event("input", {bubbles: true}));`, field, painted, value)
}
