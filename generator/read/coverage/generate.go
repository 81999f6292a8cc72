package coverage

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// row is a generated row: a test, with the requirements that it names and those
// that a hand-written row ties it to.
type row struct {
	test        *trace.Test
	named, tied []string
}

const generatedHeader = "| Requirement ID | Source matrix rows | Issue | Test |\n| --- | --- | --- | --- |\n"

// Tables returns the generated part of a document, with a table for each tier of
// the tests that trace to the requirements. It holds no status, so it changes
// only when a trace does. It is empty where there are no traces.
func Tables(requirements []*trace.Requirement) string {
	rows := rowsOf(requirements)
	slices.SortStableFunc(rows, func(a, b *row) int { return cmp.Compare(a.test.Tier, b.test.Tier) })
	var out strings.Builder
	var last string
	for i, r := range rows {
		if i == 0 || r.test.Tier != rows[i-1].test.Tier {
			out.WriteString("\n## Traced " + escape(r.test.Tier) + " tests\n\n" + generatedHeader)
			last = ""
		}
		text := r.String()
		if text != last { // one test may run in several browsers
			out.WriteString(text)
		}
		last = text
	}
	return out.String()
}

func rowsOf(requirements []*trace.Requirement) (rows []*row) {
	byTest := map[*trace.Test]*row{}
	for _, requirement := range requirements {
		for _, t := range requirement.Traces {
			if t.Test.Outside {
				continue
			}
			r := byTest[t.Test]
			if r == nil {
				r = &row{test: t.Test}
				byTest[t.Test] = r
				rows = append(rows, r)
			}
			if t.Via == trace.ViaCoverage {
				r.tied = append(r.tied, requirement.ID)
			} else {
				r.named = append(r.named, requirement.ID)
			}
		}
	}
	return rows
}

func (r *row) String() string {
	var issues []string
	for _, n := range trace.IssueRefs(r.test) {
		issues = append(issues, "#"+strconv.Itoa(n))
	}
	return "| " + escape(strings.Join(r.named, ", ")) + " | " + escape(strings.Join(r.tied, ", ")) +
		" | " + strings.Join(issues, ", ") + " | " + escape(r.test.FullTitle()) + " |\n"
}

// escape writes text for a table's cell, so that none of it is taken for Markdown.
func escape(text string) string {
	if !strings.ContainsAny(text, "\\`*_[]<&|~\n\r") {
		return text
	}
	isWord := func(i int) bool { return i >= 0 && i < len(text) && trace.Fold(text[i:i+1]) != "" }
	var out strings.Builder
	for i := range len(text) {
		c := text[i]
		isEmphasis := c == '_' && (!isWord(i-1) || !isWord(i+1))
		switch {
		case c == '\n' || c == '\r':
			out.WriteByte(' ')
		case c == '<':
			out.WriteString("&lt;") // after a backslash, the text could still hold one of our markers
		case strings.IndexByte("\\`*[]&|~", c) >= 0 || isEmphasis:
			out.WriteByte('\\')
			out.WriteByte(c)
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// padding is what a formatter such as Prettier changes in a table.
var padding = regexp.MustCompile(`\s+|-{3,}`)

// With returns the document's text with other generated tables, and whether they
// differ from those that it has. All that is outside the markers stays as it is.
// d is nil for a module that has no document yet, which then gets the title.
func (d *Document) With(title, tables string) (text string, stale bool) {
	block := beginGenerated + "\n<!-- `provedby coverage` writes the tables from here to the closing marker. " +
		"Add your own rows above. -->\n" + tables + "\n" + endGenerated
	switch {
	case d == nil:
		return titleLine(title) + block + "\n", tables != ""
	case d.generated == span{}:
		return strings.TrimRight(d.Source, "\n") + "\n\n" + block + "\n", tables != ""
	}
	old := d.Source[d.generated.start:d.generated.end]
	stale = old != block && padding.ReplaceAllString(old, "") != padding.ReplaceAllString(block, "")
	return d.Source[:d.generated.start] + block + d.Source[d.generated.end:], stale
}

func titleLine(title string) string { return "# " + escape(title) + " requirement coverage\n\n" }

// HasGenerated reports whether the document has generated tables.
func (d *Document) HasGenerated() bool { return d != nil && d.generated != span{} }
