package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/provedby/provedby/internal/githubtest"
	"github.com/provedby/provedby/internal/gittest"
)

// issueSample is a project whose requirements are the issues of a stand-in for GitHub.
func issueSample(t *testing.T, settings string) (sample, *githubtest.Server) {
	server := githubtest.New()
	t.Cleanup(server.Close)
	t.Setenv("GITHUB_API_URL", server.URL)
	t.Setenv("GITHUB_TOKEN", githubtest.Token)
	s := sample{T: t, dir: gittest.New(t)}
	gittest.Write(t, s.dir, map[string]string{
		"provedby.yaml": "modules: [{module: backlog, " + settings + "}]",
		"run.xml":       `<testsuite><testcase name="keeps the cart (#1)"/><testcase name="pays (#5)"/></testsuite>`,
	})
	wanted := []string{"requirement"}
	server.Issues = []githubtest.Issue{
		{Title: "Cart", Body: "It keeps:\r\n- [ ] items", Labels: []string{"ui", "Requirement"}, Milestone: "1.0"},
		{Title: "A pull request", Labels: wanted, IsPullRequest: true},
		{Title: "A bug", Labels: []string{"bug"}},
		{Title: "Fax", Labels: wanted, ClosedAs: "not_planned"},
		{Title: "Pay", Labels: wanted, ClosedAs: "completed", Parent: 6},
		{Title: "Checkout", Labels: wanted, Parent: 3},
	}
	return s, server
}

const labelledIssues = "issues: {repo: acme/widget, labels: requirement}"

func TestIssuesAreRequirements(t *testing.T) {
	t.Attr("requirement", "PB-SRC-058")
	s, server := issueSample(t, labelledIssues)
	s.says(s.run(2, "status"), "run `provedby requirements`")
	s.says(s.run(1, "requirements", "--check"), "there is no extract")
	s.says(s.run(0, "requirements"), "written")
	server.Calls = nil

	s.run(0, "evidence", "run.xml")
	gittest.Commit(t, s.dir, nil)
	s.run(0, "check", "--strict", "--base", "HEAD")
	s.says(s.run(0, "status", "#1", "#4", "#6"), "#1: verified", "It keeps:\n  - items", "#4: retired", "#6: verified")
	s.says(fmt.Sprint(s.open().Requirement("#1").Columns), "Requirement, ui", "1.0", "github.example/acme/widget/issues/1")
	s.run(2, "status", "#2")
	s.run(2, "status", "#3")
	bundle := filepath.Join(t.TempDir(), "bundle.zip")
	s.run(0, "export", "bundle", "--out", bundle)
	s.says(s.run(0, "verify", bundle), "3 of 3")
	if len(server.Calls) > 0 {
		t.Errorf("other commands than requirements called %v", server.Calls)
	}

	// Ticking a box and closing an issue change no demand.
	server.Issues[0].Body = "It keeps:\n- [x] items"
	server.Issues[0].ClosedAs = "completed"
	s.says(s.run(0, "requirements", "--check"), "current")
	server.Issues[0].Body = "It loses items."
	server.Issues[4].ClosedAs = "not_planned"
	s.says(s.run(1, "requirements", "--check"), "text changed: #1", "columns changed: #5")
	s.run(0, "requirements")
	s.says(s.run(1, "check", "--base", "HEAD"), "suspect: #1", "provedby accept '#5'")
	s.says(s.run(0, "diff", "HEAD"), "loses")

	const unlabelled = "modules: [{module: backlog, issues: {repo: acme/widget}}]"
	gittest.Write(t, s.dir, map[string]string{"provedby.yaml": unlabelled})
	s.says(s.run(0, "status"), `the registry names "acme/widget issues"`)
}

func TestEveryPageOfIssuesIsRead(t *testing.T) {
	t.Attr("requirement", "PB-SRC-058")
	s, server := issueSample(t, "scoped: true, issues: {repo: 'https://github.com/acme/widget'}")
	server.Issues = append(server.Issues, slices.Repeat([]githubtest.Issue{{Title: "More"}}, 344)...)
	server.Faults = []githubtest.Fault{{Call: "GET", Status: http.StatusBadGateway}}
	s.run(0, "requirements")
	if rows := s.open().Requirements; len(rows) != 349 || rows[348].ID != "backlog/#350" {
		t.Errorf("got %d issues, up to %s", len(rows), rows[len(rows)-1].ID)
	}
	s.says(s.run(0, "status", "backlog/#1", "--report", "run.xml"), "backlog/#1: verified")
}

func TestIssuesThatCannotBeReadLeaveTheExtract(t *testing.T) {
	t.Attr("requirement", "PB-SRC-058")
	s, server := issueSample(t, labelledIssues)
	s.run(0, "requirements")
	extract := filepath.Join(s.dir, "docs/requirements/backlog.json")
	want := textOfFile(t, extract)

	server.Faults = []githubtest.Fault{{Call: "GET", Status: http.StatusNotFound, Message: "Not Found"}}
	s.says(s.run(2, "requirements", "--check"), "acme/widget", "if it is private, set GITHUB_TOKEN")
	server.Issues = server.Issues[1:3]
	s.says(s.run(2, "requirements"), "no issue with all of the module's `labels`")
	t.Setenv("GITHUB_TOKEN", "another")
	s.says(s.run(2, "requirements"), "Bad credentials")
	if got := textOfFile(t, extract); got != want {
		t.Errorf("the extract is now %s", got)
	}
}

func TestIssuesWaitForAShortRateLimitOnly(t *testing.T) {
	t.Attr("requirement", "PB-SRC-058")
	s, server := issueSample(t, labelledIssues)
	limited := func(status int, header map[string]string) []githubtest.Fault {
		return []githubtest.Fault{{Call: "GET", Status: status, Header: header, Message: "API rate limit exceeded"}}
	}
	server.Faults = limited(http.StatusTooManyRequests, map[string]string{"Retry-After": "1"})
	s.says(s.run(0, "requirements"), "written")

	inAnHour := fmt.Sprint(time.Now().Add(time.Hour).Unix())
	server.Faults = limited(http.StatusForbidden,
		map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": inAnHour})
	s.says(s.run(2, "requirements"), "try again later")
}
