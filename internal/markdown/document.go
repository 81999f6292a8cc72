// Package markdown renders users' Markdown as HTML in which their own HTML is
// text, and every link goes where the caller says.
package markdown

import (
	"bufio"
	"html"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// documentMarkdown reads a whole document, as GitHub does.
var documentMarkdown = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithExtensions(extension.GFM, extension.Footnote),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(htmlAsText{}, 0))),
	)
})

// Document is parsed Markdown.
type Document struct {
	Root    ast.Node
	data    []byte
	dialect goldmark.Markdown
}

// Parse parses a whole document.
func Parse(document string) Document { return parse(documentMarkdown(), document) }

func parse(dialect goldmark.Markdown, document string) Document {
	data := []byte(document)
	return Document{dialect.Parser().Parse(text.NewReader(data)), data, dialect}
}

// Render returns the document as HTML, with its links where resolve says.
func (d Document) Render(resolve Resolver) string {
	d.ResolveLinks(resolve)
	return d.HTML(d.Root)
}

// writers spares goldmark from making a 4 KB buffer for each cell of a matrix.
var writers = sync.Pool{New: func() any { return bufio.NewWriter(nil) }}

// HTML renders a node of the document.
func (d Document) HTML(node ast.Node) string {
	buffered, _ := writers.Get().(*bufio.Writer) // the pool holds nothing else
	defer writers.Put(buffered)
	var out strings.Builder
	buffered.Reset(&out)
	_ = d.dialect.Renderer().Render(buffered, d.data, node) // a Builder takes all
	return out.String()
}

// Text returns the words of a node, with no markup.
func (d Document) Text(node ast.Node) string {
	var out strings.Builder
	for _, t := range Find[*ast.Text](node) {
		out.WriteString(Unescape(t.Value(d.data)))
		if t.SoftLineBreak() {
			out.WriteByte(' ')
		}
	}
	return out.String()
}

// Find returns the nodes of a type that are root or below it, in the document's order.
func Find[T ast.Node](root ast.Node) (found []T) {
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if n, ok := node.(T); ok && entering {
			found = append(found, n)
		}
		return ast.WalkContinue, nil
	})
	return found
}

// htmlAsText shows a document's HTML as text. It drops comments, and keeps the
// few tags that Markdown has no way to write.
type htmlAsText struct{}

var (
	htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)
	// keptTag matches those tags, and an empty anchor, after they were escaped.
	keptTag = regexp.MustCompile(
		`(?i)&lt;(/?(?:br|sub|sup|kbd|details|summary) ?/?|a (?:id|name)=&#34;[\w.-]+&#34;&gt;&lt;/a)&gt;`)
)

// RegisterFuncs takes over the two kinds of node that hold HTML.
func (htmlAsText) RegisterFuncs(to renderer.NodeRendererFuncRegisterer) {
	to.Register(ast.KindRawHTML, renderHTMLAsText)
	to.Register(ast.KindHTMLBlock, renderHTMLAsText)
}

func renderHTMLAsText(w util.BufWriter, data []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkSkipChildren, nil
	}
	var raw []byte
	switch n := node.(type) {
	case *ast.RawHTML:
		raw = n.Segments.Value(data)
	case *ast.HTMLBlock:
		raw = n.Lines().Value(data)
		if n.HasClosure() {
			raw = append(raw, n.ClosureLine.Value(data)...)
		}
	}
	escaped := html.EscapeString(string(htmlComment.ReplaceAll(raw, nil)))
	_, err := w.WriteString(keptTag.ReplaceAllStringFunc(escaped, html.UnescapeString))
	return ast.WalkSkipChildren, err
}
