package site

import (
	"bytes"
	"html"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// resolver says where a link or an image leads. With no URL it becomes text. An
// image that may not be embedded, such as one on another host, becomes a link.
type resolver func(destination string, image bool) (url string, embed bool)

// cellMarkdown reads a table's cell: no blocks, and no HTML, which stays text.
var cellMarkdown = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300), util.Prioritized(parser.NewEmphasisParser(), 500)),
	)), goldmark.WithExtensions(extension.Strikethrough))
})

var documentMarkdown = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(htmlAsText{}, 0))))
})

// maxCell is the longest cell that is read as Markdown. Past it, emphasis and
// brackets could take quadratic time.
const maxCell = 20_000

// cellHTML renders the Markdown of one cell. It is empty for an empty cell.
func cellHTML(cell string, resolve resolver) string {
	if !strings.ContainsAny(cell, "`*_[<~\\&") || len(cell) > maxCell {
		return html.EscapeString(cell)
	}
	source := []byte(strings.TrimSpace(strings.ReplaceAll(cell, "\n", " ")))
	doc := cellMarkdown().Parser().Parse(text.NewReader(source))
	if strings.ContainsAny(cell, "[<") {
		resolveLinks(doc, source, resolve)
	}
	out := cellBuffers.Get().(*cellBuffer) //nolint:errcheck,forcetypeassert // the pool holds nothing else
	defer cellBuffers.Put(out)
	out.Reset()
	_ = cellMarkdown().Renderer().Render(out, source, doc) // a buffer takes all
	return strings.TrimSuffix(strings.TrimPrefix(out.String(), "<p>"), "</p>\n")
}

// cellBuffer spares goldmark from making a 4 KB writer for each cell.
type cellBuffer struct{ bytes.Buffer }

func (b *cellBuffer) Buffered() int { return b.Len() }
func (b *cellBuffer) Flush() error  { return nil }

var cellBuffers = sync.Pool{New: func() any { return new(cellBuffer) }}

// resolveLinks points each link and image of a document where resolve says.
func resolveLinks(doc ast.Node, source []byte, resolve resolver) {
	var nodes []ast.Node
	_ = ast.Walk(doc, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if kind := n.Kind(); entering && (kind == ast.KindLink || kind == ast.KindImage || kind == ast.KindAutoLink) {
			nodes = append(nodes, n)
		}
		return ast.WalkContinue, nil
	})
	for _, node := range nodes {
		var replacement ast.Node
		switch n := node.(type) {
		case *ast.AutoLink:
			if url, _ := resolve(string(n.URL(source)), false); url != "" || n.AutoLinkType == ast.AutoLinkEmail {
				continue
			}
			replacement = ast.NewString([]byte("<" + string(n.Label(source)) + ">"))
		case *ast.Link:
			if url, _ := resolve(unescapeMarkdown(n.Destination), false); url != "" {
				n.Destination = []byte(url)
				continue
			}
		case *ast.Image:
			url, embed := resolve(unescapeMarkdown(n.Destination), true)
			if n.Destination = []byte(url); embed {
				continue
			}
			if !n.HasChildren() {
				n.AppendChild(n, ast.NewString([]byte("image")))
			}
			if url != "" && n.Parent().Kind() != ast.KindLink {
				asLink := ast.NewLink()
				asLink.Destination, replacement = n.Destination, asLink
			}
		}
		replace(node, replacement)
	}
}

// replace puts a node's children under another node in its place or, with none, in its place.
func replace(node, with ast.Node) {
	parent := node.Parent()
	for node.HasChildren() {
		if with != nil {
			with.AppendChild(with, node.FirstChild())
		} else {
			parent.InsertBefore(parent, node, node.FirstChild())
		}
	}
	if with != nil {
		parent.InsertBefore(parent, node, with)
	}
	parent.RemoveChild(parent, node)
}

func unescapeMarkdown(raw []byte) string {
	return html.UnescapeString(string(util.UnescapePunctuations(raw)))
}

// destinations yields each link of a document, and whether it is an image.
func destinations(source []byte) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		_ = ast.Walk(documentMarkdown().Parser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			more := true
			if n, ok := node.(*ast.Link); ok && entering {
				more = yield(string(n.Destination), false)
			} else if n, ok := node.(*ast.Image); ok && entering {
				more = yield(string(n.Destination), true)
			}
			if !more {
				return ast.WalkStop, nil
			}
			return ast.WalkContinue, nil
		})
	}
}

