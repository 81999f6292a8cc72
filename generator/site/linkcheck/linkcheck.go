// Package linkcheck finds the links of a built site that a static host would
// not serve. It makes no request: a link to another host is not checked.
package linkcheck

import (
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
)

// IsExternal reports whether a link has a scheme or a host.
func IsExternal(link string) bool {
	i := strings.IndexAny(link, ":/?#")
	return (i > 0 && link[i] == ':') || strings.HasPrefix(link, "//")
}

// Broken is a link that leads nowhere.
type Broken struct {
	Page, Link string
	// Fault reads "what is wrong; what to do".
	Fault string
}

// Check resolves every link of a site. The site maps the path of each of its
// files to the parsed page or style sheet, or else to nil.
//
// unanchored are pages of the site that only have to exist:
// a script there may take what follows "#" for a route.
func Check(site map[string]*Page, unanchored ...string) []Broken {
	var broken []Broken
	unanchored = slices.Sorted(slices.Values(unanchored))
	for _, name := range slices.Sorted(maps.Keys(site)) {
		if site[name] == nil {
			continue
		}
		if base := site[name].base; base != "" {
			broken = append(broken, Broken{name, base, "a <base> element moves every link of its page; remove it"})
			continue
		}
		for _, link := range site[name].links {
			if fault := resolve(site, name, link, unanchored); fault != "" {
				broken = append(broken, Broken{name, link, fault})
			}
		}
	}
	return broken
}

// resolve says what is wrong with a link on the page from, or returns "".
func resolve(site map[string]*Page, from, link string, unanchored []string) (fault string) {
	file, anchor, _ := strings.Cut(link, "#")
	file, _, _ = strings.Cut(file, "?")
	target := from
	if strings.HasPrefix(file, "/") {
		return "it starts at the host's root, which is not the site's under /dev/ or on disk; make it relative"
	}
	if file != "" {
		target = path.Join(path.Dir(from), Unescape(file))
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
	page := site[target]
	if page == nil || page.anchors == nil || anchor == "" || anchor == "top" {
		return ""
	}
	if page.anchors[anchor] || page.anchors[Unescape(anchor)] {
		return ""
	}
	if _, isUnanchored := slices.BinarySearch(unanchored, target); isUnanchored {
		return ""
	}
	return fmt.Sprintf("%s has no anchor %s; mend the link, or add the heading or row", target, Unescape(anchor))
}

// Unescape decodes percent signs, and leaves a stray one as a browser does.
func Unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}
