package apidoc

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func files(texts map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range texts {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

// undocumented lists the place and the name of each item that has no description.
func undocumented(api *API) (items []string) {
	for _, d := range api.Undocumented() {
		item, _, _ := strings.Cut(d.String(), " has no description")
		items = append(items, item)
	}
	return items
}

func TestUndocumentedItemsOfAModel(t *testing.T) {
	t.Attr("requirement", "PB-SITE-006")
	api, diags := ReadJSON(files(map[string]string{"a.json": `{
		"factory": {"name": "chart", "description": "Draws.", "params": [{"name": "data", "description": " "}]},
		"methods": [{"name": "render"}, {"name": "resize", "description": "Fits."}],
		"settings": [{"name": "width", "default": 1}],
		"missing": ["destroy", {"kind": "event"}],
		"unknown": true
	}`}), "a.json")
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	want := []string{
		"a.json: error: destroy",
		`a.json: error: { "kind": "event" }`,
		"a.json: error: the parameter data of chart",
		"a.json: error: the method render",
		"a.json: error: the setting width",
	}
	if diff := cmp.Diff(undocumented(api), want); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
}

func TestUnusableModels(t *testing.T) {
	for text, want := range map[string]string{
		"":                    "a.json:1: error: the JSON is empty or cut off",
		"{\n\"methods\": {}}": `a.json:2: error: the value at "/methods" is of the wrong kind`,
	} {
		api, diags := ReadJSON(files(map[string]string{"a.json": text}), "a.json")
		if api != nil || !strings.HasPrefix(diags.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, diags, want)
		}
	}
}

const cart = `// Package cart holds a [Cart].
package cart

const (
	Small = 1 // fits a bag
	Large = 2 // needs a van
)

var Limit = 9

// Cart lists things.
type Cart[T any] struct{ hidden T }

// New returns an empty one.
func New() *Cart[int] { return nil }

func (c *Cart[T]) Add(thing T) {}

func hidden() {}
`

func TestAGoPackage(t *testing.T) {
	t.Attr("requirement", "PB-SITE-006")
	api, diags := ReadGo(files(map[string]string{
		"cart/cart.go":      cart,
		"cart/cart_test.go": "package cart\nfunc TestOnly() {}",
		"cart/generate.go":  "//go:build ignore\n\npackage main\nfunc Generate() {}",
	}), "cart")
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	got := []string{strings.TrimSpace(api.Description)}
	for _, d := range api.Declarations {
		firstLine, _, _ := strings.Cut(d.Signature, "\n")
		got = append(got, d.Name+" | "+firstLine+" | "+strings.TrimSpace(d.Description))
	}
	got = append(got, undocumented(api)...)
	want := []string{
		"Package cart holds a Cart.",
		"Small, Large | const ( | Each is described where it is declared.",
		"Limit | var Limit = 9 | ",
		"Cart | type Cart[T any] struct { | Cart lists things.",
		"New | func New() *Cart[int] | New returns an empty one.",
		"Cart.Add | func (c *Cart[T]) Add(thing T) | ",
		"cart/cart.go:9: error: Limit",
		"cart/cart.go:17: error: Cart.Add",
	}
	if diff := cmp.Diff(got, want); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
}

func TestUnusableGoPackages(t *testing.T) {
	fsys := files(map[string]string{"broken/a.go": "package a\n\nfunc {", "empty/README.md": ""})
	for dir, want := range map[string]string{
		"broken":  "broken/a.go:3: error: expected",
		"empty":   "empty: error: there is no Go file here",
		"missing": "missing: error: open missing",
	} {
		api, diags := ReadGo(fsys, dir)
		if api != nil || !strings.HasPrefix(diags.Error(), want) {
			t.Errorf("%s: got %v, want %s", dir, diags, want)
		}
	}
}