// prose renders a document, or returns nil for one that says nothing. The page
// has its own title, so a first-level heading moves down a level.
func prose(markdown string, resolve resolver) *proseView {
	source := []byte(markdown)
	doc := documentMarkdown().Parser().Parse(text.NewReader(source))
	resolveLinks(doc, source, resolve)
	view, taken := &proseView{}, map[string]int{}
	var out cellBuffer
	flush := func() {
		if strings.TrimSpace(out.String()) != "" {
			view.Blocks = append(view.Blocks, blockView{HTML: out.String()})
		}
		out.Reset()
	}
	for block := doc.FirstChild(); block != nil; block = block.NextSibling() {
		if h, ok := block.(*ast.Heading); ok {
			title := plainText(h, source)
			anchor := slug(title, taken)
			h.SetAttributeString("id", []byte(anchor))
			if h.Level = max(h.Level, 2); h.Level <= 3 {
				view.Contents = append(view.Contents, headingView{anchor, title, h.Level == 3})
			}
		}
		if image, ok := block.FirstChild().(*ast.Image); ok && block.Kind() == ast.KindParagraph && block.ChildCount() == 1 {
			flush()
			figure := &figureView{URL: string(image.Destination), Alt: plainText(image, source), Caption: unescapeMarkdown(image.Title)}
			view.Blocks = append(view.Blocks, blockView{Figure: figure})
			continue
		}
		_ = documentMarkdown().Renderer().Render(&out, source, block) // a buffer takes all
	}
	if flush(); len(view.Blocks) == 0 {
		return nil
	}
	return view
}

// paragraphsHTML renders a short text that has no headings or figures to list.
func paragraphsHTML(markdown string, resolve resolver) string {
	source := []byte(markdown)
	doc := documentMarkdown().Parser().Parse(text.NewReader(source))
	resolveLinks(doc, source, resolve)
	var out cellBuffer
	_ = documentMarkdown().Renderer().Render(&out, source, doc) // a buffer takes all
	return out.String()
}

func plainText(node ast.Node, source []byte) string {
	var out strings.Builder
	_ = ast.Walk(node, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if t, ok := n.(*ast.Text); ok && entering {
			if out.WriteString(unescapeMarkdown(t.Value(source))); t.SoftLineBreak() {
				out.WriteByte(' ')
			}
		}
		return ast.WalkContinue, nil
	})
	return out.String()
}

// slug makes a heading's anchor as GitHub does, so that a document's links hold in both places.
func slug(title string, taken map[string]int) string {
	anchor := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, title)
	if taken[anchor]++; taken[anchor] > 1 || anchor == "" {
		return anchor + "-" + strconv.Itoa(taken[anchor]-1)
	}
	return anchor
}

// htmlAsText shows a document's HTML as text. It drops comments, and keeps the
// few tags that Markdown has no way to write.
type htmlAsText struct{}

var (
	htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)
	keptTag     = regexp.MustCompile(`(?i)&lt;(/?(?:br|sub|sup|kbd|details|summary) ?/?|a (?:id|name)=&#34;[\w.-]+&#34;&gt;&lt;/a)&gt;`)
)

// RegisterFuncs takes over the two kinds of node that hold HTML.
func (htmlAsText) RegisterFuncs(to renderer.NodeRendererFuncRegisterer) {
	render := func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkSkipChildren, nil
		}
		var raw []byte
		switch n := node.(type) {
		case *ast.RawHTML:
			raw = n.Segments.Value(source)
		case *ast.HTMLBlock:
			if raw = n.Lines().Value(source); n.HasClosure() {
				raw = append(raw, n.ClosureLine.Value(source)...)
			}
		}
		escaped := html.EscapeString(string(htmlComment.ReplaceAll(raw, nil)))
		_, err := w.WriteString(keptTag.ReplaceAllStringFunc(escaped, html.UnescapeString))
		return ast.WalkSkipChildren, err
	}
	to.Register(ast.KindRawHTML, render)
	to.Register(ast.KindHTMLBlock, render)
}
