package signoff_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/seeded"
)

// signing returns the accepted texts after by has accepted each of the texts for R-1.
func signing(all trace.Accepted, by string, texts ...string) trace.Accepted {
	log := slices.Clone(all.Logs["R-1"])
	for _, text := range texts {
		log = append(log, trace.Acceptance{Number: log.Next(), Text: text, By: by})
	}
	return logged(log...)
}

// verifiedFor returns the texts, of a to d, for which R-1 would be verified.
func verifiedFor(all trace.Accepted) string {
	var texts string
	for _, text := range []string{"a", "b", "c", "d"} {
		if traced(all, text, "", trace.Pass).Requirements[0].Verdict == trace.Verified {
			texts += text
		}
	}
	return texts
}

func TestMerge(t *testing.T) {
	t.Attr("requirement", "PB-GATE-026")
	var none trace.Accepted
	first := signing(none, "", "a")
	format1 := func(text string) trace.Accepted { return logged(trace.Acceptance{Number: 1, Text: text, Narrow: true}) }
	for _, tt := range []struct {
		name               string
		base, ours, theirs trace.Accepted
		entries            int
		want               string
	}{
		{"one side accepts", first, first, signing(first, "Ada", "b"), 2, "b"},
		{"both accept one text", first, signing(first, "Bob", "b"), signing(first, "Ada", "b"), 3, "b"},
		{"they disagree", first, signing(first, "Bob", "c"), signing(first, "Ada", "b"), 3, ""},
		{"one has the longer log", first, signing(first, "Bob", "c", "d"), signing(first, "Ada", "b"), 4, ""},
		{"both prove it first", none, first, first, 1, "a"},
		{"they prove other texts first", none, first, signing(none, "", "b"), 2, ""},
		{"one side lacks the file", first, none, first, 1, "a"},
		{"one side overwrites in format 1", format1("a"), format1("a"), format1("b"), 1, "b"},
		{"both overwrite in format 1", format1("a"), format1("c"), format1("b"), 2, ""},
		{"one side extends as the other accepts", format1("a"), first, signing(format1("a"), "Ada", "b"), 2, "b"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			merged := signoff.MergeAccepted(tt.base, tt.ours, tt.theirs)
			if got := verifiedFor(merged); got != tt.want || len(merged.Logs["R-1"]) != tt.entries {
				t.Errorf(
					"%v verifies %q, want %d entries that verify %q",
					merged.Logs,
					got,
					tt.entries,
					tt.want,
				)
			}
			if diff := cmp.Diff(
				merged,
				signoff.MergeAccepted(tt.base, tt.theirs, tt.ours),
			); diff != "" {
				t.Errorf("the order of the sides matters: %s", diff)
			}
			if got := verifiedFor(signing(merged, "Eve", "d")); got != "d" {
				t.Errorf("after d is accepted, it verifies %q", got)
			}
		})
	}
}

func TestBlocksThatTwoSidesApprovedDifferently(t *testing.T) {
	t.Attr("requirement", "PB-GATE-026")
	ours, _ := read(`{"version": 2, "blocks": [{"file": "a.md", "number": 1, "hash": "1"}]}`)
	theirs, _ := read(`{"version": 2, "blocks": [{"file": "a.md", "number": 1, "hash": "2"}]}`)
	merged := signoff.MergeAccepted(trace.Accepted{}, ours, theirs)
	block, pinned := merged.Blocks["a.md"]
	if !pinned || block.Hash != "" || len(merged.BlockLogs["a.md"]) != 2 {
		t.Errorf("got %+v, want both entries and no digest that holds", merged)
	}
}

// However branches accept and merge, the result verifies only what both sides did,
// or what the side that knew of the other did. Keeping the lines of both sides by
// hand, in any order, gives the same.
func TestMergesNeverAcceptUnasked(t *testing.T) {
	t.Attr("requirement", "PB-GATE-026")
	seeded.Check(t, func(t *rapid.T) {
		first := signing(trace.Accepted{}, "", "a")
		branches := []trace.Accepted{first, first, first}
		pick := rapid.IntRange(0, len(branches)-1)
		for step := range 12 {
			i := pick.Draw(t, "branch")
			if rapid.Bool().Draw(t, "accepts") {
				text := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "text")
				branches[i] = signing(branches[i], fmt.Sprint("person ", step), text)
				if got := verifiedFor(branches[i]); got != text {
					t.Fatalf("after %s is accepted, it verifies %q", text, got)
				}
				continue
			}
			ours := branches[i]
			theirs := branches[pick.Draw(t, "other")]
			branches[i] = signoff.MergeAccepted(first, ours, theirs)
			checkNoGreener(t, branches[i], ours, theirs)
			checkNoGreener(t, branches[i], theirs, ours)
			if diff := cmp.Diff(keepBoth(t, ours, theirs).Logs, branches[i].Logs); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}

func checkNoGreener(t *rapid.T, merged, side, other trace.Accepted) {
	hasOwn := len(signoff.Without(side.Logs["R-1"], other.Logs["R-1"])) > 0
	if got := verifiedFor(merged); hasOwn && got != "" && got != side.Logs["R-1"].Latest().Text {
		t.Fatalf("the merge of %v and %v verifies %q", side.Logs, other.Logs, got)
	}
}

// keepBoth reads a file that has the lines of each side, shuffled.
func keepBoth(t *rapid.T, sides ...trace.Accepted) trace.Accepted {
	var lines []string
	for _, side := range sides {
		data, err := signoff.EncodeAccepted(side)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			if strings.HasPrefix(line, `{"id"`) {
				lines = append(lines, strings.TrimRight(line, ",\n"))
			}
		}
	}
	lines = rapid.Permutation(lines).Draw(t, "lines")
	all, diags := read(`{"version": 2, "requirements": [` + strings.Join(lines, ",") + `]}`)
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	return all
}
