package linkcheck

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
)

// Page is what the check needs to know of an HTML page, or of a style sheet.
type Page struct {
	// anchors is nil for a style sheet.
	anchors map[string]bool
	// links are distinct, and leave out other hosts and the anchors that the page has.
	links []string
	// base is the href of a <base> element, which would move every link.
	base string
}

// IsPage reports whether a file is HTML, by its name.
func IsPage(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".html" || ext == ".htm"
}

// place is where a page has anchors or links: in an attribute of the elements that a selector finds.
type place struct {
	selector, attribute string
	// split returns the links of a value that may have several.
	split func(value string) []string
}

var anchorPlaces = []place{{selector: "*", attribute: "id"}, {selector: "a", attribute: "name"}}

var linkPlaces = []place{
	{selector: "*", attribute: "href"},
	{selector: "*", attribute: "src"},
	{selector: "*", attribute: "poster"},
	{selector: "*", attribute: "action"},
	{selector: "*", attribute: "xlink:href"},
	{selector: "object", attribute: "data"},
	{selector: "*", attribute: "srcset", split: splitSrcset},
	{selector: "*", attribute: "imagesrcset", split: splitSrcset},
	{selector: "*", attribute: "style", split: styleLinks},
}

// Parse reads a page's anchors and links.
func Parse(data []byte) *Page {
	tree := skim(data)
	page := &Page{anchors: map[string]bool{}, base: tree.Filter("base[href]").AttrOr("href", "")}
	for _, anchor := range valuesAt(anchorPlaces, tree) {
		page.anchors[anchor] = true
	}
	page.setLinks(append(valuesAt(linkPlaces, tree), styleLinks(tree.Filter("style").Text())...))
	return page
}

func valuesAt(places []place, tree *goquery.Selection) (values []string) {
	for _, p := range places {
		for _, node := range tree.Filter(p.selector + "[" + strings.ReplaceAll(p.attribute, ":", `\:`) + "]").Nodes {
			i := slices.IndexFunc(node.Attr, func(a html.Attribute) bool { return a.Key == p.attribute })
			if p.split == nil {
				values = append(values, node.Attr[i].Val)
			} else {
				values = append(values, p.split(node.Attr[i].Val)...)
			}
		}
	}
	return values
}

// setLinks keeps the links that only the whole site can resolve.
func (p *Page) setLinks(links []string) {
	toCheck := map[string]bool{}
	for _, link := range links {
		link = strings.TrimSpace(link)
		anchor, isAnchor := strings.CutPrefix(link, "#")
		isOnPage := isAnchor && p.anchors[anchor]
		if !isOnPage && !IsExternal(link) {
			toCheck[link] = true
		}
	}
	p.links = slices.Sorted(maps.Keys(toCheck))
}

// splitSrcset returns the URLs of a srcset, where a URL may itself hold commas.
func splitSrcset(srcset string) (links []string) {
	for {
		srcset = strings.TrimLeft(srcset, ", \t\r\n")
		if srcset == "" {
			return links
		}
		link := strings.Fields(srcset)[0]
		links = append(links, strings.TrimRight(link, ","))
		srcset = srcset[len(link):]
		if !strings.HasSuffix(link, ",") {
			_, srcset, _ = strings.Cut(srcset, ",") // skip the width or density
		}
	}
}
