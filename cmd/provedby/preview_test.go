package main

import (
	"bufio"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/provedby/provedby/internal/browsertest"
	"github.com/provedby/provedby/internal/fixture"
)

// previewAt starts a preview whose stderr is preview.log in the project. It returns
// the address that it listens on, and what stops it.
func previewAt(t *testing.T, dir, listen string) (address string, stop func()) {
	t.Helper()
	log, err := os.Create(filepath.Join(dir, "preview.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = log.Close() }() // the preview has its own
	cmd := exec.Command("provedby", "-C", dir, "preview", "--listen", listen)
	cmd.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
	cmd.Stderr = log
	stdout, err := cmd.StdoutPipe()
	if err := cmp.Or(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	stop = func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
	}
	t.Cleanup(stop)
	line, _ := bufio.NewReader(stdout).ReadString('\n') // then there is no address
	return regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(line), stop
}

func TestAnOpenPageOutlivesThePreview(t *testing.T) {
	t.Attr("requirement", "PB-SITE-101")
	dir := fixture.Dir(t, oneModule, matrixSaying("First"))
	address, stop := previewAt(t, dir, "127.0.0.1:0")
	b := browsertest.New(t)
	b.Open("http://" + address + "/app/evidence.html")
	stop()
	b.Await(`document.getElementById("pb-stopped")`)
	fixture.Write(t, dir, matrixSaying("Second"))
	previewAt(t, dir, address)
	b.Await(`document.getElementById("R-1").textContent.includes("Second") && !document.getElementById("pb-stopped")`)
}

func TestAPreviewWithAWarning(t *testing.T) {
	const warning = "matrices/app.md:3: warning: R-1 has no text"
	dir := fixture.Dir(t, oneModule, matrixSaying(""))
	address, _ := previewAt(t, dir, "127.0.0.1:0")
	t.Run("PB-SITE-102: it is logged once, and the builds end", func(t *testing.T) {
		// Each build gives the page another name for it.
		page := ""
		for round := 0; page != fetch("http://"+address); round++ {
			if round == 20 {
				t.Fatal("the preview never rests")
			}
			page = fetch("http://" + address)
			time.Sleep(500 * time.Millisecond)
		}
		log, err := os.ReadFile(filepath.Join(dir, "preview.log"))
		if err != nil || strings.Count(string(log), warning) != 1 {
			t.Errorf("got %q and %v, want the warning once", log, err)
		}
	})
	t.Run("PB-SITE-103: the page shows it until it is mended", func(t *testing.T) {
		b := browsertest.New(t)
		b.Open("http://" + address + "/app/evidence.html")
		b.Await(`document.getElementById("pb-build-warnings").textContent.includes("` + warning + `")`)
		fixture.Write(t, dir, matrixSaying("Mended"))
		b.Await(`document.getElementById("R-1").textContent.includes("Mended")`)
		b.Await(`!document.getElementById("pb-build-warnings")`)
	})
}
