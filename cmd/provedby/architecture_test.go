package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/provedby/provedby/internal/fixture"
)

func TestTheArchitecturePageIsTheFolderTree(t *testing.T) {
	page, err := os.ReadFile(fixture.Repo("content/architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, listed := range regexp.MustCompile("(?m)^\\| `([a-z/]+)/`").FindAllSubmatch(page, -1) {
		if _, err := os.Stat(fixture.Repo(string(listed[1]))); err != nil {
			t.Errorf("the page lists a folder that is not there: %v", err)
		}
	}
	for _, parent := range []string{"generator", "generator/read", "qa"} {
		entries, err := os.ReadDir(fixture.Repo(parent))
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range entries {
			folder := filepath.ToSlash(filepath.Join(parent, entry.Name()))
			if entry.IsDir() && entry.Name() != "testdata" && !strings.Contains(string(page), "`"+folder+"/`") {
				t.Errorf("the page does not list %s", folder)
			}
		}
	}
}
