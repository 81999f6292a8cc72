package site

import (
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
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/provedby/provedby/internal/markdown"
)

var documentMarkdown = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(htmlAsText{}, 0))))
})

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
func prose(document string, resolve markdown.Resolver) *proseView {
	source := []byte(document)
	doc := documentMarkdown().Parser().Parse(text.NewReader(source))
	markdown.ResolveLinks(doc, source, resolve)
	view, taken := &proseView{}, map[string]int{}
	var out markdown.Buffer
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
			figure := &figureView{URL: string(image.Destination), Alt: plainText(image, source), Caption: markdown.Unescape(image.Title)}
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
func paragraphsHTML(document string, resolve markdown.Resolver) string {
	source := []byte(document)
	doc := documentMarkdown().Parser().Parse(text.NewReader(source))
	markdown.ResolveLinks(doc, source, resolve)
	var out markdown.Buffer
	_ = documentMarkdown().Renderer().Render(&out, source, doc) // a buffer takes all
	return out.String()
}

func plainText(node ast.Node, source []byte) string {
	var out strings.Builder
	_ = ast.Walk(node, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if t, ok := n.(*ast.Text); ok && entering {
			if out.WriteString(markdown.Unescape(t.Value(source))); t.SoftLineBreak() {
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
