package view_test

import (
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

func TestEachOutputKeepsItsReleasedKeys(t *testing.T) {
	test := &trace.Test{Tier: "unit", Title: "adds", Status: trace.Pass, File: "a.js"}
	index := view.TestIndex{test: 4}
	plain := &trace.Requirement{ID: "R-1", Text: "It adds.", Verdict: trace.Verified, Modules: []string{"a", "b"}}
	story := *plain
	story.Columns = []trace.Column{{Name: "given", Value: "a cart"}}
	story.Traces = []trace.Trace{{Test: test, Via: trace.ViaCoverage, Row: &trace.CoverageRow{File: "c.md", Line: 7}}}
	story.Waiver = &trace.Waiver{ID: "R-1"}
	for _, tt := range []struct {
		name string
		view any
		want string
	}{
		{"status", view.StatusOf(plain), `{"id":"R-1","module":"a","text":"It adds.","verdict":"verified",` +
			`"file":"","line":0,"waived":false,` +
			`"parents":[],"children":[],"tests":[]}`},
		{"export", index.Export(plain), `{"id":"R-1","text":"It adds.","verdict":"verified","modules":["a","b"],` +
			`"file":"","line":0,"columns":{},"waived":false,` +
			`"parents":[],"children":[],"remedy":"","traces":[]}`},
		{"status of a story", view.StatusOf(&story), `{"id":"R-1","module":"a","text":"It adds.",` +
			`"statement":"It adds.\nGiven a cart","verdict":"verified","file":"","line":0,"waived":true,` +
			`"parents":[],"children":[],` +
			`"tests":[{"tier":"unit","title":"adds","status":"pass","via":"coverage","file":"a.js"}]}`},
		{"export of a story", index.Export(&story), `{"id":"R-1","text":"It adds.","verdict":"verified",` +
			`"modules":["a","b"],"file":"","line":0,"columns":{"given":"a cart"},"waived":true,` +
			`"parents":[],"children":[],"remedy":"",` +
			`"traces":[{"test":4,"via":"coverage","row":"c.md:7"}]}`},
	} {
		if got, err := json.Marshal(tt.view); err != nil || string(got) != tt.want {
			t.Errorf("%s: got %s (%v), want %s", tt.name, got, err, tt.want)
		}
	}
}

func TestAnEditIsShownAsAcceptedOrAsChanged(t *testing.T) {
	for _, tt := range []struct {
		name                  string
		entry                 *trace.Acceptance
		changed, by, accepted string
	}{
		{name: "no entry"},
		{name: "the text that was proved", entry: &trace.Acceptance{Text: "It adds"}},
		{name: "an edit since", entry: &trace.Acceptance{Text: "It sums"}, changed: "It [-sums-] {+adds+}"},
		{name: "accepted with no edit", entry: &trace.Acceptance{Text: "It adds", By: "Ann"}, by: "Ann"},
		{
			name: "an accepted edit", entry: &trace.Acceptance{Text: "It adds", Was: "It sums", By: "Ann"},
			by: "Ann", accepted: "It [-sums-] {+adds+}",
		},
	} {
		v := view.Of(&trace.Requirement{Text: "It adds", Accepted: tt.entry})
		got := [...]string{v.Changed.Marked(), v.Acceptance.By, v.Acceptance.Edit.Marked()}
		if want := [...]string{tt.changed, tt.by, tt.accepted}; got != want {
			t.Errorf("%s: got %q, want %q", tt.name, got, want)
		}
	}
}
