// Package linkcheck finds the links of a built site that a static host would
// not serve. It makes no request: a link to another host is not checked.
package linkcheck

import (
	"fmt"
	"io"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
)

// Page is what the check needs to know of an HTML page.
type Page struct {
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

// Parse reads a page as a browser would.
func Parse(r io.Reader) (*Page, error) {
	// With scripting off, what stands in <noscript> is checked too.
	root, err := html.ParseWithOptions(r, html.ParseOptionEnableScripting(false))
	if err != nil {
		return nil, err
	}
	doc := goquery.NewDocumentFromNode(root)
	page := &Page{anchors: map[string]bool{}}
	page.base = doc.Children().ChildrenFiltered("head").ChildrenFiltered("base").AttrOr("href", "")
	links := map[string]bool{}
	add := func(link string) {
		if link = strings.TrimSpace(link); !isExternal(link) {
			links[link] = true
		}
	}
	for node := range doc.Get(0).Descendants() {
		for _, attr := range node.Attr {
			switch key := attr.Key; {
			case key == "id" || (key == "name" && node.Data == "a"):
				page.anchors[attr.Val] = true
			case key == "href" || key == "src" || key == "poster" || key == "action" || (key == "data" && node.Data == "object"):
				add(attr.Val)
			case key == "srcset" || key == "imagesrcset":
				for _, link := range splitSrcset(attr.Val) {
					add(link)
				}
			}
		}
	}
	maps.DeleteFunc(links, func(link string, _ bool) bool { return strings.HasPrefix(link, "#") && page.anchors[link[1:]] })
	page.links = slices.Sorted(maps.Keys(links))
	return page, nil
}

// isExternal reports whether a link has a scheme or a host.
func isExternal(link string) bool {
	i := strings.IndexAny(link, ":/?#")
	return (i > 0 && link[i] == ':') || strings.HasPrefix(link, "//")
}

// splitSrcset returns the URLs of a srcset, where a URL may itself hold commas.
func splitSrcset(srcset string) (links []string) {
	for {
		if srcset = strings.TrimLeft(srcset, ", \t\r\n"); srcset == "" {
			return links
		}
		link := strings.Fields(srcset)[0]
		links, srcset = append(links, strings.TrimRight(link, ",")), srcset[len(link):]
		if !strings.HasSuffix(link, ",") {
			_, srcset, _ = strings.Cut(srcset, ",")
		}
	}
}

// Broken is a link that leads nowhere.
type Broken struct {
	Page, Link string
	// Fault reads "what is wrong; what to do".
	Fault string
}

// Check resolves every link of a site. The site maps the path of each of its
// files to the parsed page, or to nil for a file that is no page.
func Check(site map[string]*Page) []Broken {
	var broken []Broken
	for _, name := range slices.Sorted(maps.Keys(site)) {
		if site[name] == nil {
			continue
		}
		if base := site[name].base; base != "" {
			broken = append(broken, Broken{name, base, "a <base> element moves every link of its page; remove it"})
			continue
		}
		for _, link := range site[name].links {
			if fault := resolve(site, name, link); fault != "" {
				broken = append(broken, Broken{name, link, fault})
			}
		}
	}
	return broken
}

func resolve(site map[string]*Page, from, link string) (fault string) {
	file, anchor, _ := strings.Cut(link, "#")
	file, _, _ = strings.Cut(file, "?")
	target := from
	if strings.HasPrefix(file, "/") {
		return "it starts at the host's root, which is not the site's under /dev/ or on disk; make it relative"
	}
	if file != "" {
		target = path.Join(path.Dir(from), unescape(file))
		if target == ".." || strings.HasPrefix(target, "../") {
			return "it leads out of the site; link a published file, or give a full URL"
		}
		if _, isFile := site[target]; !isFile || strings.HasSuffix(file, "/") {
			index := path.Join(target, "index.html")
			if site[index] == nil {
				return fmt.Sprintf("the site has no %s; mend the link, or add the file", target)
			}
			target = index
		}
	}
	anchor, _, _ = strings.Cut(anchor, ":~:") // a text fragment
	if page := site[target]; page != nil && anchor != "" && anchor != "top" && !page.anchors[anchor] && !page.anchors[unescape(anchor)] {
		return fmt.Sprintf("%s has no anchor %s; mend the link, or add the heading or row", target, unescape(anchor))
	}
	return ""
}

// unescape decodes percent signs, and leaves a stray one as a browser does.
func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}
