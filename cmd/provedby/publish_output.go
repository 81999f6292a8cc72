package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/provedby/provedby/generator/publish"
)

func printPublished(out printer, r *publish.Outcome, removal bool) {
	counts := map[string]int{}
	for _, c := range r.Changes {
		counts[c.Action]++
		if r.DryRun {
			out.linef("%-7s %s", c.Action, c.Path)
		}
	}
	var names []string
	for _, channel := range r.Channels {
		names = append(names, channel.String())
	}
	what := cmp.Or(strings.Join(names, ", "), "previews")
	files := fmt.Sprintf("%d added, %d changed, %d removed", counts["add"], counts["change"], counts["remove"])
	switch {
	case r.Commit != "":
		out.linef("%s: pushed %.12s to %s: %s", what, r.Commit, r.Branch, files)
	case len(r.Changes) > 0:
		out.linef("%s: would push to %s: %s", what, r.Branch, files)
	case r.Refused: // a note has said so
	case removal:
		out.linef("%s: nothing to remove from %s", what, r.Branch)
	default:
		out.linef("%s: %s is up to date", what, r.Branch)
	}
	if r.URL != "" {
		out.linef("site: %s", r.URL)
	}
	if r.CommentURL != "" {
		out.linef("comment: %s", r.CommentURL)
	} else if r.DryRun && r.Comment != "" {
		out.write("\nThe comment would be:\n\n", printable(r.Comment))
	}
}

// notePublished says what was skipped, and which files that provedby did not publish are gone.
func (a *app) notePublished(r *publish.Outcome) {
	if r.Skipped != "" {
		a.remarkf("note: skipped %s", r.Skipped)
	}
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
		a.remarkf("note: this replaces or removes %s, which provedby did not publish; "+
			"the commit %.12s of %s keeps what was there", strings.Join(names, ", "), r.Previous, r.Branch)
	}
}
