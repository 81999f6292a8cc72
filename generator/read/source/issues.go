package source

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// Issue is a GitHub issue.
type Issue struct {
	Number int
	// Parent is the number of the issue that it is a sub-issue of, or 0.
	Parent                      int
	Title, Body, Milestone, URL string
	Labels                      []string
	// ClosedAs is GitHub's state_reason of an issue that is closed.
	ClosedAs string
}

// issueStatuses gives the Status of an issue that is closed without being done.
// Opening and closing one otherwise changes nothing: only tests say what is proved.
var issueStatuses = map[string]string{"not_planned": "cancelled", "duplicate": "superseded"}

// taskBox matches the box of a task list's item. Ticking it changes no demand.
var taskBox = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^([ \t]*(?:[-*+]|\d+[.)])[ \t]+)\[[ xX]\][ \t]+`)
})

// ReadIssues returns the requirements that issues are. file is the extract that will hold them.
func ReadIssues(file string, issues []Issue, named registry.Reading) (File, trace.Diagnostics) {
	named.ID = ""
	named.Text = ""
	names := []string{"ID", "Title", statementColumn, "Status", "Labels", "Milestone", "URL", parentsColumn}
	c := newCollector(file, named)
	// A parent is a requirement only if some module reads it.
	parents := map[string]bool{}
	for _, issue := range issues {
		parent := ""
		if issue.Parent > 0 {
			parent = issueID(issue.Parent)
			parents[parent] = true
		}
		body := taskBox().ReplaceAllString(textfile.WithLineFeeds([]byte(issue.Body)), "$1")
		c.add(declaration{file: file, names: names, values: []string{
			issueID(issue.Number), strings.TrimSpace(issue.Title), strings.TrimSpace(body), issueStatuses[issue.ClosedAs],
			strings.Join(issue.Labels, ", "), issue.Milestone, issue.URL, parent,
		}})
	}
	found, diags := c.finish("the repository has no issue with all of the module's `labels`, so mend them")
	found.Others = parents
	return found, diags
}

func issueID(number int) string { return "#" + strconv.Itoa(number) }
