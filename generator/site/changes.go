package site

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

// Change is the change that the site shows, or nil.
func (s *Site) Change() *change.Change { return s.opts.Change }

// admittedChange returns a change without the screenshots that are left out.
// Such a picture is not shown as it was, either.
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
	view := changesView{Ref: c.Base.Ref, Commit: c.Base.Commit, Summary: c.Summary(), Caveats: c.Base.Caveats(c.Head)}
	drawn := []string{"Screenshots"}
	for _, kind := range change.Kinds {
		var rows []changeView
		var present []*trace.Requirement
		for _, r := range c.Requirements {
			if r.Kind == kind {
				if rows = append(rows, changeOf(r)); r.After != nil {
					present = append(present, r.After)
				}
			}
		}
		if drawn = append(drawn, kind.Title()); rows != nil {
			view.Groups = append(view.Groups, changeGroupView{string(kind), kind.Title(), len(rows), tallyOf(present), chunks(rows)})
		}
	}
	for _, shot := range c.Screenshots {
		before, after, err := c.Pictures(shot)
		if err != nil {
			s.errorf("unreadable", cmp.Or(shot.After, shot.Before), 0, "%v; restore the file", err)
		}
		view.Screenshots = append(view.Screenshots, comparisonView{
			shot.Name, s.picture("changes/before/", shot.Before, before), s.picture("changes/after/", shot.After, after),
		})
	}
	for _, section := range c.Sections(RowPath) {
		if len(section.Items) == 0 || slices.Contains(drawn, section.Title) {
			continue
		}
		list := listView{Title: section.Title}
		for _, item := range section.Items {
			list.Items = append(list.Items, itemView{link{Text: item.Name, URL: item.Link}, item.Text, wordDiff(item.Before, item.After)})
		}
		view.Lists = append(view.Lists, list)
	}
	s.addPage("changes.html", page{Layout: "changes", Title: "Changes", view: view})
}

func changeOf(r change.Requirement) changeView {
	row := changeView{ID: r.ID, Text: r.Latest().Statement()}
	if r.Before != nil {
		row.Before = string(r.Before.Verdict)
	}
	if r.After != nil {
		row.After, row.URL, row.RemedyHTML, row.Waiver = string(r.After.Verdict), RowPath(r.After), remedyHTML(r.After), waiverOf(r.After)
	}
	if r.TextChanged {
		row.Words = wordDiff(r.Before.Statement(), r.After.Statement())
	}
	return row
}

// picture publishes one side of a changed screenshot, and returns its URL, or "" for none.
func (s *Site) picture(folder, file string, data []byte) string {
	if data == nil {
		return ""
	}
	if strings.EqualFold(path.Ext(file), ".svg") {
		data = inertSVG(data)
	}
	s.addFile(folder+file, source{name: file, data: [][]byte{data}})
	return escapePath(folder + file)
}
