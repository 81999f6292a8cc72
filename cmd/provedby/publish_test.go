package main

import (
	"errors"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/provedby/provedby/internal/browsertest"
	"github.com/provedby/provedby/internal/githubtest"
	"github.com/provedby/provedby/internal/gittest"
)

// hosted is a repository with a bare remote, beside a stand-in for GitHub.
type hosted struct {
	*testing.T
	dir, remote string
	github      *githubtest.Server
	// env holds nothing of the CI run that the tests themselves may be in.
	env []string
}

func newHosted(t *testing.T) *hosted {
	h := &hosted{T: t, dir: gittest.New(t), remote: t.TempDir(), github: githubtest.New()}
	t.Cleanup(h.github.Close)
	gittest.Run(t, h.remote, "init", "--bare", "--initial-branch=main")
	gittest.Run(t, h.dir, "remote", "add", "origin", h.remote)
	h.env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GITHUB_") || strings.HasPrefix(v, "GH_") || strings.HasPrefix(v, "REQUIREMENTS_SRC=")
	})
	h.env = append(h.env, "GITHUB_API_URL="+h.github.URL, "GITHUB_REPOSITORY=acme/widget",
		"GITHUB_TOKEN="+githubtest.Token)
	return h
}

// newProven is a hosted project in which a stored test proves each of R-1 to R-n.
func newProven(t *testing.T, n int) *hosted {
	h := newHosted(t)
	gittest.Write(t, h.dir, map[string]string{
		"provedby.yaml":   "modules: [{module: app, matrix: app.md}]\n",
		"matrices/app.md": numberedMatrix(n, "It works."),
	})
	h.provedby(0, "evidence", h.report(n, 0))
	gittest.Commit(t, h.dir, nil)
	return h
}

func numberedMatrix(n int, text string) string {
	var matrix strings.Builder
	matrix.WriteString("| ID | Requirement |\n|---|---|\n")
	for i := range n {
		fmt.Fprintf(&matrix, "| R-%d | %s |\n", i+1, text)
	}
	return matrix.String()
}

// report writes a report on R-1 to R-n, of which the last few fail.
func (h *hosted) report(n, failing int) string {
	var tap strings.Builder
	fmt.Fprintf(&tap, "TAP version 13\n1..%d\n", n)
	for i := 1; i <= n; i++ {
		if i > n-failing {
			tap.WriteString("not ")
		}
		fmt.Fprintf(&tap, "ok %d - R-%[1]d: works\n", i)
	}
	dir := h.TempDir()
	gittest.Write(h, dir, map[string]string{"run.tap": tap.String()})
	return filepath.Join(dir, "run.tap")
}

func (h *hosted) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.Context(), program, args...)
	cmd.Dir, cmd.Env = h.dir, h.env
	return cmd
}

func (h *hosted) wantExit(exit int, cmd *exec.Cmd) string {
	h.Helper()
	out, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran || cmd.ProcessState.ExitCode() != exit {
		h.Fatalf("%v: %v, want exit %d\n%s", cmd.Args, err, exit, out)
	}
	return string(out)
}

func (h *hosted) provedby(exit int, args ...string) string {
	h.Helper()
	return h.wantExit(exit, h.command("provedby", args...))
}

// pullRequest makes the commands run as in Actions, for a pull request from head.
func (h *hosted) pullRequest(head string) (summary string) {
	dir := h.TempDir()
	gittest.Write(h, dir, map[string]string{"event": fmt.Sprintf(
		`{"pull_request": {"head": {"sha": "c0ffee", "repo": {"full_name": %q}},
		"base": {"repo": {"full_name": "acme/widget"}}}}`, head)})
	summary = filepath.Join(dir, "summary")
	h.env = append(h.env, "GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH="+filepath.Join(dir, "event"),
		"GITHUB_STEP_SUMMARY="+summary)
	return summary
}

// comment renders the one comment as GitHub would.
func (h *hosted) comment() *goquery.Document {
	h.Helper()
	if len(h.github.Posted()) != 1 {
		h.Fatalf("there are %d comments, want one", len(h.github.Posted()))
	}
	var page strings.Builder
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := markdown.Convert([]byte(h.github.Posted()[0].Body), &page); err != nil {
		h.Fatal(err)
	}
	doc, err := goquery.NewDocumentFromReader(strings.NewReader(page.String()))
	if err != nil {
		h.Fatal(err)
	}
	return doc
}

func (h *hosted) holds(text string, wants ...string) {
	h.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			h.Errorf("%q is missing from:\n%.2000s", want, text)
		}
	}
}

