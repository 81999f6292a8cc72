package site

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"

	"github.com/provedby/provedby/internal/markdown"
)

// prose renders a document, or returns nil for one that says nothing.
func prose(document string, resolve markdown.Resolver) *proseView {
	doc := markdown.Parse(document)
	doc.ResolveLinks(resolve)
	v := &proseView{}
	taken := anchors{}
	// text is the HTML since the last figure.
	var text strings.Builder
	endText := func() {
		if strings.TrimSpace(text.String()) != "" {
			v.Blocks = append(v.Blocks, blockView{HTML: text.String()})
		}
		text.Reset()
	}
	for block := doc.Root.FirstChild(); block != nil; block = block.NextSibling() {
		if h, ok := block.(*ast.Heading); ok {
			title := doc.Text(h)
			anchor := taken.add(title)
			h.SetAttributeString("id", []byte(anchor))
			h.Level = max(h.Level, 2) // the page has its own h1
			if h.Level <= 3 {
				v.Contents = append(v.Contents, headingView{anchor, title, h.Level == 3})
			}
		}
		if figure := figureOf(doc, block); figure != nil {
			endText()
			v.Blocks = append(v.Blocks, blockView{Figure: figure})
		} else {
			text.WriteString(doc.HTML(block))
		}
	}
	endText()
	if len(v.Blocks) == 0 {
		return nil
	}
	return v
}

// figureOf returns the figure of a paragraph that is one image, and nil for any other block.
func figureOf(doc markdown.Document, block ast.Node) *figureView {
	image, ok := block.FirstChild().(*ast.Image)
	if !ok || block.Kind() != ast.KindParagraph || block.ChildCount() != 1 {
		return nil
	}
	return &figureView{URL: string(image.Destination), Alt: doc.Text(image), Caption: markdown.Unescape(image.Title)}
}

// anchors counts the headings of a page that have each anchor.
type anchors map[string]int

// add makes a heading's anchor as GitHub does, so that a document's links hold in both places.
func (taken anchors) add(title string) string {
	anchor := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, title)
	earlier := taken[anchor]
	taken[anchor]++
	if earlier > 0 || anchor == "" {
		return anchor + "-" + strconv.Itoa(earlier)
	}
	return anchor
}
