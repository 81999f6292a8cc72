package signoff_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/trace"
)

func read(text string) (trace.Accepted, trace.Diagnostics) {
	return signoff.ReadAccepted(fstest.MapFS{"a.json": {Data: []byte(text)}}, "a.json")
}

func TestUnusableFiles(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "empty or cut off",
		"{\n\"version\": 1,\n<<<<<<< HEAD\n}": "a.json:3: error: this file has a git conflict; run `provedby evidence`",
		`{"version": 3}`:                      "upgrade provedby",
	} {
		if _, diags := read(text); !strings.Contains(diags.Error(), want) {
			t.Errorf("%q gives %q, want %q", text, diags.Error(), want)
		}
	}
}

func TestFormat1IsMigrated(t *testing.T) {
	t.Attr("requirement", "PB-GATE-025")
	want := trace.Log{{ID: "R-1", Number: 1, Text: "b", By: "Ada", Was: "a", Narrow: true}}
	// A merge can bring a line of format 1 into a file of format 2.
	for _, version := range []string{"1", "2"} {
		got, diags := read(`{"version": ` + version + `, "blocks": [{"file": "a.md", "hash": "0"}],
			"requirements": [{"id": "R-1", "text": "b", "by": "Ada", "was": "a"}]}`)
		if diff := cmp.Diff(got.Logs["R-1"], want); diff != "" || len(diags) > 0 {
			t.Errorf("version %s: %v %s", version, diags, diff)
		}
		if got.Requirements["R-1"] != want[0] || got.Blocks["a.md"].Hash != "0" {
			t.Errorf(
				"version %s: the latest entries are %v and %v",
				version,
				got.Requirements,
				got.Blocks,
			)
		}
	}
}

// What is read is written with one entry a line, and reads back the same.
func FuzzRoundTrip(f *testing.F) {
	f.Add(`{"version": 1}`)
	f.Add(
		"\ufeff" + `{"version": 1, "requirements": [{"id": "R-2", "text": "a\nb", "by": "Zoë", "was": "\"a\""}, {"id": ` +
			`"R-1", "gone": true}],
		"blocks": [{"file": "a.md", "hash": "sha256:00"}]}`,
	)
	f.Add(
		`{"version": 2, "requirements": [{"id": "R-1", "number": 2, "text": "b", "by": "Ada", "date": "2027-03-31",
		"reason": "Clearer", "demand": "unit"}, {"id": "R-1", "number": 1, "text": "a", "narrow": true}],
		"blocks": [{"file": "a.md", "number": 2, "hash": "1", "by": "Ada"},
		{"file": "a.md", "number": 1, "hash": "0"}]}`,
	)
	f.Fuzz(func(t *testing.T, text string) {
		want, diags := read(text)
		if len(diags) > 0 {
			return
		}
		data, err := signoff.EncodeAccepted(want)
		if err != nil {
			t.Fatal(err)
		}
		got, diags := read(string(data))
		if diff := cmp.Diff(got, want); diff != "" || len(diags) > 0 {
			t.Errorf("%v %s", diags, diff)
		}
		entries := 0
		for _, logs := range []map[string]trace.Log{want.Logs, want.BlockLogs} {
			for _, log := range logs {
				entries += len(log)
			}
		}
		if got := strings.Count(string(data), "\n{"); got != entries {
			t.Errorf("%d entries open a line, want %d", got, entries)
		}
	})
}
