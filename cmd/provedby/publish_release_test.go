package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/provedby/provedby/internal/browsertest"
	"github.com/provedby/provedby/internal/git/gitfs"
	"github.com/provedby/provedby/internal/githubtest"
	"github.com/provedby/provedby/internal/gittest"
)

// serve serves the branch as Pages does, and returns its address.
func (h *hosted) serve() string {
	branch, err := gitfs.Open(h.Context(), h.remote, "gh-pages")
	if err != nil {
		h.Fatal(err)
	}
	server := httptest.NewServer(http.StripPrefix("/widget/", http.FileServerFS(branch)))
	h.Cleanup(func() {
		server.Close()
		_ = branch.Close() // it was only read
	})
	return server.URL + "/widget/"
}

func TestAPageOfAnOlderReleaseSaysSo(t *testing.T) {
	t.Attr("requirement", "PB-PUB-028, PB-PUB-029")
	h := newProven(t, 2)
	gittest.Commit(t, h.dir, map[string]string{"docs/site/content/notes/own.md": "---\ntitle: Own\n---\n"})
	h.provedby(0, "publish", "release", "--version", "1.0.0", "--report", h.report(2, 1))
	h.holds(h.provedby(0, "publish", "release", "--version", "2.0.0"), "site: https://acme.github.io/widget/\n")
	h.holds(h.provedby(0, "publish", "release", "--version", "1.0.1"), "site: https://acme.github.io/widget/v/1.0.1/\n")
	if top := gittest.Run(t, h.remote, "show", "gh-pages:app/evidence.html"); strings.Contains(top, "older release") {
		t.Errorf("the page at the top holds the notice:\n%s", top)
	}
	site := h.serve()

	b := browsertest.New(t)
	for _, folder := range []string{"", "v/2.0.0/", "v/1.0.1/", "v/1.0.0/"} {
		for _, page := range []string{"", "app/evidence.html", "notes/own.html"} {
			b.Open(site + folder + page)
			says := strings.Contains(b.Eval("document.body.innerText"), "This is an older release")
			if says != strings.HasPrefix(folder, "v/1") {
				t.Errorf("%s%s says that it is older: %v", folder, page, says)
			}
		}
	}
	follow := func(selector, to string) {
		b.Click(selector)
		b.Await(fmt.Sprintf(`location.href === %q && document.readyState === "complete"`, site+to))
	}
	follow("[data-release] a", "")
	follow(`nav a[href$="v/index.html"]`, "v/")
	got := b.Eval(`[...document.querySelectorAll("svg rect title")].map(title => title.textContent).join(", ")`)
	if want := "1.0.0: 1 verified, 1.0.0: 1 failing, 1.0.1: 2 verified, 2.0.0: 2 verified"; got != want {
		t.Errorf("the chart shows %q, want %q", got, want)
	}
	b.Audit()
	follow(`a[href="1.0.0/index.html"]`, "v/1.0.0/")
	b.Audit()
	follow(`nav a[href="../index.html"]`, "v/")
	if faults := b.Faults(); len(faults) > 0 {
		t.Errorf("the browser reported %q", faults)
	}
}

func TestAPushRequestsAPagesBuild(t *testing.T) {
	t.Attr("requirement", "PB-PUB-030")
	h := newProven(t, 1)
	h.env = append(h.env, "GITHUB_ACTIONS=true")
	h.provedby(0, "publish", "dev", "--dry-run")
	h.provedby(0, "publish", "dev")
	h.provedby(0, "publish", "dev")
	if got := h.github.Called(); !slices.Equal(got, []string{githubtest.PagesBuild}) {
		t.Errorf("calls = %q, want one request, for the one push", got)
	}
	h.github.SetFaults(githubtest.Fault{Call: githubtest.PagesBuild, Status: http.StatusForbidden})
	h.holds(h.provedby(0, "publish", "dev", "--remove"), "dev: pushed", "pages: write")
}
