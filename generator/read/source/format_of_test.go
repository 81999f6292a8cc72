package source

import (
	"testing"
	"testing/fstest"

	"github.com/provedby/provedby/generator/read/registry"
)

func TestFormatOf(t *testing.T) {
	for _, tt := range []struct {
		name, content string
		want          Format
	}{
		{"a.MD", "", Markdown},
		{"a.xlsx", "", Spreadsheet},
		{"a.sdoc", "", StrictDoc},
		{"a.reqifz", "", ReqIF},
		{"reqs.d", "", Doorstop},
		{"reqs.d/.doorstop.yml", "", Doorstop},
		{".", "", ""},
		{"a.png", "", ""},
		{"needs.json", `{"current_version":"1","versions":{"1":{"needs":{}}}}`, SphinxNeeds},
		{"a.json", `[{"id":"R-1","text":"a"}]`, Records},
		{"a.yml", "\ufeffrequirements:\r\n- Req ID: R-1\r\n  title: a\r\n", Records},
		{"package.json", `{"name": "shop", "description": "a"}`, ""},
		{"mkdocs.yml", "site_name: a\nnav:\n- index.md\n", ""},
	} {
		fsys := fstest.MapFS{"reqs.d/.doorstop.yml": {}}
		if tt.want != Doorstop && tt.name != "." {
			fsys[tt.name] = &fstest.MapFile{Data: []byte(tt.content)}
		}
		if got := FormatOf(fsys, tt.name, registry.Reading{}); got != tt.want {
			t.Errorf("FormatOf(%s) = %q, want %q", tt.name, got, tt.want)
		}
	}
}
