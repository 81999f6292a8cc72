package main

import (
	"bufio"
	"math/rand/v2"
	"net/http"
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

const oneModule = "-- provedby.yaml --\nmodules: [{module: app, matrix: app.md}]\n"

func matrixSaying(text string) string {
	return "-- matrices/app.md --\n| ID | Requirement |\n|---|---|\n| R-1 | " + text + " |\n"
}

func TestPreviewReloads(t *testing.T) {
	t.Attr("requirement", "PB-SITE-017")
	dir := fixture.Dir(t, oneModule, matrixSaying("First"))
	cmd := exec.Command("provedby", "-C", dir, "preview", "--listen", "127.0.0.1:0")
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := cmd.Process.Signal(os.Interrupt); err != nil || cmd.Wait() != nil {
			t.Errorf("the preview did not end cleanly: %v, %v", err, cmd.ProcessState)
		}
	}()
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	url := regexp.MustCompile(`http://\S+`).FindString(line)

	b := browsertest.New(t)
	b.Open(url + "app/evidence.html")
	b.Await(`document.getElementById("R-1").textContent.includes("First")`)
	fixture.Write(t, dir, matrixSaying("a | b | c"))
	b.Await(`document.getElementById("pb-fault").textContent.includes("matrices/app.md:3: error")`)
	fixture.Write(t, dir, matrixSaying("Second"))
	b.Await(`document.getElementById("R-1").textContent.includes("Second") && !document.getElementById("pb-fault")`)

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host = "other.example"
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusForbidden {
		t.Errorf("under a foreign name: got %v, %v, want 403", response, err)
	}
}

func TestKilledBuildsLeaveAWholeSite(t *testing.T) {
	t.Attr("requirement", "PB-SITE-020")
	dir := fixture.Dir(t, oneModule, matrixSaying("Text 0"))
	start := time.Now()
	if out, err := exec.Command("provedby", "-C", dir, "build").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	whole, random := time.Since(start), rand.New(rand.NewPCG(1, 2))
	for round := range 12 {
		fixture.Write(t, dir, matrixSaying("Text "+strings.Repeat("1", round+1)))
		victim, other := exec.Command("provedby", "-C", dir, "build"), exec.Command("provedby", "-C", dir, "build")
		if err := victim.Start(); err != nil {
			t.Fatal(err)
		}
		killer := time.AfterFunc(time.Duration(random.Int64N(int64(whole)*3/2)), func() { _ = victim.Process.Kill() })
		if round%2 == 1 {
			if out, err := other.CombinedOutput(); err != nil {
				t.Fatalf("a build beside another: %v: %s", err, out)
			}
		}
		_ = victim.Wait() // killed or not
		killer.Stop()

		marker, err := os.ReadFile(filepath.Join(dir, "_site", ".provedby-site"))
		if err != nil {
			t.Fatal(err)
		}
		texts := map[string]bool{}
		listing, _, _ := strings.Cut(string(marker), "\n\n")
		for name := range strings.FieldsSeq(listing) {
			content, err := os.ReadFile(filepath.Join(dir, "_site", name))
			if err != nil || len(content) == 0 {
				t.Fatalf("round %d: %s is not whole: %v", round, name, err)
			}
			if text := regexp.MustCompile(`Text [01]+`).Find(content); text != nil {
				texts[string(text)] = true
			}
		}
		if len(texts) != 1 {
			t.Fatalf("round %d: the site mixes the builds %v", round, texts)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "._site*")); len(left) > 1 {
		t.Errorf("killed builds pile up: %v", left)
	}
}
