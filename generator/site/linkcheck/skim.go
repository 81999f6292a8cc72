package linkcheck

import (
	"bytes"
	"slices"

	"github.com/PuerkitoBio/goquery"
	"github.com/tdewolff/parse/v2"
	lex "github.com/tdewolff/parse/v2/html"
	"golang.org/x/net/html"
)

// skim returns the elements of a page that have the attribute of a place, with no other
// attributes, and its <style> elements with their text. That is a small part of a whole
// tree. What stands in <noscript> is among them.
func skim(page []byte) *goquery.Selection {
	var s skimmer
	// This copies the page, which the lexer would write to. It would also stop at a NUL.
	s.read(bytes.ReplaceAll(page, []byte{0}, nil))
	return &goquery.Selection{Nodes: s.elements}
}

type skimmer struct {
	elements []*html.Node
	// tag is the name of the open start tag, and attributes are those of it that are needed.
	tag        []byte
	attributes []html.Attribute
}

func (s *skimmer) read(page []byte) {
	tokens := lex.NewLexer(parse.NewInputBytes(page))
	// style is the element whose text comes next, if any.
	var style *html.Node
	for {
		kind, token := tokens.Next()
		switch kind {
		case lex.ErrorToken:
			return
		case lex.StartTagToken:
			s.tag = tokens.Text()
		case lex.AttributeToken:
			s.addAttribute(tokens.AttrKey(), tokens.AttrVal())
		case lex.StartTagCloseToken, lex.StartTagVoidToken:
			style = s.closeTag()
		case lex.TextToken:
			if style != nil {
				style.AppendChild(&html.Node{Type: html.TextNode, Data: string(token)})
			}
		case lex.SVGToken, lex.MathToken, lex.XMLToken:
			s.readForeign(token, tokens.Text())
		default:
			style = nil
		}
	}
}

// readForeign reads an element such as <svg>, which the lexer gives whole, under another name.
// An empty <title/> there does not make text of what follows.
func (s *skimmer) readForeign(element, tag []byte) {
	element = bytes.ReplaceAll(element, append([]byte("<"), tag...), []byte("<g"))
	s.read(bytes.ReplaceAll(element, []byte("<title"), []byte("<g")))
}

var allPlaces = slices.Concat(anchorPlaces, linkPlaces)

func (s *skimmer) addAttribute(key, value []byte) {
	i := slices.IndexFunc(allPlaces, func(p place) bool { return p.attribute == string(key) })
	if i < 0 {
		return
	}
	if len(value) > 1 && (value[0] == '"' || value[0] == '\'') {
		value = value[1 : len(value)-1]
	}
	attribute := html.Attribute{Key: allPlaces[i].attribute, Val: html.UnescapeString(string(value))}
	s.attributes = append(s.attributes, attribute)
}

// closeTag keeps the open element if it is needed, and returns it if it is a <style>.
func (s *skimmer) closeTag() (style *html.Node) {
	isStyle := string(s.tag) == "style"
	if s.attributes == nil && !isStyle {
		return nil
	}
	element := &html.Node{Type: html.ElementNode, Data: string(s.tag), Attr: s.attributes}
	s.elements = append(s.elements, element)
	s.attributes = nil
	if isStyle {
		return element
	}
	return nil
}
