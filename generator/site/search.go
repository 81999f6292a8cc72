package site

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/markdown"
)

// searchIndex is a script, since a page that is opened from disk can load one but cannot
// fetch. It lists places, each as its title, its URL and then its entries, with no markup:
//
//	[ID, verdict, statement and then a line for each column, titles of tests...]
//	["", outcome, title] for a test that is in no row
//	["", "", text] for the place's own text
//
// The title of a parameterised test is followed by a line for each case.
const searchIndex = "assets/search-index.js"

// addSearch adds the search page and its index, once all other pages are planned.
func (s *Site) addSearch() {
	lines := []piece{s.spool.add([]byte("window.provedbyIndex=["))}
	add := func(pagePath string) {
		lines = append(lines, s.index[pagePath]...)
		delete(s.index, pagePath)
	}
	for _, m := range s.live {
		add(EvidencePage(m.Name))
	}
	for _, pagePath := range slices.Sorted(maps.Keys(s.index)) {
		add(pagePath)
	}
	lines = append(lines, s.spool.add([]byte("]\n")))
	s.addFile(searchIndex, "", nil)
	s.files[searchIndex].join = func() (io.ReadCloser, error) { return s.spool.join(lines) }
	checksum := crc32.NewIEEE()
	for _, line := range lines {
		checksum.Write(binary.BigEndian.AppendUint32(nil, line.checksum))
	}
	// With the checksum, a browser does not use the index of an earlier build.
	url := fmt.Sprintf("%s?v=%08x", searchIndex, checksum.Sum32())
	s.addPage(searchPage, page{layout: "search", title: "Search", view: searchView{url}})
}

// indexPlace lets the search find a page or, with an anchor, a part of it.
func (s *Site) indexPlace(title, pagePath, anchor string, entries ...[]string) {
	if s.isPlanned {
		return // a view is being remade
	}
	url := escapePath(pagePath)
	if anchor != "" {
		url += "#" + anchor
	}
	line := s.spool.add(indexLine(title, url, entries))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.index[pagePath] = append(s.index[pagePath], line)
}

// indexLine writes a place as JSON. It measures the line first, since a module's is large.
func indexLine(title, url string, entries [][]string) []byte {
	const punctuation = 4
	size := len(title) + len(url) + 3*punctuation
	for _, entry := range entries {
		for _, text := range entry {
			size += len(text) + punctuation
		}
	}
	line := appendQuoted(append(make([]byte, 0, size), '['), title, url)
	for _, entry := range entries {
		line = append(appendQuoted(append(line, ",["...), entry...), ']')
	}
	return append(line, "],\n"...)
}

func appendQuoted(line []byte, texts ...string) []byte {
	for i, text := range texts {
		if i > 0 {
			line = append(line, ',')
		}
		line, _ = jsontext.AppendQuote(line, text) // it mends bad UTF-8
	}
	return line
}

func textEntry(parts ...string) []string { return []string{"", "", view.Join(" ", parts...)} }

func testEntry(t testView) []string { return []string{"", t.Outcome, testText(&t)} }

func testText(t *testView) string {
	if t.Cases == nil {
		return t.Title
	}
	return t.Title + "\n" + t.Cases.Titles
}

// indexRows lets the search find an evidence page's module, rows and other tests. rows are
// those of requirements. One that several modules show is found in the first.
func (m *evidenceMaker) indexRows(requirements []*trace.Requirement, rows []rowView, counted int) {
	head := m.evidence.Module
	entries := make([][]string, 0, 1+len(rows)+len(m.evidence.Unlinked))
	entries = append(entries, textEntry(head.Blurb))
	for i, r := range requirements {
		if r.Modules[0] != m.module {
			continue
		}
		entry := m.rowEntry(r, &rows[i])
		if i >= counted {
			entry[1] = "not counted"
		}
		entries = append(entries, entry)
	}
	entries = append(entries, view.Map(m.evidence.Unlinked, testEntry)...)
	m.indexPlace(head.Title, m.pagePath, "", entries...)
	for _, section := range m.evidence.Sections {
		m.indexPlace(head.Title+" › "+section.Title, m.pagePath, section.Anchor, textEntry(section.Above))
	}
	for _, test := range m.evidence.Manual {
		m.indexPlace(head.Title+" › "+test.Title, m.pagePath, test.Anchor, recordEntry(test.Record))
	}
}

// recordEntry holds all cells of a manual test's record.
func recordEntry(record recordView) []string {
	cells := view.Map(record.Facts, func(fact columnView) string { return fact.HTML })
	for _, row := range record.Rows {
		cells = append(cells, row.CellsHTML...)
	}
	return textEntry(view.Join(" · ", view.Map(cells, markdown.Plain)...))
}

func (m *evidenceMaker) rowEntry(r *trace.Requirement, row *rowView) []string {
	source := m.sources.of(r)
	var text strings.Builder
	text.WriteString(markdown.Plain(row.TextHTML))
	if row.More != nil {
		for _, step := range row.More.Steps {
			text.WriteString(" " + step.Name + " " + markdown.Plain(step.HTML))
		}
	}
	if text.Len() == 0 {
		text.WriteString("Its text is missing.")
	}
	for _, column := range r.Columns {
		if !column.InStatement && column.Step() == "" {
			text.WriteByte('\n')
			text.WriteString(markdown.Plain(source.repeated(column.Value)))
		}
	}
	entry := make([]string, 0, 3+len(row.Tests))
	entry = append(entry, r.ID, row.Verdict, text.String())
	for i := range row.Tests {
		entry = append(entry, testText(&row.Tests[i]))
	}
	return entry
}

// indexProse lets the search find each section of a document.
func (s *Site) indexProse(title, pagePath string, sections []proseSection) {
	for _, section := range sections {
		s.indexPlace(view.Join(" › ", title, section.title), pagePath, section.anchor, textEntry(section.words...))
	}
}

// indexAPI lets the search find each function and field of an API page.
func (s *Site) indexAPI(title, pagePath string, api apiView) {
	fieldEntry := func(f fieldView) []string { return textEntry(f.Name+":", markdown.Plain(f.DescriptionHTML)) }
	s.indexPlace(title, pagePath, "", textEntry(markdown.Plain(api.DescriptionHTML)))
	for _, f := range slices.Concat(api.Factory, api.Methods, api.Declarations) {
		words := []string{f.Signature, markdown.Plain(f.DescriptionHTML)}
		for _, param := range f.Params {
			words = append(words, fieldEntry(param)...)
		}
		s.indexPlace(title+" › "+f.Name, pagePath, f.Anchor, textEntry(words...))
	}
	if len(api.Settings) > 0 {
		s.indexPlace(title+" › Settings", pagePath, "pb-settings", view.Map(api.Settings, fieldEntry)...)
	}
	if c := api.Contract; c != nil {
		entries := append(view.Map(c.Fields, fieldEntry), textEntry(c.Title, markdown.Plain(c.DescriptionHTML)))
		s.indexPlace(title+" › Data contract", pagePath, "pb-contract", entries...)
	}
}
