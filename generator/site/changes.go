package site

import (
	"cmp"
	"slices"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/outline"
)

// Change is the change that the site shows, or nil.
func (s *Site) Change() *change.Change { return s.opts.Change }

// admittedChange returns a change without the screenshots that are left out.
// The earlier version of such a picture is left out too.
func (s *Site) admittedChange(c *change.Change) *change.Change {
	if c == nil {
		return nil
	}
	admitted := *c
	admitted.Screenshots = nil
	for _, shot := range c.Screenshots {
		if shot.After != "" && !s.gatherer.Admits(shot.After) {
			continue
		}
		if shot.Before != "" && project.LinksToHidden(c.Base.Project.FS, shot.Before) {
			shot.Before = ""
		}
		if shot.Before != "" || shot.After != "" {
			admitted.Screenshots = append(admitted.Screenshots, shot)
		}
	}
	return &admitted
}

// addChanges adds the page where a reviewer lands, if there is a base to compare with.
func (s *Site) addChanges() {
	c := s.opts.Change
	if c == nil {
		return
	}
	changes := changesView{
		Ref: c.Base.Ref, Commit: c.Base.Commit, Summary: c.Summary(), Caveats: c.Base.Caveats(c.Head),
		Screenshots: view.Map(c.Screenshots, s.comparison),
	}
	for _, kind := range change.Kinds {
		if group := changeGroup(kind, c.Requirements); group.Count > 0 {
			changes.Groups = append(changes.Groups, group)
		}
	}
	// The page has tables and pictures for these sections, and plain lists for the others.
	notListed := append(view.Map(change.Kinds, change.Kind.Title), "Screenshots")
	for _, section := range c.Sections(RowPath) {
		if len(section.Items) > 0 && !slices.Contains(notListed, section.Title) {
			changes.Lists = append(changes.Lists, listView{section.Title, view.Map(section.Items, changeItem)})
		}
	}
	s.addPage("changes.html", page{layout: "changes", title: "Changes", view: changes})
}

// changeGroup returns the table of the changes of one kind.
func changeGroup(kind change.Kind, changes []change.Requirement) changeGroupView {
	var rows []changeView
	var present []*trace.Requirement
	for _, r := range changes {
		if r.Kind != kind {
			continue
		}
		rows = append(rows, changeRow(r))
		if r.After != nil {
			present = append(present, r.After)
		}
	}
	return changeGroupView{
		Kind: string(kind), Title: kind.Title(), Count: len(rows), Tally: tallyOf(present), Rows: chunks(rows),
	}
}

func changeRow(r change.Requirement) changeView {
	row := changeView{ID: r.ID, Text: r.Latest().Statement()}
	if r.Before != nil {
		row.Before = string(r.Before.Verdict)
	}
	if r.After != nil {
		row.After = string(r.After.Verdict)
		row.URL = RowPath(r.After)
		row.RemedyHTML = remedyHTML(r.After)
		row.Waiver = waiverOf(r.After)
	}
	if r.TextChanged {
		row.Words = trace.WordDiff(r.Before.Statement(), r.After.Statement())
	}
	return row
}

func changeItem(item outline.Item) itemView {
	return itemView{link{Text: item.Name, URL: item.Link}, item.Text, trace.WordDiff(item.Before, item.After)}
}

// comparison publishes a screenshot as it was and as it is.
func (s *Site) comparison(shot change.Screenshot) comparisonView {
	before, after, err := s.opts.Change.Pictures(shot)
	if err != nil {
		s.errorf("unreadable", cmp.Or(shot.After, shot.Before), 0, "%v; restore the file", err)
	}
	return comparisonView{
		Name:   shot.Name,
		Before: s.picture("changes/before/", shot.Before, before),
		After:  s.picture("changes/after/", shot.After, after),
	}
}

// picture publishes one side of a changed screenshot, and returns its URL, or "" for none.
func (s *Site) picture(folder, file string, data []byte) string {
	if data == nil {
		return ""
	}
	if extOf(file) == ".svg" {
		data = inertSVG(data)
	}
	s.addFile(folder+file, file, data)
	return escapePath(folder + file)
}
