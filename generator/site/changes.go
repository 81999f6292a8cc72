package site

import (
	"cmp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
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
	ref := shortRef(c.Base)
	changes := changesView{
		Ref: ref, Commit: c.Base.Commit, Screenshots: s.comparisons(c.Screenshots),
		Summary: strings.ReplaceAll(c.Summary(), c.Base.Ref, ref),
	}
	for _, caveat := range c.Base.Caveats(c.Head) {
		changes.Caveats = append(changes.Caveats, strings.ReplaceAll(caveat, c.Base.Ref, ref))
	}
	for _, kind := range change.Kinds {
		if group := s.changeGroup(kind, c.Requirements); group.Count > 0 {
			changes.Groups = append(changes.Groups, group)
		}
	}
	// The page has tables and pictures for these sections, and plain lists for the others.
	notListed := append(view.Map(change.Kinds, change.Kind.Title), "Screenshots")
	for _, section := range c.Sections(RowPath) {
		if len(section.Items) > 0 && !slices.Contains(notListed, section.Title) {
			changes.Lists = append(changes.Lists, s.changeList(section))
		}
	}
	s.addPage(s.view.ChangesPath, page{layout: "changes", title: "Changes", view: changes})
}

// shortRef is the base as the user wrote it, but for a commit's hash, which is cut.
func shortRef(base *change.Base) string {
	if len(base.Ref) == len(base.Commit) && strings.Trim(base.Ref, "0123456789abcdefABCDEF") == "" {
		return base.Ref[:7]
	}
	return base.Ref
}

// changeGroup returns the table of the changes of one kind.
func (s *Site) changeGroup(kind change.Kind, changes []change.Requirement) changeGroupView {
	sources := s.sourcesFor(s.view.ChangesPath)
	var rows []changeView
	var present []*trace.Requirement
	for _, r := range changes {
		if r.Kind != kind {
			continue
		}
		rows = append(rows, changeRow(r, sources.of(r.Latest())))
		if r.After != nil {
			present = append(present, r.After)
		}
	}
	return changeGroupView{
		Kind: string(kind), Title: kind.Title(), Count: len(rows), Tally: tallyOf(present), Rows: chunks(rows),
	}
}

func changeRow(r change.Requirement, source *sourceFile) changeView {
	latest := r.Latest()
	row := changeView{ID: r.ID, Text: latest.Statement(), TextHTML: source.fullText(latest), Steps: source.steps(latest)}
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
		row.Words = source.edit(r.Before.Statement(), r.After.Statement())
	}
	return row
}

func (s *Site) changeList(section outline.Section) listView {
	sources := s.sourcesFor(s.view.ChangesPath)
	list := listView{Title: section.Title, Count: len(section.Items)}
	for _, item := range section.Items {
		shown := itemView{Name: link{Text: item.Name, URL: item.Link}, Text: item.Text}
		source := &cells{plain: true}
		// An item is named after a requirement or, as "ID: column", after one of its cells.
		id, column, _ := strings.Cut(item.Name, ": ")
		if r := s.p.Requirement(id); r != nil && (column == "" || section.Title == "Matrix columns") {
			source = &sources.of(r).cells
			shown.Name.URL = RowPath(r)
		}
		if column != "" && !source.plain {
			shown.Text = cellEdit(item.Text)
		}
		shown.Words = source.edit(item.Before, item.After)
		list.Items = append(list.Items, shown)
	}
	if section.Title == "Tests" {
		list.Items = foldChangedTests(s.opts.Change.Tests, list.Items)
	}
	return list
}

// comparisons shows each changed screenshot with its module, and the rows that it serves.
func (s *Site) comparisons(shots []change.Screenshot) (all []comparisonView) {
	if len(shots) == 0 {
		return nil
	}
	rows := s.rowsOfShots()
	for _, shot := range shots {
		v := s.comparison(shot)
		v.ID, v.Caption = s.nameOfShot(shot.Name)
		if m := s.p.Module(shot.Set); m != nil && m.Live {
			v.Module = link{Text: m.Title, URL: escapePath(EvidencePage(m.Name))}
		} else if shot.Set != registry.SharedSet {
			v.Module.Text = shot.Set
		}
		served := slices.Compact(rows[shot.After])
		if own := s.p.Requirement(shot.ID); own != nil && !slices.Contains(served, own) {
			served = append(served, own)
		}
		v.Rows = view.Map(served, relativeFromRoot)
		all = append(all, v)
	}
	return all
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
