package markdown

import (
	"html"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// blockMarkdown reads a text that a row shows whole. HTML, comments and the
// definitions of links stay text, so that no word is hidden.
var blockMarkdown = sync.OnceValue(func() goldmark.Markdown {
	blocks := parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	)
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(blocks, inlineParsers())),
		goldmark.WithExtensions(extension.Strikethrough, extension.Table),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(boldHeadings{}, 0))),
	)
})

// Blocks renders paragraphs, lists, tables, quotes and code for a place in a table's row.
func Blocks(document string, resolve Resolver) string {
	if len(document) > maxCell {
		return "<pre>" + html.EscapeString(document) + "</pre>"
	}
	return parse(blockMarkdown(), document).Render(resolve)
}

// boldHeadings writes a heading as a bold paragraph, since it is no part of the page's outline.
type boldHeadings struct{}

// RegisterFuncs takes over the headings.
func (boldHeadings) RegisterFuncs(to renderer.NodeRendererFuncRegisterer) {
	to.Register(ast.KindHeading, func(w util.BufWriter, _ []byte, _ ast.Node, entering bool) (ast.WalkStatus, error) {
		tags := "</strong></p>\n"
		if entering {
			tags = "<p><strong>"
		}
		_, err := w.WriteString(tags)
		return ast.WalkContinue, err
	})
}
