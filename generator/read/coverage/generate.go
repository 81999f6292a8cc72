package coverage

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/trace"
)

// line is a generated row: a test, with the requirements that it names and those
// that a hand-written row lends it.
type line struct {
	test        *trace.Test
	named, lent []string
}

// Tables returns the generated part of a document, with a table for each tier of
// the tests that trace to the requirements. It holds no status, so it changes
// only when a trace does. It is empty where there are no traces.
func Tables(requirements []*trace.Requirement) string {
	byTest := map[*trace.Test]*line{}
	var lines []*line
	for _, r := range requirements {
		for _, t := range r.Traces {
			if t.Test.Outside {
				continue
			}
			l := byTest[t.Test]
			if l == nil {
				l = &line{test: t.Test}
				byTest[t.Test], lines = l, append(lines, l)
			}
			if t.Via == trace.ViaCoverage {
				l.lent = append(l.lent, r.ID)
			} else {
				l.named = append(l.named, r.ID)
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b *line) int { return cmp.Compare(a.test.Tier, b.test.Tier) })
	var out strings.Builder
	var last string
	for i, l := range lines {
		if i == 0 || l.test.Tier != lines[i-1].test.Tier {
			out.WriteString("\n## Traced " + escape(l.test.Tier) + " tests\n\n| Requirement ID | Source matrix rows | Issue | Test |\n| --- | --- | --- | --- |\n")
			last = ""
		}
		if row := l.String(); row != last { // as when one test runs in several browsers
			out.WriteString(row)
			last = row
		}
	}
	return out.String()
}

func (l *line) String() string {
	var issues []string
	for _, n := range trace.IssueRefs(l.test) {
		issues = append(issues, "#"+strconv.Itoa(n))
	}
	cells := []string{escape(strings.Join(l.named, ", ")), escape(strings.Join(l.lent, ", ")), strings.Join(issues, ", "), escape(l.test.FullTitle())}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

// escape keeps a title text in a table's cell.
func escape(text string) string {
	if !strings.ContainsAny(text, "\\`*_[]<&|~\n\r") {
		return text
	}
	isWord := func(i int) bool { return i >= 0 && i < len(text) && trace.Fold(text[i:i+1]) != "" }
	var out strings.Builder
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n' || c == '\r':
			out.WriteByte(' ')
		case c == '<':
			out.WriteString("&lt;") // a backslash would leave a marker whole
		case strings.IndexByte("\\`*[]&|~", c) >= 0 || c == '_' && (!isWord(i-1) || !isWord(i+1)):
			out.WriteByte('\\')
			fallthrough
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// padding is what a formatter such as Prettier changes in a table.
var padding = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s+|-{3,}`) })

// With returns the document's text with other generated tables, and whether they
// differ from those that it has. All that is outside the markers stays as it is.
// d is nil for a module that has no document yet, which then gets the title.
func (d *Document) With(title, tables string) (text string, stale bool) {
	block := beginGenerated + "\n<!-- `provedby coverage` writes the tables from here to the closing marker. Add your own rows above. -->\n" + tables + "\n" + endGenerated
	switch {
	case d == nil:
		return "# " + escape(title) + " requirement coverage\n\n" + block + "\n", tables != ""
	case d.generated == span{}:
		return strings.TrimRight(d.Source, "\n") + "\n\n" + block + "\n", tables != ""
	}
	old := d.Source[d.generated.start:d.generated.end]
	stale = old != block && padding().ReplaceAllString(old, "") != padding().ReplaceAllString(block, "")
	return d.Source[:d.generated.start] + block + d.Source[d.generated.end:], stale
}
