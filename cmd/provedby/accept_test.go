package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/provedby/provedby/internal/gittest"
)

// suspectProject writes a project whose requirements R-0 and up are all suspect.
func suspectProject(t *testing.T, size int) (dir, acceptedFile string) {
	t.Helper()
	var rows, records, entries []string
	for i := range size {
		rows = append(rows, fmt.Sprintf("| R-%d | New. |", i))
		records = append(records, fmt.Sprintf(`{"test": "R-%d", "suite": "unit", "status": "pass"}`, i))
		entries = append(entries, fmt.Sprintf(`{"id": "R-%d", "text": "Old."}`, i))
	}
	dir = t.TempDir()
	gittest.Write(t, dir, map[string]string{
		"provedby.yaml":                   "modules: [{module: app, matrix: app.md}]",
		"matrices/app.md":                 "| ID | Requirement |\n|---|---|\n" + strings.Join(rows, "\n"),
		"docs/evidence/app/evidence.json": `{"records": [` + strings.Join(records, ",") + `]}`,
		"docs/accepted.json":              `{"version": 1, "requirements": [` + strings.Join(entries, ",") + `]}`,
	})
	return dir, filepath.Join(dir, "docs", "accepted.json")
}

func startAccept(t *testing.T, dir, id string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "provedby", "-C", dir, "accept", id, "--by", "Ada")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return cmd
}

func textOfFile(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAcceptKilledAtAnyMoment(t *testing.T) {
	t.Attr("requirement", "PB-GATE-021")
	dir, file := suspectProject(t, 5000)
	before, start := textOfFile(t, file), time.Now()
	if err := startAccept(t, dir, "R-7").Wait(); err != nil {
		t.Fatal(err)
	}
	after, whole := textOfFile(t, file), time.Since(start)
	random := rand.New(rand.NewPCG(5, 6))
	for range 20 {
		gittest.Write(t, dir, map[string]string{"docs/accepted.json": before})
		cmd := startAccept(t, dir, "R-7")
		time.Sleep(time.Duration((0.5 + 0.6*random.Float64()) * float64(whole))) // it writes near its end
		_ = cmd.Process.Kill()                                                   // it may have ended
		_ = cmd.Wait()
		if got := textOfFile(t, file); got != before && got != after {
			t.Fatalf("a kill left %d bytes, of neither the old file nor the new", len(got))
		}
	}
	if err := startAccept(t, dir, "R-7").Wait(); err != nil || textOfFile(t, file) != after || after == before {
		t.Errorf("the next run does not finish the work: %v", err)
	}
}

func TestAcceptManyAtOnce(t *testing.T) {
	t.Attr("requirement", "PB-GATE-021")
	const runs = 6
	dir, file := suspectProject(t, 2000)
	var started []*exec.Cmd
	for i := range runs {
		started = append(started, startAccept(t, dir, fmt.Sprint("R-", i)))
	}
	for _, cmd := range started {
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	}
	if got := strings.Count(textOfFile(t, file), `"by":"Ada"`); got != runs {
		t.Errorf("%d acceptances are kept, want %d", got, runs)
	}
}