func TestTheCommentFollowsThePullRequest(t *testing.T) {
	t.Attr("requirement", "PB-PUB-011, PB-PUB-012, PB-PUB-013")
	h := newProven(t, 2)
	h.pullRequest("acme/widget")
	const hostile = "Ask @ada about #1 <img src=x onerror=alert(1)> " +
		"[here](https://example.org) www.example.org </b><!-- `code`"
	gittest.Write(t, h.dir, map[string]string{
		"matrices/app.md": numberedMatrix(2, "It works.") + "| A-1 | " + hostile + " |\n",
		"provedby.yaml":   "siteTitle: '@ada <img src=x>'\nmodules: [{module: app, matrix: app.md}]\n",
	})
	args := []string{"publish", "pr", "7", "--base", "HEAD", "--comment", "--report", h.report(2, 1)}
	h.holds(h.provedby(0, append(args, "--dry-run")...), "The comment would be")
	if len(h.github.Called()) > 0 {
		t.Errorf("a dry run called %q", h.github.Called())
	}

	h.holds(h.provedby(0, args...), "comment: https://github.example/comment/1")
	doc := h.comment()
	h.holds(doc.Text(), "given reports", "c0ffee, with uncommitted changes")
	const preview = "https://acme.github.io/widget/pr/7/"
	links := doc.Find("a").Map(func(_ int, a *goquery.Selection) string {
		return strings.TrimPrefix(a.AttrOr("href", ""), preview)
	})
	want := []string{"", "gaps.html", "changes.html", "app/evidence.html#R-2", "app/evidence.html#A-1"}
	if !slices.Equal(links, want) {
		t.Errorf("links below the preview = %q, want %q", links, want)
	}
	for _, page := range links[1:] {
		page, _, _ = strings.Cut(page, "#")
		gittest.Run(t, h.remote, "cat-file", "-e", "gh-pages:pr/7/"+page)
	}
	if got := doc.Find("h4").First().Text(); got != "Regressions (1)" {
		t.Errorf("the first list is %q, want the regression", got)
	}
	if doc.Find("img, code").Length() > 0 || strings.Contains(doc.Text(), "@ada") || strings.Contains(doc.Text(), "#1") {
		t.Errorf("a text became markup or a mention:\n%s", h.github.Posted()[0].Body)
	}

	h.provedby(0, "publish", "pr", "7", "--base", "HEAD", "--comment", "--report", h.report(2, 0))
	if got := h.comment().Text(); strings.Contains(got, "Regressions") {
		t.Errorf("the mended pull request still has:\n%s", got)
	}
}

func TestALongCommentFits(t *testing.T) {
	t.Attr("requirement", "PB-PUB-013")
	h := newProven(t, 1500)
	gittest.Write(t, h.dir, map[string]string{"matrices/app.md": numberedMatrix(1500, strings.Repeat("Größe @a_b ", 30))})
	h.provedby(0, "publish", "pr", "7", "--base", "HEAD", "--comment", "--report", h.report(1500, 1500))
	h.holds(h.comment().Text(), "Regressions (1500)", " more", "From commit")
	if size := len(h.github.Posted()[0].Body); size > 65000 {
		t.Errorf("the comment has %d bytes, want at most 65000", size)
	}
}

func TestOnlyAForkIsSkipped(t *testing.T) {
	t.Attr("requirement", "PB-PUB-015")
	h := newProven(t, 1)
	args := []string{"publish", "pr", "7", "--comment"}
	readOnly := []githubtest.Fault{
		{Call: "POST", Status: http.StatusForbidden, Message: "Resource not accessible by integration"},
	}

	h.pullRequest("acme/widget")
	h.github.SetFaults(readOnly...)
	h.holds(h.provedby(2, args...), "pr 7: pushed", "pull-requests: write")
	h.pullRequest("ada/widget")
	h.github.SetFaults(readOnly...)
	h.holds(h.provedby(0, args...), "skipped the comment")

	err := os.WriteFile(filepath.Join(h.remote, "hooks", "pre-receive"), []byte("#!/bin/sh\nexit 1\n"), 0o777)
	if err != nil {
		t.Fatal(err)
	}
	args[2] = "8"
	summary := h.pullRequest("ada/widget")
	h.holds(h.provedby(0, args...), "skipped the preview", "fork")
	text, _ := os.ReadFile(summary)
	h.holds(string(text), "1 of 1 requirements verified")
	h.pullRequest("acme/widget")
	h.holds(h.provedby(2, args...), "contents: write")
	if len(h.github.Posted()) > 0 {
		t.Errorf("comments = %v, want none", h.github.Posted())
	}
}

