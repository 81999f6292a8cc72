package evidence

import (
	"bytes"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/trace"
)

func encode(t *testing.T, set *Set) []byte {
	t.Helper()
	records, err := set.Records()
	if err != nil {
		t.Fatal(err)
	}
	data, err := set.Encode(records)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// driftOf compares two sets as a record and a run.
func driftOf(stored, fresh *Set) []Change {
	matching := trace.Declare(nil).Match(stored.pointers(), fresh.pointers())
	matching.GuessRenames()
	return Drift(matching, func(*trace.Test) bool { return false })
}

func TestASetReadsBackAsItWasWritten(t *testing.T) {
	t.Attr("requirement", "PB-EVID-002")
	word := rapid.StringMatching(`[aA"\\<é\n]{1,2}`)
	tests := rapid.SliceOf(rapid.Custom(func(t *rapid.T) trace.Test {
		return trace.Test{
			Tier: word.Draw(
				t,
				"tier",
			),
			Title:  word.Draw(t, "title"),
			Status: rapid.SampledFrom(trace.Statuses).Draw(t, "status"),
			Groups: rapid.SliceOfN(word, 0, 2).
				Draw(t, "groups"),
			IDs: rapid.SliceOfN(word, 0, 2).
				Draw(t, "ids"),
			Outside: rapid.Bool().Draw(t, "outside"),
			Details: trace.Details{Tags: rapid.SliceOfN(word, 0, 2).Draw(t, "tags")}.OrNil(),
		}
	}))
	for seed := range 50 {
		set := &Set{Module: "app", Tests: tests.Example(seed)}
		data := encode(t, set)
		if slices.Reverse(set.Tests); !bytes.Equal(encode(t, set), data) {
			t.Fatalf("the order of the tests changes\n%s", data)
		}
		back, diags := Read(fstest.MapFS{"e.json": {Data: data}}, "e.json", "app")
		if back == nil {
			t.Fatal(diags)
		}
		if diff := cmp.Diff(string(data), string(encode(t, back))); diff != "" {
			t.Fatalf("(-written +read)\n%s", diff)
		}
		if changes := driftOf(back, set); changes != nil {
			t.Fatalf("got the changes %v in\n%s", changes, data)
		}
	}
}

func FuzzRewrite(f *testing.F) {
	f.Add(
		[]byte(
			`{"x":1,"tiers":{"a":{}},"traceability":{},"records":[{"title":"a","passed":true,"reviewedBy":"b",` +
				`"traceability":{"y":[]}}]}`,
		),
	)
	f.Fuzz(func(t *testing.T, data []byte) {
		set, _ := Read(fstest.MapFS{"e.json": {Data: data}}, "e.json", "app")
		if set == nil {
			return
		}
		if back, diags := Read(
			fstest.MapFS{"e.json": {Data: encode(t, set)}},
			"e.json",
			"app",
		); back == nil ||
			len(back.Tests) != len(set.Tests) {
			t.Errorf("the rewritten set lost tests: %v", diags)
		}
	})
}

func TestDrift(t *testing.T) {
	t.Attr("requirement", "PB-EVID-006")
	type tests = []trace.Test
	for _, tt := range []struct {
		name          string
		stored, fresh tests
		want          []Kind
	}{
		{
			"a record with no groups or tags", tests{{Title: "a"}},
			tests{{Title: "a", File: "f", Groups: []string{"g"}, Details: trace.Details{Tags: []string{"t"}}.OrNil()}}, nil,
		},
		{
			"another group", tests{{Title: "a", Groups: []string{"g"}}},
			tests{{Title: "a", Groups: []string{"h"}}}, []Kind{Changed},
		},
		{"a lost tag", tests{{Title: "a", Details: trace.Details{
			Tags: []string{"t"},
		}.OrNil()}}, tests{{Title: "a"}}, []Kind{Changed}},
		{"another tier", tests{{Tier: "browser", Title: "a"}}, tests{{Tier: "unit", Title: "a"}}, []Kind{Missing, New}},
		{
			"one of two fails", tests{{Title: "a"}, {Title: "a"}},
			tests{{Title: "a", Status: trace.Fail}, {Title: "a"}}, []Kind{Changed},
		},
		{"a like title", tests{{Title: "receives mail"}}, tests{{Title: "receives a mail"}}, []Kind{Renamed}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var got []Kind
			for _, c := range driftOf(&Set{Tests: tt.stored}, &Set{Tests: tt.fresh}) {
				got = append(got, c.Kind)
			}
			if !slices.Equal(got, tt.want) {
				t.Errorf("got %v, want %v", got, tt.want)
			}
		})
	}
}

func TestCurrentRun(t *testing.T) {
	t.Attr("requirement", "PB-EVID-005")
	env := map[string]string{"CI": "true"}
	if got := CurrentRun(func(name string) string { return env[name] }); got != nil {
		t.Errorf("got %v outside a known service, want nil", got)
	}
	env = map[string]string{
		"GITLAB_CI":       "true",
		"CI_PIPELINE_ID":  "4",
		"CI_PIPELINE_URL": "https://example.org/4",
	}
	if diff := cmp.Diff(
		&Run{"4", "https://example.org/4"},
		CurrentRun(func(name string) string { return env[name] }),
	); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
