// Package browsertest drives real Chromium for the tests. With no browser, a
// test fails and says how to get one. Only `go test -short` skips it.
package browsertest

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"github.com/provedby/provedby/internal/chrome"
)

// Find returns the browser: $CHROME, or the first that is installed, or "".
func Find() string {
	browser, _ := chrome.Find() // the caller says how to get one
	return string(browser)
}

// Start starts a browser with one tab, for use with chromedp.Run.
func Start(ctx context.Context) (context.Context, context.CancelFunc) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(cmp.Or(Find(), "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// Only the test's own servers can be reached.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium refuses root otherwise
	}
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, stopTab := chromedp.NewContext(ctx)
	return ctx, func() {
		stopTab()
		stopBrowser()
	}
}

// Browser is a tab. Its methods fail the test where the browser does.
type Browser struct {
	t   testing.TB
	ctx context.Context

	mu     sync.Mutex
	faults []string
}

// New opens a tab of 1440 by 900 px, until the test ends.
func New(t testing.TB) *Browser {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the tests in a browser")
	}
	if Find() == "" {
		t.Fatal("no Chrome or Chromium was found; run `make test`, which installs one, or set CHROME")
	}
	ctx, stop := Start(context.Background())
	t.Cleanup(stop)
	b := &Browser{t: t, ctx: ctx}
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start the browser: %v", err)
	}
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err == nil && (message.Type == chromedp.ConsoleError || message.Exception != nil) {
				b.mu.Lock()
				b.faults = append(b.faults, message.String())
				b.mu.Unlock()
			}
		}
	}()
	b.Resize(1440, 900)
	return b
}

// Faults returns the console errors, exceptions and failed loads so far.
func (b *Browser) Faults() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.faults)
}

// Get runs an action and returns its result. It gives up after a minute.
func Get[T any](b *Browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("browser: %v", err)
	}
	return result
}

// Call sends a command of the DevTools protocol.
func Call[P, R any](b *Browser, command cdp.Command[P, R], params P) {
	b.t.Helper()
	if _, err := chromedp.Call(b.ctx, command, params); err != nil {
		b.t.Fatalf("browser: %v", err)
	}
}

// Resize sets the size of the window.
func (b *Browser) Resize(width, height int64) {
	b.t.Helper()
	Get(b, chromedp.EmulateViewport(width, height))
}

// Open loads a page.
func (b *Browser) Open(url string) {
	b.t.Helper()
	Get(b, chromedp.Navigate(url))
}

// Click clicks the first element that a CSS selector finds.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	Get(b, chromedp.Click(chromedp.CSS(selector)))
}

// Type types into the first element that a CSS selector finds.
func (b *Browser) Type(selector, text string) {
	b.t.Helper()
	Get(b, chromedp.SendKeys(chromedp.CSS(selector), text))
}

// Eval evaluates JavaScript, waits for it if it is a promise, and returns it as a string.
func (b *Browser) Eval(expression string) string {
	b.t.Helper()
	script := "Promise.resolve(" + expression + ").then(String)"
	return Get(b, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
}

// Await waits until a JavaScript expression is true, across page loads too.
func (b *Browser) Await(expression string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	for ctx.Err() == nil {
		holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		if err == nil && holds {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	b.t.Fatalf("browser: %s never held", expression)
}
