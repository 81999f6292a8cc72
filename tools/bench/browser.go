package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/provedby/provedby/internal/atomicfile"
	"github.com/provedby/provedby/internal/browsertest"
)

var (
	_ = area("browser", benchBrowser)
	_ = area("preview", benchPreview)
)

// painted gives the milliseconds from start until the next frame is on the screen.
const painted = `new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))))`

// benchBrowser times the pages of a module of 10,000 rows in Chromium, from disk.
func benchBrowser(b *bench) error {
	dir, err := b.generated(1, 10_000, "--faults")
	if err != nil {
		return err
	}
	out := filepath.Join(b.scratch, "browsed")
	if err := run(dir, b.binary, "build", "--out", out); err != nil {
		return err
	}
	ctx, stop := browsertest.Start(context.Background())
	defer stop()
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(1440, 900)); err != nil {
		return err
	}
	enter := func(field, value string) string {
		return fmt.Sprintf(`const field = document.querySelector(%q); field.focus(); await %s; start = performance.now();
			field.value = %q; field.dispatchEvent(new Event("input", {bubbles: true}));`, field, painted, value)
	}
	for _, step := range []struct {
		work, page, action string
		target             time.Duration
	}{
		{"Open the evidence page", "module-aaa/evidence.html", "", time.Second},
		{"Filter it by text", "module-aaa/evidence.html", enter(".filtered input", "outlier tooltip"), 100 * time.Millisecond},
		{"Filter it by verdict", "module-aaa/evidence.html", enter(".filtered select", "failing"), 100 * time.Millisecond},
		{"Open the search", "search.html", "", time.Second},
		{"Search", "search.html", enter("#pb-search input", "outlier tooltip"), 100 * time.Millisecond},
	} {
		var times []time.Duration
		for range b.runs {
			if err := chromedp.Do(ctx, chromedp.Navigate("about:blank"), chromedp.Navigate("file://"+filepath.ToSlash(out)+"/"+step.page)); err != nil {
				return err
			}
			ms, err := chromedp.Run(ctx, chromedp.Evaluate[float64]("(async () => { let start = 0; "+step.action+" return "+painted+" })()", chromedp.EvalAwaitPromise))
			if err != nil {
				return err
			}
			times = append(times, time.Duration(ms*float64(time.Millisecond)))
		}
		row(step.work+", one module of 10,000 rows", figure{time: percentile(times, 50)}, figure{time: step.target})
	}
	return nil
}

// benchPreview times the way from saving a matrix to the event that reloads the pages.
func benchPreview(b *bench) error {
	for _, shape := range [][2]int{{10, 50}, {100, 100}, {1, 10_000}} {
		source, err := b.generated(shape[0], shape[1])
		if err != nil {
			return err
		}
		dir, err := b.copyOf(source)
		if err != nil {
			return err
		}
		took, err := b.saveToReload(dir)
		if err != nil {
			return err
		}
		row(fmt.Sprintf("`preview`, from a save to the reload, %d × %d requirements", shape[0], shape[1]), figure{time: took}, figure{time: 300 * time.Millisecond})
	}
	return nil
}

func (b *bench) saveToReload(dir string) (_ time.Duration, err error) {
	cmd := exec.Command(b.binary, "-C", dir, "preview", "--listen", "127.0.0.1:0")
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, cmd.Process.Signal(os.Interrupt), cmd.Wait()) }()
	line, _ := bufio.NewReader(stdout).ReadString('\n') // with no line, the request fails
	response, err := http.Get(regexp.MustCompile(`http://\S+`).FindString(line) + ".provedby/builds")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	events := bufio.NewScanner(response.Body)
	built := func() error {
		if !events.Scan() || !strings.Contains(events.Text(), `"fault":""`) || !events.Scan() {
			return errors.Join(fmt.Errorf("the preview answered %q", events.Text()), events.Err())
		}
		return nil
	}
	matrix := filepath.Join(dir, "matrices", "module-aaa.md")
	text, err := os.ReadFile(matrix)
	if err := errors.Join(err, built()); err != nil {
		return 0, err
	}
	var times []time.Duration
	for range b.runs {
		time.Sleep(500 * time.Millisecond) // as a person would
		text = bytes.Replace(text, []byte("shall show"), []byte("shall display"), 1)
		// Written aside, since a busy disk would let the preview build from half a file.
		if err := atomicfile.Write(matrix, text); err != nil {
			return 0, err
		}
		start := time.Now()
		if err := built(); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
	}
	return percentile(times, 50), nil
}
