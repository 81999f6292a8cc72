package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/provedby/provedby/internal/fixture"
	"github.com/provedby/provedby/qa"
)

func TestWhatWasStoredStillOpens(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-025")
	versions, _ := filepath.Glob(fixture.Repo("testdata/stored/v*"))
	if len(versions) == 0 {
		t.Fatal("testdata/stored has no version")
	}
	for _, version := range versions {
		t.Run(filepath.Base(version), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(version)); err != nil {
				t.Fatal(err)
			}
			for args, wants := range map[string][]string{
				"status R-1 R-2 R-3 R-4 R-5": {"R-1: verified", "R-2: verified", "[-5-] {+9+}", "reviewer", "R-3: partial",
					"R-4: suspect", "R-5: failing"},
				"verify ../bundle.zip": {"2 of 5"},
			} {
				cmd := exec.CommandContext(t.Context(), "provedby", strings.Fields(args)...)
				cmd.Dir = filepath.Join(dir, "project")
				out, err := cmd.CombinedOutput()
				for _, want := range wants {
					if err != nil || !strings.Contains(string(out), want) {
						t.Errorf("%s: got %v and %s, want %q", args, err, out, want)
					}
				}
			}
			service, err := qa.Open(t.Context(), qa.Options{Dir: filepath.Join(dir, "project"), DB: filepath.Join(dir, "qa.db")})
			if err != nil {
				t.Fatal(err)
			}
			runs, err := service.ListQueue(t.Context(), qa.QueueQuery{})
			if err != nil || len(runs.Items) != 1 || runs.Items[0].Counts.Pass != 1 {
				t.Errorf("the database has %+v, %v, want one run with one pass", runs, err)
			}
			if err := service.Close(); err != nil {
				t.Error(err)
			}
		})
	}
}
