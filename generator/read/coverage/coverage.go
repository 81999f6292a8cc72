// Package coverage reads and generates the documents that tie a module's tests
// to its requirements by hand.
package coverage

import (
	"cmp"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// The tables between these two lines are generated. They show traces, and make none.
const (
	beginGenerated = "<!-- provedby:generated -->"
	endGenerated   = "<!-- /provedby:generated -->"
)

// Document is a module's coverage document.
type Document struct {
	File string
	// Rows are the hand-written rows.
	Rows []trace.CoverageRow
	*table.Document
	// generated is the part of Source from one marker through the other.
	generated span
}

// span is a range of byte offsets.
type span struct{ start, end int }

func (s span) holds(offset int) bool { return s.start <= offset && offset < s.end }

var (
	idHeaders     = []string{"Requirement ID", "Requirement IDs", "Req ID", "ID"}
	sourceHeaders = []string{"Source matrix rows", "Source matrix row", "Source rows"}
	titleHeaders  = []string{"Test", "Tests", "Test title"}
	fileHeaders   = []string{"Test file", "Test files"}
)

func isCoverage(header []string) bool {
	has := func(names []string) bool { return table.Column(header, names...) >= 0 }
	return has(idHeaders) && (has(sourceHeaders) || has(titleHeaders) || has(fileHeaders))
}

// Read reads a module's coverage document. It is nil if the file is unreadable.
func Read(fsys fs.FS, name, module string) (*Document, trace.Diagnostics) {
	tables, diags := table.Read(fsys, name, isCoverage)
	if tables == nil {
		return nil, diags
	}
	doc := &Document{File: name, Document: tables}
	start := strings.Index(doc.Source, beginGenerated)
	end := strings.LastIndex(doc.Source, endGenerated)
	if start >= 0 && end > start {
		doc.generated = span{start, end + len(endGenerated)}
	} else if start >= 0 || end >= 0 {
		diags.Errorf("coverage", name, 1+strings.Count(doc.Source[:max(start, end)], "\n"),
			"the generated tables have lost a marker; keep them between %s and %s", beginGenerated, endGenerated)
		return nil, diags
	}
	tiers := doc.tiers()
	isGenerated := func(t *table.Table) bool { return doc.generated.holds(t.Start) }
	byHand := slices.DeleteFunc(slices.Clone(doc.Tables), isGenerated)
	count := 0
	for _, t := range byHand {
		count += len(t.Rows)
	}
	doc.Rows = slices.Grow(doc.Rows, count)
	for _, t := range byHand {
		doc.addRows(t, module, cmp.Or(tiers[t.Section], trace.TierUnit))
	}
	for _, t := range doc.Tables {
		t.Rows = nil // only a table's place is needed from here on
	}
	return doc, diags
}

func (d *Document) addRows(t *table.Table, module, tier string) {
	ids := table.Column(t.Header, idHeaders...)
	sources := table.Column(t.Header, sourceHeaders...)
	issue := table.Column(t.Header, "Issue", "Issues")
	title := table.Column(t.Header, titleHeaders...)
	file := table.Column(t.Header, fileHeaders...)
	for _, row := range t.Rows {
		d.Rows = append(d.Rows, trace.CoverageRow{
			Module: module, Tier: tier, File: d.File, Line: row.Line,
			IDs: table.Plain(row.Cell(ids)), Sources: table.Plain(row.Cell(sources)),
			Issue: row.Cell(issue), Test: row.Cell(title), TestFile: row.Cell(file),
		})
	}
}

// tierWord finds the words of a heading that tell a tier.
var tierWord = regexp.MustCompile(`(?i)\b(?:(playwright|browser)|(testthat|r[ -]unit)|unit)\b`)

// tiers returns the tier of each heading's section: the one that the heading names,
// or else that of the heading around it. The title passes none on.
func (d *Document) tiers() map[int]string {
	tiers := map[int]string{}
	var enclosing [7]string // by level
	for i, h := range d.Headings {
		if d.generated.holds(h.Start) {
			tiers[i] = tiers[i-1]
			continue
		}
		tiers[i] = cmp.Or(tierIn(h.Text), enclosing[h.Level-1])
		for level := h.Level; level < len(enclosing); level++ {
			enclosing[level] = tiers[i]
		}
		if h.Level == 1 {
			clear(enclosing[:])
		}
	}
	return tiers
}

// anyTierHeading opens the heading of a tier that has no word of its own.
const anyTierHeading = "Tests of tier "

// tierIn returns the tier that a heading names, or "".
func tierIn(heading string) (tier string) {
	if name, found := strings.CutPrefix(heading, anyTierHeading); found {
		return trace.RowTier(strings.Trim(name, "` "))
	}
	words, _, _ := strings.Cut(heading, "`") // the words before a path come first
	matches := tierWord.FindAllStringSubmatch(words, -1)
	if matches == nil {
		matches = tierWord.FindAllStringSubmatch(heading, -1)
	}
	for _, m := range matches {
		if m[1] != "" {
			return trace.TierBrowser
		} else if m[2] != "" {
			return trace.TierRUnit
		}
		tier = trace.TierUnit
	}
	return tier
}
