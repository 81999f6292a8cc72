package evidence

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/trace"
)

// setOf reads records that are written "tier status title ID...", with "; " between them.
func setOf(text string) *Set {
	if text == "" {
		return nil
	}
	set := &Set{}
	for item := range strings.SplitSeq(text, "; ") {
		words := strings.Fields(item)
		set.Tests = append(set.Tests, trace.Test{
			Tier: words[0], Status: trace.Status(words[1]), Title: words[2], IDs: words[3:],
		})
	}
	return set
}

func describe(set *Set) string {
	var items []string
	for _, t := range set.Tests {
		words := append(
			[]string{t.Tier, string(t.Status), t.Title},
			slices.Sorted(slices.Values(t.IDs))...)
		items = append(items, strings.Join(words, " "))
	}
	slices.Sort(items)
	return strings.Join(items, "; ")
}

func TestMergeKeepsTheWorse(t *testing.T) {
	t.Attr("requirement", "PB-EVID-028")
	for _, tt := range []struct{ name, base, ours, theirs, want string }{
		{"each adds a test", "u pass a", "u pass a; u pass b", "u pass a; u pass c", "u pass a; u pass b; u pass c"},
		{"both add the set", "", "u pass a; u skip b", "u flaky a", "u flaky a; u skip b"},
		{"a fix on one side", "u fail a", "u pass a", "u fail a", "u fail a"},
		{"a dropped pass stays away", "u pass a; u pass b", "u pass a", "u pass a; u pass b", "u pass a"},
		{"a dropped failure stays", "u pass a; u fail b", "u pass a", "u pass a; u fail b", "u fail b; u pass a"},
		{"a dropped tier stays", "u pass a; e pass b", "u pass a", "u pass a; e pass b", "e pass b; u pass a"},
		{"a pass loses an ID", "u pass a R-1 R-2", "u pass a R-1", "u pass a R-1 R-2 R-3", "u pass a R-1 R-3"},
		{"a failure loses none", "u pass a R-1 R-2", "u fail a R-1", "u pass a R-1 R-2", "u fail a R-1 R-2"},
		{"namesakes", "", "u pass a; u fail a", "u pass a", "u fail a; u pass a"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			for _, sides := range [][2]string{{tt.ours, tt.theirs}, {tt.theirs, tt.ours}} {
				if got := describe(
					Merge(setOf(tt.base), setOf(sides[0]), setOf(sides[1])),
				); got != tt.want {
					t.Errorf("with ours %q, got %q, want %q", sides[0], got, tt.want)
				}
			}
		})
	}
}

func TestMergeKeepsWhatEachSideChanged(t *testing.T) {
	t.Attr("requirement", "PB-EVID-028")
	base := setOf("u pass a")
	base.Hashes = map[string]string{"a.png": "0", "b.png": "0"}
	ours := setOf("u pass a")
	ours.GeneratedAt = "2027-02"
	ours.Hashes = map[string]string{"a.png": "1", "b.png": "0"}
	theirs := setOf("u pass a; e pass b")
	theirs.GeneratedAt = "2027-03"
	theirs.Hashes = map[string]string{"a.png": "0", "b.png": "2", "c.png": "3"}
	theirs.Chain = &trace.Chain{DocumentFile: "report.pdf"}

	merged := Merge(base, ours, theirs)
	got := []any{
		merged.Of("u").GeneratedAt,
		merged.Of("e").GeneratedAt,
		merged.Hashes,
		merged.Chain,
	}
	want := []any{
		"2027-02",
		"2027-03",
		map[string]string{"a.png": "1", "b.png": "2", "c.png": "3"},
		theirs.Chain,
	}
	if diff := cmp.Diff(got, want); diff != "" {
		t.Errorf("(-got +want)\n%s", diff)
	}
}
