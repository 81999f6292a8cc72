package source

import (
	"cmp"
	"io/fs"
	"slices"
	"sync"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

var hasMarkdownName = hasExtension(".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd", ".txt")

// markdownReader reads the requirements of a Markdown file that are no rows of a table.
type markdownReader struct {
	*collector
	doc      *table.Document
	headings []heading
	lines    func() *sourceLines
	// isProse says that the file has no matrix table and is not OpenFastTrace's.
	// Only then do list items, paragraphs and headings of every form declare.
	isProse bool
	// hasProseIDs says that one of those declares an ID with letters, such as FR-1.
	hasProseIDs bool
	// rows finds the requirements that the collector had before the headings were read.
	rows func() map[string]int
	// entries are what the headings and the prose declare or elaborate. byID finds those of the headings.
	entries []*entry
	byID    map[string]*entry
	// declaring holds the lines that open with an ID, and were read.
	declaring lineSet
	fields    fieldNames
}

// readMarkdown reads a file's OpenFastTrace items, the rows of its tables, and then
// the requirements that are written as headings or as prose.
func readMarkdown(fsys fs.FS, name string, named registry.Reading) (File, trace.Diagnostics) {
	c := newCollector(name, named)
	doc := c.readTables(fsys)
	if doc == nil {
		return File{}, c.diags
	}
	isOFT := isOpenFastTrace(doc)
	if isOFT {
		keepOpenFastTraceText(doc, named)
	}
	r := newMarkdownReader(c, doc)
	r.isProse = len(doc.Tables) == 0 && !isOFT && hasMarkdownName(fsys, name)
	if isOFT {
		r.addOpenFastTrace()
	}
	for _, t := range doc.Tables {
		c.addRows(t, r.sectionUnder(r.heading(t.Section)))
	}
	r.readEntries()
	r.addEntries()
	byLine := func(a, b trace.Requirement) int { return cmp.Compare(a.Line, b.Line) }
	if isOFT && len(doc.Tables)+len(r.entries) > 0 {
		slices.SortStableFunc(c.requirements, byLine)
	}
	file, diags := c.finishMatrix(doc, r.declaring)
	file.NeedsNumbered = r.needsNumbered()
	return file, diags
}

func newMarkdownReader(c *collector, doc *table.Document) *markdownReader {
	return &markdownReader{
		collector: c, doc: doc, headings: headingsOf(doc), byID: map[string]*entry{},
		lines: sync.OnceValue(func() *sourceLines { return newSourceLines(doc) }),
		rows: sync.OnceValue(func() map[string]int {
			places := make(map[string]int, len(c.requirements))
			for i := range c.requirements {
				places[c.requirements[i].ID] = i
			}
			return places
		}),
		fields: fieldNames{named: c.named, uses: map[string]fieldUse{}},
	}
}

// readEntries finds what the headings and the prose declare, and gives each its statement.
func (r *markdownReader) readEntries() {
	r.findStories()
	var openings []*opening
	if r.isProse {
		openings = r.findOpenings()
	}
	r.declareHeadings()
	r.checkSlips()
	r.findElaborations()
	r.findOwners()
	if r.isProse || r.named.Numbered {
		r.readItems(openings)
		r.tellItemsApart()
	}
	r.readStories()
	r.linkHeadings()
	r.addStatements()
}

// lineSet holds lines by their numbers.
type lineSet []bool

func (s lineSet) has(number int) bool { return number < len(s) && s[number] }

func (s *lineSet) add(number int) {
	for len(*s) <= number {
		*s = append(*s, false)
	}
	(*s)[number] = true
}
