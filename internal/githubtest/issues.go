package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// Issue is an issue or a pull request. Its number is its place in Server.Issues, from 1.
type Issue struct {
	Title, Body, Milestone string
	Labels                 []string
	// ClosedAs is empty for one that is open.
	ClosedAs string
	// Parent is the number of the issue that it is a sub-issue of.
	Parent        int
	IsPullRequest bool
}

// listIssues lists pull requests too, by default only the open ones and the newest
// first. As on GitHub, a later page of a long list needs the cursor of its link.
func (s *Server) listIssues(header http.Header, r *http.Request) (int, any) {
	const lastPlainPage = 2
	page, _ := strconv.Atoi(r.FormValue("page"))
	page = max(page, 1)
	if page > lastPlainPage && r.FormValue("after") == "" {
		return http.StatusUnprocessableEntity, "Pagination with the page parameter is not supported for large datasets"
	}
	found := []map[string]any{}
	for i, issue := range s.Issues {
		if issue.matches(r) {
			found = append(found, s.issueJSON(i+1, issue))
		}
	}
	if r.FormValue("direction") != "asc" {
		slices.Reverse(found)
	}
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	size = min(cmp.Or(size, 30), 100)
	later := found[min((page-1)*size, len(found)):]
	if len(later) > size {
		later = later[:size]
		header.Set("Link", fmt.Sprintf(`<%s%s?page=%d&after=cursor%d>; rel="next"`, s.URL, r.URL.Path, page+1, page))
	}
	return http.StatusOK, later
}

func (issue Issue) matches(r *http.Request) bool {
	for label := range strings.FieldsFuncSeq(r.FormValue("labels"), func(c rune) bool { return c == ',' }) {
		if !slices.ContainsFunc(issue.Labels, func(own string) bool { return strings.EqualFold(own, label) }) {
			return false
		}
	}
	state := cmp.Or(r.FormValue("state"), "open")
	return state == "all" || state == issue.state()
}

func (issue Issue) state() string {
	if issue.ClosedAs == "" {
		return "open"
	}
	return "closed"
}

func (s *Server) issueJSON(number int, issue Issue) map[string]any {
	repository := s.URL + "/repos/acme/widget"
	var labels []map[string]string
	for _, name := range issue.Labels {
		labels = append(labels, map[string]string{"name": name})
	}
	fields := map[string]any{
		"number": number, "title": issue.Title, "body": nil, "labels": labels, "milestone": nil,
		"state": issue.state(), "state_reason": nil, "repository_url": repository,
		"html_url": fmt.Sprint("https://github.example/acme/widget/issues/", number),
	}
	set := func(key string, has bool, value any) {
		if has {
			fields[key] = value
		}
	}
	set("body", issue.Body != "", issue.Body)
	set("milestone", issue.Milestone != "", map[string]string{"title": issue.Milestone})
	set("state_reason", issue.ClosedAs != "", issue.ClosedAs)
	set("parent_issue_url", issue.Parent > 0, fmt.Sprint(repository, "/issues/", issue.Parent))
	set("pull_request", issue.IsPullRequest, map[string]string{"url": fmt.Sprint(repository, "/pulls/", number)})
	return fields
}
