package source

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// Mentions are the headings, list items and rows of a matrix that declare nothing,
// and may open with an ID. Only the IDs of all matrices can tell.
type Mentions []mention

type mention struct {
	// text starts at the first word.
	text string
	line int
	// what names the kind of place, after its worksheet if it has one.
	what string
	// needsColon is set for a line of a paragraph, which may start with any word.
	needsColon bool
	// id is set where the words show that it is a requirement's, whatever its family.
	id string
}

// Unread warns of each mention that opens with an undeclared ID of a declared family, or that demands something.
func (mentions Mentions) Unread(file string, declared *trace.Declared) (diags trace.Diagnostics) {
	for _, m := range mentions {
		id := cmp.Or(declared.Opening(m.text), m.id)
		_, known := declared.Index(id)
		if id == "" || known {
			continue
		}
		if m.needsColon && !strings.HasPrefix(strings.TrimLeft(m.text[len(id):], "*_` "), ":") {
			continue
		}
		diags.Warnf("unread-requirement", file, m.line,
			"%s opens with %s, which no matrix declares, so it is not counted; "+
				"make it a matrix's row or `### %s: title` with its text, "+
				"or put a word before an ID that is only cited",
			m.what, id, id)
	}
	return diags
}

// without drops the mentions that open with one of the IDs.
func (mentions Mentions) without(ids map[string]bool) Mentions {
	if len(ids) == 0 {
		return mentions
	}
	return slices.DeleteFunc(mentions, func(m mention) bool {
		id, _ := knownOpening(m.text, func(id string) bool { return ids[id] })
		return id != ""
	})
}

// mentionsOf lists a document's mentions. declaring holds the lines that are a requirement's.
func mentionsOf(doc *table.Document, named registry.Reading, declaring lineSet) (mentions Mentions) {
	inRemovals := removalsOf(doc.Headings)
	add := func(text string, m mention) {
		if declaring.has(m.line) || (m.needsColon && !hasDigit(text[:strings.LastIndexByte(text, ':')+1])) {
			return
		}
		m.text = openingWords(text)
		if m.text != "" && !inRemovals(m.line) {
			mentions = append(mentions, m)
		}
	}
	for _, h := range doc.Headings {
		add(h.Text, mention{line: h.Line, what: "this heading"})
		for _, line := range h.Underlined[min(1, len(h.Underlined)):] {
			add(line.Text, mention{line: line.Number, what: "this line", needsColon: true})
		}
	}
	for _, line := range doc.Prose {
		// A list item needs no colon after its ID. Nor does HTML, or a failed row or heading.
		isMarked := line.Item || strings.ContainsAny(line.Text[:1], "<|#") || strings.HasPrefix(line.Text, "•")
		m := mention{line: line.Number, what: "this line", needsColon: !isMarked}
		if line.Item && len(doc.Tables) > 0 {
			m.id = demandingID(line)
		}
		add(line.Text, m)
	}
	for _, row := range doc.Strays {
		// A table that is turned on its side has the row "ID | REQ-1".
		if len(row.Cells) == 2 && opensWithID(row.Cells[1]) && table.Column(row.Cells[:1], IDHeaders...) == 0 {
			add(row.Cells[1], mention{line: row.Line, what: row.Where + "the value of this row"})
		}
		add(firstWithLetter(row.Cells), mention{line: row.Line, what: row.Where + "this row"})
	}
	for _, t := range doc.Tables {
		id, _ := columnsOf(t.Header, named)
		what := t.Where + "this row"
		for _, row := range t.Rows {
			add(firstWithLetter(row.Cells[:id]), mention{line: row.Line, what: what})
		}
	}
	return mentions
}

// demandingID returns the ID of an item such as "FR-1: It MUST total", or "". A table
// of anything else with IDs, such as one of references, keeps such items from being read.
func demandingID(line table.Line) string {
	demands := func(word string) bool { return strings.Contains(line.Text, word) }
	if !slices.ContainsFunc([]string{" shall ", " SHALL ", " must ", " MUST "}, demands) {
		return ""
	}
	o, found := lineOpening(line)
	if !found || o.shape != strongShape {
		return ""
	}
	return o.id
}

// removalsHeading matches a folded heading that says only that requirements were
// taken out, as "Removed requirements" does and "Removed accounts" does not.
var removalsHeading = regexp.MustCompile(`^(?:\d|ai|review|requirements?)*` +
	`(?:removals|removed|deleted|retired|withdrawn|superseded|obsolete|dropped)` +
	`(?:and|or|merges|merged|requirements?|rows|ids|stories)*$`)

// removalsOf returns a function that tells whether a line is in a section that lists removed IDs.
func removalsOf(headings []table.Heading) func(line int) bool {
	listsRemovals := map[int]bool{}
	return func(line int) bool {
		i := sort.Search(len(headings), func(i int) bool { return headings[i].Line > line }) - 1
		lists, known := listsRemovals[i]
		if !known && i >= 0 {
			lists = removalsHeading.MatchString(trace.Fold(headings[i].Text))
			listsRemovals[i] = lists
		}
		return lists
	}
}

// firstWithLetter passes over the cells that are empty, or only number their row.
func firstWithLetter(cells []string) string {
	i := slices.IndexFunc(cells, hasLetter)
	if i < 0 {
		return ""
	}
	return cells[i]
}

// maxOpening is how much of a text is searched for the ID that opens it.
const maxOpening = 400

var htmlTag = regexp.MustCompile(`<[^<>]*>`)

// openingWords returns a text from its first word on, or "" if that can be no ID of a family.
func openingWords(text string) string {
	text = text[:min(len(text), maxOpening)]
	if !strings.ContainsAny(text, "0123456789") {
		return ""
	}
	return table.Plain(fromFirstWord(text))
}

// fromFirstWord drops the numbers, boxes, emoji, tags and marks before a text's first word.
func fromFirstWord(text string) string {
	if strings.Contains(text, "<") {
		text = htmlTag.ReplaceAllString(text, " ")
	}
	for text != "" {
		word, rest, _ := strings.Cut(text, " ")
		if hasLetter(word) && !strings.EqualFold(word, "[x]") {
			break
		}
		text = rest
	}
	return strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
