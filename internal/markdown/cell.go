// Package markdown renders users' Markdown as HTML in which their own HTML is
// text, and every link goes where the caller says.
package markdown

import (
	"bytes"
	"html"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// cellMarkdown reads a table's cell: no blocks, and no HTML, which stays text.
var cellMarkdown = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
		inlineParsers(),
	)), goldmark.WithExtensions(extension.Strikethrough))
})

// inlineParsers reads all inline Markdown but HTML.
func inlineParsers() parser.Option {
	return parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200),
		util.Prioritized(parser.NewAutoLinkParser(), 300), util.Prioritized(parser.NewEmphasisParser(), 500))
}

// maxCell is the longest cell that is read as Markdown. Past it, emphasis and
// brackets could take quadratic time.
const maxCell = 20_000

// Cell renders the Markdown of one cell. It is empty for an empty cell.
func Cell(cell string, resolve Resolver) string {
	if !strings.ContainsAny(cell, "`*_[<~\\&") || len(cell) > maxCell {
		return html.EscapeString(cell)
	}
	source := []byte(strings.TrimSpace(strings.ReplaceAll(cell, "\n", " ")))
	doc := cellMarkdown().Parser().Parse(text.NewReader(source))
	if strings.ContainsAny(cell, "[<") {
		ResolveLinks(doc, source, resolve)
	}
	out := buffers.Get().(*Buffer) //nolint:errcheck,forcetypeassert // the pool holds nothing else
	defer buffers.Put(out)
	out.Reset()
	_ = cellMarkdown().Renderer().Render(out, source, doc) // a buffer takes all
	return strings.TrimSuffix(strings.TrimPrefix(out.String(), "<p>"), "</p>\n")
}

// Buffer spares goldmark from making a 4 KB writer for each cell.
type Buffer struct{ bytes.Buffer }

// Buffered is how much the buffer holds.
func (b *Buffer) Buffered() int { return b.Len() }

// Flush does nothing.
func (b *Buffer) Flush() error { return nil }

var buffers = sync.Pool{New: func() any { return new(Buffer) }}

// Message renders one of provedby's own messages, whose only markup is `code`.
func Message(message string) string {
	parts := strings.Split(html.EscapeString(message), "`")
	for i := 1; i < len(parts); i += 2 {
		if i == len(parts)-1 {
			parts[i] = "`" + parts[i]
		} else {
			parts[i] = "<code>" + parts[i] + "</code>"
		}
	}
	return strings.Join(parts, "")
}
