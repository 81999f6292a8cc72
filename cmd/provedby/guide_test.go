package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/provedby/provedby/internal/fixture"
)

// shopPages are the pages that follow the project in testdata/guide, in order.
// Each starts where the one before it ends. Any other page starts in an empty folder.
var shopPages = []string{"adopt.md", "pull-requests.md", "audit.md", "agents.md"}

// TestTheGuide does what the guide tells its reader to do. guide_blocks_test.go
// says how to write an example.
func TestTheGuide(t *testing.T) {
	t.Attr("requirement", "PB-SITE-028")
	pages, err := filepath.Glob(fixture.Repo("content/guide/*.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		name := filepath.Base(page)
		if !slices.Contains(shopPages, name) {
			newWorkspace(t).follow(t, "content/guide/"+name)
		}
	}
	shop := newShop(t)
	for _, name := range shopPages {
		shop.follow(t, "content/guide/"+name)
	}
}

// newShop returns the guide's project, committed and pushed to a remote beside it.
func newShop(t *testing.T) *workspace {
	w := newWorkspace(t)
	if err := os.CopyFS(w.dir, os.DirFS("testdata/guide")); err != nil {
		t.Fatal(err)
	}
	w.script(t, `
		git init --quiet --bare --initial-branch=main ../origin.git
		git init --quiet --initial-branch=main
		git remote add origin ../origin.git
		git add --all
		git commit --quiet --message=Start
		git push --quiet --set-upstream origin main`)
	return w
}
