package ui

import (
	"html/template"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// maxMarkdown is the longest text that is read as Markdown, whose emphasis and
// brackets can take quadratic time.
const maxMarkdown = 4000

// inline has no parser for HTML, which therefore stays text.
var inline = sync.OnceValue(func() goldmark.Markdown {
	spans := []util.PrioritizedValue{
		util.Prioritized(parser.NewCodeSpanParser(), 1), util.Prioritized(parser.NewLinkParser(), 2), util.Prioritized(parser.NewEmphasisParser(), 3),
	}
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)), parser.WithInlineParsers(spans...))),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(unwrapped{}, 0))),
		goldmark.WithExtensions(extension.Strikethrough))
})

// unwrapped shows paragraphs, links and images as their text alone. A matrix
// links to files of its repository, which the dashboard does not serve.
type unwrapped struct{}

// RegisterFuncs implements renderer.NodeRenderer.
func (unwrapped) RegisterFuncs(to renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindParagraph, ast.KindLink, ast.KindImage} {
		to.Register(kind, func(util.BufWriter, []byte, ast.Node, bool) (ast.WalkStatus, error) { return ast.WalkContinue, nil })
	}
}

// markdown renders the text of a behaviour, on one line.
func markdown(text string) (template.HTML, error) {
	if len(text) > maxMarkdown {
		return words(text), nil
	}
	var out strings.Builder
	err := inline().Convert([]byte(strings.Join(strings.Fields(text), " ")), &out)
	return template.HTML(out.String()), err //nolint:gosec // goldmark has escaped it
}

// words renders a message of the service, whose only markup is `code`.
func words(message string) template.HTML {
	parts := strings.Split(template.HTMLEscapeString(message), "`")
	for i := 1; i < len(parts); i += 2 {
		if i == len(parts)-1 {
			parts[i] = "`" + parts[i]
		} else {
			parts[i] = "<code>" + parts[i] + "</code>"
		}
	}
	return template.HTML(strings.Join(parts, "")) //nolint:gosec // it was escaped above
}
