package source

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/provedby/provedby/internal/xmlscan"
)

// xhtmlText turns XHTML into text that keeps its meaning: paragraphs, lists and the rows of
// tables stay on their own lines, and what is raised, lowered or struck out stays marked.
type xhtmlText struct {
	out []byte
	// lineEnds and hasSpace say what is owed before the next word.
	lineEnds int
	hasSpace bool
	// isFresh says that a list item or a cell has no word yet, so that none is owed.
	isFresh bool
	open    []xhtmlElement
}

// xhtmlElement is an open element, with what those around it decide.
type xhtmlElement struct {
	// after is what to write at its end.
	after string
	// count is the number of the last item of a list, or the cells of a row.
	count         int
	lists         int
	inCell, inPre bool
}

func (x *xhtmlText) reset() {
	*x = xhtmlText{out: x.out[:0], open: append(x.open[:0], xhtmlElement{})}
}

func (x *xhtmlText) String() string { return string(bytes.TrimSpace(x.out)) }

// text adds words, with one space for each run of white space.
func (x *xhtmlText) text(text []byte) {
	if x.open[len(x.open)-1].inPre && len(text) > 0 {
		x.settle()
		x.out = append(x.out, bytes.ReplaceAll(text, []byte("\r"), nil)...)
		return
	}
	for len(text) > 0 {
		end := 0
		for end < len(text) && text[end] > ' ' {
			end++
		}
		if end == 0 {
			x.hasSpace = true
			end = 1
		} else {
			x.settle()
			x.out = append(x.out, text[:end]...)
		}
		text = text[end:]
	}
}

// settle writes what is owed before a word.
func (x *xhtmlText) settle() {
	inner := &x.open[len(x.open)-1]
	switch {
	case x.isFresh || len(x.out) == 0:
	case x.lineEnds > 0 && inner.inCell:
		x.out = append(x.out, " / "...)
	case x.lineEnds > 0:
		x.out = append(x.out, "\n\n"[:min(x.lineEnds, 2)]...)
		x.out = append(x.out, strings.Repeat("  ", inner.lists)...)
	case x.hasSpace:
		x.out = append(x.out, ' ')
	}
	x.lineEnds = 0
	x.hasSpace = false
	x.isFresh = false
}

func (x *xhtmlText) mark(text string) {
	x.settle()
	x.out = append(x.out, text...)
}

// lineEndsAround returns how many line ends set an element apart.
func lineEndsAround(name string, e xhtmlElement) int {
	switch name {
	case "p", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "blockquote", "table", "hr":
		if e.lists == 0 {
			return 2
		}
		return 1
	case "div", "ul", "ol", "li", "dl", "dt", "dd", "tr", "caption", "address":
		return 1
	}
	return 0
}

// start takes a start tag.
func (x *xhtmlText) start(tag *xmlscan.Scanner) {
	around := &x.open[len(x.open)-1]
	e := xhtmlElement{lists: around.lists, inCell: around.inCell, inPre: around.inPre}
	x.lineEnds = max(x.lineEnds, lineEndsAround(tag.Name, e))
	switch tag.Name {
	case "br":
		x.lineEnds++
	case "pre":
		e.inPre = true
	case "ol":
		first, err := strconv.Atoi(tag.Attributes.Get("start"))
		if err == nil {
			e.count = first - 1
		}
	case "li":
		around.count++
		x.startItem(tag.Parent == "ol", around.count)
		e.lists++
	case "td", "th":
		around.count++
		x.startCell(around.count)
		e.inCell = true
	default:
		e.after = x.startInline(tag)
	}
	x.open = append(x.open, e)
}

func (x *xhtmlText) startItem(isNumbered bool, number int) {
	if isNumbered {
		x.mark(strconv.Itoa(number) + ". ")
	} else {
		x.mark("- ")
	}
	x.isFresh = true
}

func (x *xhtmlText) startCell(number int) {
	x.settle()
	if number > 1 {
		x.out = append(bytes.TrimRight(x.out, " "), " | "...)
	}
	x.isFresh = true
}

// startInline writes what goes before an element's text, and returns what goes after it.
func (x *xhtmlText) startInline(tag *xmlscan.Scanner) (after string) {
	get := tag.Attributes.Get
	switch {
	case tag.Name == "del" || tag.Name == "s" || tag.Name == "strike" || strings.Contains(get("style"), "line-through"):
		x.mark("~~")
		return "~~"
	case tag.Name == "sup":
		x.mark("^(")
		return ")"
	case tag.Name == "sub":
		x.mark("_(")
		return ")"
	case tag.Name == "a" && get("href") != "":
		return " (" + get("href") + ")"
	case (tag.Name == "object" || tag.Name == "img") && tag.Parent != "object": // an inner one is its stand-in
		x.mark("[" + cmp.Or(get("data"), get("src"), get("alt"), "object") + "]")
		x.hasSpace = true
	}
	return ""
}

// end takes an end tag.
func (x *xhtmlText) end(name string) {
	e := x.open[len(x.open)-1]
	x.open = x.open[:len(x.open)-1]
	x.out = append(x.out, e.after...)
	switch name {
	case "td", "th":
		x.lineEnds = 0
		x.isFresh = false
	case "li":
		x.isFresh = false
	}
	x.lineEnds = max(x.lineEnds, lineEndsAround(name, e))
}
