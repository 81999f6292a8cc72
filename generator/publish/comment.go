package publish

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/site"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/outline"
)

// maxComment is in bytes. GitHub's limit is 65,536 characters, the marker's among them.
const maxComment = 64000

// Summary is what the comment tells of a preview.
type Summary struct {
	Project *project.Project
	// Change is nil where there is no base.
	Change *change.Change
	// URL is the preview's address, with a final slash, or "" if it has none.
	URL string
	// Tree is the checkout that the preview was built from.
	Tree project.Tree
}

// linkEnds escapes what would end the address of a Markdown link.
var linkEnds = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20")

// Markdown is the comment's text. No text of the project's is markup or a mention in it.
func (s Summary) Markdown() string {
	head := "### Requirements: " + outline.Escape(s.Project.Registry.SiteTitle) + "\n\n"
	if s.URL != "" {
		address := linkEnds.Replace(s.URL)
		head += fmt.Sprintf("[Preview](%s) · [Gaps](%[1]sgaps.html)", address)
		if s.Change != nil {
			head += fmt.Sprintf(" · [Changes](%s%s)", address, site.ChangesPage(s.Project))
		}
		head += "\n\n"
	}
	var foot string
	if s.Tree.Commit != "" {
		state := "no uncommitted changes"
		if s.Tree.Dirty() {
			state = "uncommitted changes"
		}
		foot = fmt.Sprintf("\n<sub>From commit %s, with %s.</sub>\n", outline.Escape(s.Tree.Commit), state)
	}
	if s.Change == nil {
		totals := trace.Tally(s.Project.Requirements)
		return fmt.Sprintf("%s%d of %d requirements verified, %d failing (%s).\n%s",
			head, totals[trace.Verified], totals.Counted(), totals[trace.Failing], s.Project.ResultsFrom(), foot)
	}
	options := change.MarkdownOptions{Link: s.rowURL, Limit: maxComment - len(head) - len(foot)}
	return head + s.Change.Markdown(options) + foot
}

// rowURL is the address of a requirement's row in the preview, or "".
func (s Summary) rowURL(r *trace.Requirement) string {
	if s.URL == "" || len(r.Modules) == 0 {
		return ""
	}
	row := url.URL{Path: r.Modules[0] + "/evidence.html", Fragment: r.ID}
	return s.URL + row.String()
}
