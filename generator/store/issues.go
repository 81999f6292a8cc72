package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/internal/github"
	"github.com/provedby/provedby/internal/github/rest"
)

// fetchIssues asks GitHub for the issues of each module that names some.
func fetchIssues(ctx context.Context, reg *registry.Registry) (map[string][]source.Issue, error) {
	byModule := map[string][]source.Issue{}
	for _, m := range reg.Modules {
		if m.Issues == nil {
			continue
		}
		issues, err := listIssues(ctx, m.Issues)
		if err != nil {
			return nil, fmt.Errorf("read the issues of %s for %s: %w; %s", m.Issues.Repo, m.Name, err, issuesRemedy(err))
		}
		byModule[m.Name] = issues
	}
	return byModule, nil
}

func issuesRemedy(err error) string {
	const setToken = "set GITHUB_TOKEN to a token that may read its issues"
	switch rest.Status(err) {
	case http.StatusNotFound:
		return "mend `repo:` or, if it is private, " + setToken
	case http.StatusUnauthorized, http.StatusForbidden:
		return setToken
	default:
		return "try again later, with GITHUB_TOKEN set; until then, other commands read the extract"
	}
}

// listIssues returns the open and closed issues that have all of the labels, by number.
func listIssues(ctx context.Context, wanted *registry.Issues) ([]source.Issue, error) {
	token := cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN"))
	client, err := github.New(os.Getenv("GITHUB_API_URL"), wanted.Repo, token, github.CommandRules)
	if err != nil {
		return nil, err
	}
	// With the oldest first, an issue that is opened meanwhile moves no other to a later page.
	query := &gh.IssueListByRepoOptions{
		State: "all", Labels: wanted.Labels, Sort: "created", Direction: "asc", ListOptions: github.FullPage,
	}
	byNumber := map[int]source.Issue{}
	seen := map[int]bool{}
	repeats := 0
	for issue, err := range client.Issues.ListByRepoIter(ctx, client.Owner, client.Repo, query) {
		if err != nil {
			return nil, err
		}
		if seen[issue.GetNumber()] {
			repeats++ // as when an older issue gets a label meanwhile
		}
		seen[issue.GetNumber()] = true
		if repeats > github.FullPage.PerPage || len(seen) > rest.MaxItems {
			return nil, rest.ErrEndless
		}
		if !issue.IsPullRequest() {
			byNumber[issue.GetNumber()] = issueOf(issue)
		}
	}
	byAge := func(a, b source.Issue) int { return a.Number - b.Number }
	return slices.SortedFunc(maps.Values(byNumber), byAge), nil
}

func issueOf(found *gh.Issue) source.Issue {
	issue := source.Issue{
		Number: found.GetNumber(), Title: found.GetTitle(), Body: found.GetBody(),
		Milestone: found.GetMilestone().GetTitle(), URL: found.GetHTMLURL(),
	}
	if found.GetState() == "closed" {
		issue.ClosedAs = found.GetStateReason()
	}
	for _, label := range found.Labels {
		issue.Labels = append(issue.Labels, label.GetName())
	}
	slices.Sort(issue.Labels)
	number, inRepository := strings.CutPrefix(found.GetParentIssueURL(), found.GetRepositoryURL()+"/issues/")
	if inRepository {
		issue.Parent, _ = strconv.Atoi(number) // anything else names no parent
	}
	return issue
}