func TestPruneRemovesThePreviewsOfClosedPullRequests(t *testing.T) {
	t.Attr("requirement", "PB-PUB-009")
	h := newProven(t, 1)
	h.holds(h.provedby(0, "publish", "prune"), "nothing to remove")
	for _, n := range []string{"1", "2", "3"} {
		h.provedby(0, "publish", "pr", n)
	}
	h.github.SetPulls(map[string]string{"1": "closed", "2": "open"})
	h.holds(h.provedby(0, "publish", "prune", "--dry-run"), "remove  pr/1/index.html")
	h.holds(h.provedby(0, "publish", "prune"), "pr 1: pushed", "no pull request 3")
	if got := gittest.Run(t, h.remote, "ls-tree", "--name-only", "gh-pages:pr"); got != "2\n3" {
		t.Errorf("previews = %q, want 2 and 3", got)
	}
}

func TestAKilledPublishLeavesAllWhole(t *testing.T) {
	t.Attr("requirement", "PB-PUB-007")
	h := newProven(t, 200)
	h.env = append(h.env, "TMPDIR="+t.TempDir())
	gittest.Write(t, h.dir, map[string]string{"staged": "x", "untracked": "x"})
	gittest.Run(t, h.dir, "add", "staged")
	h.provedby(0, "publish", "release")
	release := gittest.Run(t, h.remote, "ls-tree", "-r", "gh-pages")

	// Publishing takes turns between two sites, and must leave one or the other.
	args := [][]string{
		{"publish", "dev", "--report", h.report(200, 0)}, {"publish", "dev", "--report", h.report(200, 200)},
	}
	var sites []string
	start := time.Now()
	for _, each := range args {
		h.provedby(0, each...)
		sites = append(sites, gittest.Run(t, h.remote, "rev-parse", "gh-pages:dev"))
	}
	whole := time.Since(start) / 2
	checkout := func() string {
		return h.wantExit(0, h.command("sh", "-c", "find . -type f | sort | xargs cksum"))
	}
	before, random := checkout(), rand.New(rand.NewPCG(5, 5))
	for range 15 {
		present := slices.Index(sites, gittest.Run(t, h.remote, "rev-parse", "gh-pages:dev"))
		if present < 0 {
			t.Fatal("dev is neither the old site nor the new")
		}
		cmd := h.command("provedby", args[1-present]...)
		// Every process that git starts inherits the pipe, so its end says that all are gone.
		done, inherited, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		cmd.ExtraFiles = []*os.File{inherited}
		if err := errors.Join(cmd.Start(), inherited.Close()); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(random.Float64() * float64(whole)))
		_, _ = cmd.Process.Kill(), cmd.Wait() // it may have ended first
		_, _ = done.Read(make([]byte, 1))
		_ = done.Close()
	}
	h.provedby(0, args[0]...)
	gittest.Run(t, h.remote, "fsck", "--strict")
	h.holds(gittest.Run(t, h.remote, "ls-tree", "-r", "gh-pages"), strings.Split(release, "\n")...)
	h.holds(sites[0], gittest.Run(t, h.remote, "rev-parse", "gh-pages:dev"))
	if after := checkout(); after != before {
		t.Errorf("the checkout is now:\n%s\nwant:\n%s", after, before)
	}
}

func TestABrowserWalksFromEachTierToAScreenshot(t *testing.T) {
	t.Attr("requirement", "PB-PUB-010, PB-PUB-023")
	h := newProven(t, 1)
	channels := []struct{ args, folder, banner string }{
		{"release", "", "release"}, {"dev", "dev/", "dev"}, {"pr 7", "pr/7/", "#7"},
	}
	for i, channel := range channels {
		// The width tells one channel's picture from another's.
		gittest.Write(t, h.dir, map[string]string{"docs/evidence/app/R-1-start.png": pngOfWidth(t, 100+i)})
		h.provedby(0, "evidence", h.report(1, 0))
		h.provedby(0, strings.Fields("publish "+channel.args)...)
	}
	top := h.serve()

	b := browsertest.New(t)
	for i, channel := range channels {
		site := top + channel.folder
		b.Open(site)
		b.Click(`main a[href$="app/evidence.html"]`)
		b.Await(fmt.Sprintf(`location.href === %q && document.readyState === "complete"`, site+"app/evidence.html"))
		h.holds(strings.ToLower(b.Eval(`document.querySelector(".tier").textContent`)), channel.banner)
		const picture = `document.querySelector('img[src$="R-1-start.png"]')`
		b.Eval(picture + `.scrollIntoView()`)
		b.Await(picture + `.naturalWidth > 0`)
		got := b.Eval(picture + `.naturalWidth + " " + ` + picture + `.src`)
		want := fmt.Sprint(100+i, " ", site, "app/evidence/R-1-start.png")
		if got != want {
			t.Errorf("the screenshot = %s, want %s", got, want)
		}
	}
	if faults := b.Faults(); len(faults) > 0 {
		t.Errorf("the browser reported %q", faults)
	}
}

func pngOfWidth(t *testing.T, width int) string {
	var picture strings.Builder
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, width, 50))); err != nil {
		t.Fatal(err)
	}
	return picture.String()
}
