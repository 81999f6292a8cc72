package ui

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/provedby/provedby/qa/internal/lists"
)

// Link is the address of a path, with parameters in pairs, on the page's branch.
func (p *page) Link(path string, pairs ...string) string {
	query := url.Values{"branch": {p.Branch}}
	for pair := range slices.Chunk(pairs, 2) {
		query.Add(pair[0], pair[1])
	}
	return address(path, query)
}

// Item is the address of one thing in a list, on the page's branch.
func (p *page) Item(list, id string) string { return p.Link(item(list, id)) }

func item(list, id string) string { return list + "/" + url.PathEscape(id) }

// Set is the address of this page with one parameter set to the values. Unless
// that is the cursor, it leads to the start of the list.
func (p *page) Set(name string, values ...string) string {
	query := maps.Clone(p.Form)
	query.Del("cursor")
	query[name] = values
	return address(p.request.URL.EscapedPath(), query)
}

// Has reports whether a parameter has a value.
func (p *page) Has(name, value string) bool {
	return slices.ContainsFunc(p.Form[name], func(v string) bool { return strings.EqualFold(v, value) })
}

// Toggle is the address of this page with a filter switched. Only tags add up.
func (p *page) Toggle(name, value string) string {
	switch {
	case p.Has(name, value):
		return p.Set(name, lists.Without(p.Form[name], func(v string) bool { return strings.EqualFold(v, value) })...)
	case name == "tag":
		return p.Set(name, append(slices.Clone(p.Form[name]), value)...)
	default:
		return p.Set(name, value)
	}
}

// field is a parameter with its value.
type field struct{ Name, Value string }

// Fields lists those of the named parameters that are set.
func (p *page) Fields(names ...string) (set []field) {
	for _, name := range names {
		for _, value := range p.Form[name] {
			if value != "" {
				set = append(set, field{name, value})
			}
		}
	}
	return set
}

// address leaves out the parameters that are empty.
func address(path string, query url.Values) string {
	kept := url.Values{}
	for name, values := range query {
		kept[name] = lists.Except(values, "")
	}
	return strings.TrimSuffix(path+"?"+kept.Encode(), "?")
}
