package site

import (
	"html"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/site/linkcheck"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/markdown"
)

// manualView is a manual test with all that its protocols record.
type manualView struct {
	Anchor, Title, Status, Outcome string
	Requirements                   []link
	// Record is the run that stands, and Earlier those that it replaces, or nil.
	Record  recordView
	Earlier *recordView
}

// recordView is some rows of a protocol.
type recordView struct {
	// Facts are the cells that all of the rows share. Header and Rows hold the others.
	Facts  []columnView
	Header []string
	Rows   []recordRowView
	// Places are where the rows start in each file.
	Places []link
	Shots  []figureView
	// Files are the other attachments. One that is missing or left out has no URL.
	Files []link
}

type recordRowView struct {
	Status, Outcome string
	CellsHTML       []string
}

// addManual adds a manual test to the page once, and links it from a row.
func (m *evidenceMaker) addManual(t *trace.Test, row *moreView) {
	if t.Manual() == nil {
		return
	}
	if m.manual == nil {
		m.manual = map[*trace.Test]string{}
	}
	if m.manual[t] == "" {
		publish := func(file string) string { return urlOf(m.pagePath, m.publishFile(file)) }
		v := manualMaker{Site: m.Site, publish: publish}.test(t, len(m.manual)+1)
		v.Requirements = view.Map(m.p.Proves(t), func(r *trace.Requirement) link {
			return link{Text: r.ID, URL: "../" + RowPath(r)}
		})
		m.manual[t] = v.Anchor
		m.evidence.Manual = append(m.evidence.Manual, v)
	}
	row.Files = append(row.Files, link{Text: "The record of " + t.Title, URL: "#" + m.manual[t]})
}

// manualMaker makes the views of manual tests for one page.
type manualMaker struct {
	*Site
	// publish returns the URL of an attachment, or "" if the page cannot lead to it.
	publish func(file string) string
}

// test returns the view of a test, which is the page's manual test of that number.
func (m manualMaker) test(t *trace.Test, number int) manualView {
	v := manualView{
		Anchor: "pb-manual-" + strconv.Itoa(number), Title: t.Title, Status: string(t.Status), Outcome: t.Outcome(),
		Record: m.record(t.Manual().Rows),
	}
	if len(t.Manual().Earlier) > 0 {
		v.Earlier = new(m.record(t.Manual().Earlier))
	}
	return v
}

func (m manualMaker) record(rows []trace.ManualRow) (record recordView) {
	var names []string
	cells := make([]map[string]string, len(rows))
	for i := range rows {
		row := &rows[i]
		if i == 0 || row.File != rows[i-1].File {
			record.Places = append(record.Places, m.placeLink(row.File, row.Line))
		}
		resolve := m.attach(row, &record)
		cells[i] = map[string]string{"Tester": html.EscapeString(row.Tester), "Date": row.Date}
		for _, c := range row.Columns {
			names = appendNew(names, c.Name)
			cells[i][c.Name] = view.Join("<br>", cells[i][c.Name], linesHTML(c.Value, row.File, resolve))
		}
		record.Rows = append(record.Rows, recordRowView{Status: string(row.Status), Outcome: row.Outcome()})
	}
	for _, name := range appendNew(appendNew(names, "Tester"), "Date") {
		record.addColumn(name, view.Map(cells, func(row map[string]string) string { return row[name] }))
	}
	return record
}

// addColumn adds a column to the table or, if all rows have the same cell, to the facts.
func (r *recordView) addColumn(name string, cells []string) {
	if slices.ContainsFunc(cells, func(cell string) bool { return cell != cells[0] }) {
		r.Header = append(r.Header, name)
		for i, cell := range cells {
			r.Rows[i].CellsHTML = append(r.Rows[i].CellsHTML, cell)
		}
	} else if cells[0] != "" {
		r.Facts = append(r.Facts, columnView{name, cells[0]})
	}
}

// linesHTML renders a cell of a protocol, line by line. Those of a spreadsheet are not Markdown.
func linesHTML(cell, file string, resolve markdown.Resolver) string {
	c := cells{resolve: resolve, plain: !isMarkdown(file)}
	return strings.Join(view.Map(strings.Split(cell, "\n"), c.html), "<br>")
}

// attach adds the attachments of a row to its record, and returns what resolves the row's links.
func (m manualMaker) attach(row *trace.ManualRow, record *recordView) markdown.Resolver {
	urls := map[string]string{}
	for _, a := range m.p.Attachments(row) {
		if a.File == "" {
			m.missingAttachment(row, a.Name)
			record.Files = appendNew(record.Files, link{Text: a.Name + " (missing)"})
			continue
		}
		url := m.publish(a.File)
		urls[a.Name] = url
		if name := path.Base(a.File); url != "" && project.IsImage(name) {
			record.Shots = appendNew(record.Shots, figureView{URL: url, Alt: "The attachment " + name, Caption: name})
		} else if m.gatherer.Admits(a.File) {
			record.Files = appendNew(record.Files, link{Text: a.File, URL: url})
		}
	}
	for _, destination := range row.Links {
		if url := webURL(destination); url != "" {
			record.Files = appendNew(record.Files, link{Text: url, URL: url})
		}
	}
	return func(destination string, _ bool) (string, bool) {
		if linkcheck.IsExternal(destination) {
			return safeURL(destination), false
		}
		return urls[parseTarget(destination).file], false
	}
}

// missingAttachment is a warning: a signed record is not to be edited to mend a build.
func (s *Site) missingAttachment(row *trace.ManualRow, name string) {
	var diags trace.Diagnostics
	diags.Warnf("missing-attachment", row.File, row.Line,
		"the attachment %s is missing; put the file beside the protocol, or mend its name", name)
	s.report(diags)
}
