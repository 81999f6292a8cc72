package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/provedby/provedby/generator/publish"
)

// published is what `publish --json` prints.
type published struct {
	Tiers  []publish.Channel `json:"tiers"`
	Branch string            `json:"branch"`
	DryRun bool              `json:"dryRun"`
	*publish.Result
	URL string `json:"url"`
	// Comment is the text, and CommentURL where it was posted.
	Comment    string `json:"comment"`
	CommentURL string `json:"commentUrl"`
	// Skipped says what was left undone for lack of a write token, and why.
	Skipped string `json:"skipped"`

	// refused says that the push itself was skipped.
	refused bool
}

func (a *app) printPublished(r *published, removal bool) error {
	if r.Skipped != "" {
		a.notef("provedby: note: skipped %s\n", oneLine(r.Skipped))
	}
	a.noteForeign(r)
	if a.json {
		return a.printJSON(r)
	}
	var out strings.Builder
	counts := map[string]int{}
	for _, c := range r.Changes {
		if counts[c.Action]++; r.DryRun {
			fmt.Fprintf(&out, "%-7s %s\n", c.Action, oneLine(c.Path))
		}
	}
	var names []string
	for _, tier := range r.Tiers {
		names = append(names, tier.String())
	}
	what := cmp.Or(strings.Join(names, ", "), "previews")
	files := fmt.Sprintf("%d added, %d changed, %d removed", counts["add"], counts["change"], counts["remove"])
	switch {
	case r.Commit != "":
		fmt.Fprintf(&out, "%s: pushed %.12s to %s: %s\n", what, r.Commit, r.Branch, files)
	case len(r.Changes) > 0:
		fmt.Fprintf(&out, "%s: would push to %s: %s\n", what, r.Branch, files)
	case r.refused:
	case removal:
		fmt.Fprintf(&out, "%s: nothing to remove from %s\n", what, r.Branch)
	default:
		fmt.Fprintf(&out, "%s: %s is up to date\n", what, r.Branch)
	}
	if r.URL != "" {
		fmt.Fprintf(&out, "site: %s\n", oneLine(r.URL))
	}
	if r.CommentURL != "" {
		fmt.Fprintf(&out, "comment: %s\n", oneLine(r.CommentURL))
	} else if r.DryRun && r.Comment != "" {
		out.WriteString("\nThe comment would be:\n\n" + printable(r.Comment))
	}
	a.printf("%s", out.String())
	return nil
}

// noteForeign names the files of others that went, and says where they still are.
func (a *app) noteForeign(r *published) {
	var names []string
	for _, c := range r.Changes {
		if c.Foreign {
			names = append(names, c.Path)
		}
	}
	if len(names) > 3 {
		names = append(names[:3], fmt.Sprint(len(names)-3, " more"))
	}
	if len(names) > 0 {
		a.notef("provedby: note: this replaces or removes %s, which provedby did not publish; the commit %.12s of %s keeps what was there\n",
			oneLine(strings.Join(names, ", ")), r.Previous, r.Branch)
	}
}
