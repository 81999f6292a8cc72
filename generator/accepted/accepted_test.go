package accepted_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/accepted"
	"github.com/provedby/provedby/generator/trace"
)

func read(text string) (trace.Accepted, trace.Diagnostics) {
	return accepted.Read(fstest.MapFS{"a.json": {Data: []byte(text)}}, "a.json")
}

func TestUnusableFiles(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "empty or cut off",
		"{\n\"version\": 1,\n<<<<<<< HEAD\n}": "a.json:3: error: the JSON is broken",
		`{"version": 2}`:                      "upgrade provedby",
		`{"version": 1, "requirements": [{"id": "R-1", "text": "a"}, {"id": "R-1", "text": "b"}]}`: "R-1 has two entries",
		`{"version": 1, "blocks": [{"file": "a.md", "hash": "a"}, {"file": "a.md", "hash": "b"}]}`: "a.md has two entries",
	} {
		if _, diags := read(text); !strings.Contains(diags.Error(), want) {
			t.Errorf("%q gives %q, want %q", text, diags.Error(), want)
		}
	}
}

// What is read is written with one entry a line, and reads back the same.
func FuzzRoundTrip(f *testing.F) {
	f.Add(`{"version": 1}`)
	f.Add("\ufeff" + `{"version": 1, "requirements": [{"id": "R-2", "text": "a\nb", "by": "Zoë", "was": "\"a\""}, {"id": "R-1", "gone": true}],
		"blocks": [{"file": "a.md", "hash": "sha256:00"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		want, diags := read(text)
		if len(diags) > 0 {
			return
		}
		data, err := accepted.Encode(want)
		if err != nil {
			t.Fatal(err)
		}
		got, diags := read(string(data))
		if diff := cmp.Diff(got, want); diff != "" || len(diags) > 0 {
			t.Errorf("%v %s", diags, diff)
		}
		if got, want := strings.Count(string(data), "\n{"), len(want.Requirements)+len(want.Blocks); got != want {
			t.Errorf("%d entries open a line, want %d", got, want)
		}
	})
}
