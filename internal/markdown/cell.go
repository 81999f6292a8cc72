package markdown

import (
	"html"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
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
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(parser.NewLinkParser(), 200),
		util.Prioritized(parser.NewAutoLinkParser(), 300),
		util.Prioritized(parser.NewEmphasisParser(), 500),
	)
}

// maxCell is the longest cell that is read as Markdown. Past it, emphasis and
// brackets could take quadratic time.
const maxCell = 20_000

// Cell renders the Markdown of one cell. It is empty for an empty cell.
func Cell(cell string, resolve Resolver) string {
	if !strings.ContainsAny(cell, marks) || len(cell) > maxCell {
		return html.EscapeString(cell)
	}
	if rendered, ok := onlyCode(cell); ok {
		return rendered
	}
	return parsedCell(cell, resolve)
}

// marks are the characters that may mean something in a cell.
const marks = "`*_[<~\\&"

// onlyCode renders a cell whose only markup is plain `code`. Most cells with any
// markup are such, and the parser takes twenty times as long over one.
func onlyCode(cell string) (rendered string, ok bool) {
	if strings.Contains(cell, "``") || strings.Count(cell, "`")%2 != 0 || strings.ContainsFunc(cell, unicode.IsControl) {
		return "", false
	}
	var out strings.Builder
	out.Grow(len(cell) + len("<code></code>"))
	isCode := false
	for part := range strings.SplitSeq(strings.TrimSpace(cell), "`") {
		switch {
		case isCode && strings.TrimSpace(part) == part:
			out.WriteString("<code>")
			out.WriteString(html.EscapeString(part))
			out.WriteString("</code>")
		case !isCode && !strings.ContainsAny(part, marks):
			out.WriteString(html.EscapeString(part))
		default:
			return "", false
		}
		isCode = !isCode
	}
	return out.String(), true
}

func parsedCell(cell string, resolve Resolver) string {
	line := strings.TrimSpace(strings.ReplaceAll(cell, "\n", " "))
	doc := parse(cellMarkdown(), line)
	if strings.ContainsAny(line, "[<") { // no link starts otherwise
		doc.ResolveLinks(resolve)
	}
	return strings.TrimSuffix(strings.TrimPrefix(doc.HTML(doc.Root), "<p>"), "</p>\n")
}

var codeSpan = regexp.MustCompile("`([^`]*)`")

// Message renders one of provedby's own messages, whose only markup is `code`.
func Message(message string) string {
	return codeSpan.ReplaceAllString(html.EscapeString(message), "<code>$1</code>")
}
