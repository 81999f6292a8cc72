package linkcheck

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// storedPage is a Page as JSON, so that a page which has not changed need not be parsed again.
type storedPage struct {
	Anchors []string `json:"anchors"`
	Links   []string `json:"links"`
	Base    string   `json:"base,omitempty"`
}

// MarshalJSONTo implements json.MarshalerTo.
func (p *Page) MarshalJSONTo(out *jsontext.Encoder) error {
	return json.MarshalEncode(out, storedPage{slices.Sorted(maps.Keys(p.anchors)), p.links, p.base})
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (p *Page) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	var stored storedPage
	err := json.UnmarshalDecode(in, &stored)
	*p = Page{anchors: make(map[string]bool, len(stored.Anchors)), links: stored.Links, base: stored.Base}
	for _, anchor := range stored.Anchors {
		p.anchors[anchor] = true
	}
	return err
}

// LinksTo reports whether the page, which is at the path from, has a link to a file of the site.
func (p *Page) LinksTo(from, file string) bool {
	return slices.ContainsFunc(p.links, func(link string) bool {
		return strings.HasSuffix(link, path.Base(file)) && path.Join(path.Dir(from), link) == file
	})
}
