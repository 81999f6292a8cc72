package site

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"

	"github.com/provedby/provedby/internal/markdown"
)

// proseSection is what a document says under one heading, or before the first, for the search.
type proseSection struct {
	title, anchor string
	words         []string
}

// prose renders a text of a page's document, and lets the search find it. It returns
// nil for a text that says nothing.
func (s *Site) prose(document, pagePath string, p page) *proseView {
	doc := markdown.Parse(document)
	doc.ResolveLinks(s.documentLinks(pagePath, p.document))
	var sections []proseSection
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
			sections = append(sections, proseSection{title: title, anchor: anchor})
			text.WriteString(doc.HTML(block))
			continue
		}
		var words string
		if figure := figureOf(doc, block); figure != nil {
			endText()
			v.Blocks = append(v.Blocks, blockView{Figure: figure})
			words = figure.Caption
		} else {
			rendered := doc.HTML(block)
			text.WriteString(rendered)
			words = markdown.Plain(rendered)
		}
		if len(sections) == 0 {
			sections = append(sections, proseSection{})
		}
		section := &sections[len(sections)-1]
		section.words = append(section.words, words)
	}
	endText()
	s.indexProse(p.title, pagePath, sections)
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
