package trace

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/provedby/provedby/internal/seeded"
)

var fewIDs = Declare([]string{"R-1", "R-2", "R-3"})

// parseTests reads tests that are written "status|file|title", with "; " between
// them. The status "crash" is a failure outside any test, whose title is its group.
func parseTests(text string) (tests []*Test) {
	for item := range strings.SplitSeq(text, "; ") {
		if item == "" {
			continue
		}
		parts := strings.Split(item, "|")
		t := &Test{Tier: TierUnit, Status: Status(parts[0]), File: parts[1], Title: parts[2]}
		if parts[0] == "crash" {
			t = OutsideFailure(TierUnit, parts[1], parts[2])
		}
		tests = append(tests, t)
	}
	return tests
}

func describeTests(tests []*Test) string {
	var items []string
	for _, t := range tests {
		title := strings.TrimSuffix(t.Title, outsideSuffix)
		items = append(items, strings.TrimSpace(t.Outcome()+" "+title+" "+strings.Join(t.IDs, ",")))
	}
	slices.Sort(items)
	return strings.Join(items, "; ")
}

func TestLayingARun(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-034")
	for _, tt := range []struct {
		name, stored, run string
		partial, prune    bool
		want              string
		lacking           int
	}{
		{name: "a result replaces its own", stored: "fail|a|x", run: "pass|a|x", want: "pass x"},
		{name: "a record needs no file", stored: "fail||x", run: "pass|a|x", want: "pass x"},
		{name: "nor does a report", stored: "fail|a|x", run: "pass||x", want: "pass x"},
		{name: "a deleted pass goes", stored: "pass|a|x; pass|a|other", run: "pass|a|x", want: "pass x"},
		{name: "so does a deleted file", stored: "pass|a|x; pass|gone|other", run: "pass|a|x", want: "pass x"},
		{
			name: "a missing shard", stored: "pass|a|x; pass|b|other", run: "pass|a|x",
			want: "not run other; pass x", lacking: 1,
		},
		{
			name: "a missing failure", stored: "pass||x; fail||y; pass||z", run: "pass||x",
			want: "fail y; not run z; pass x", lacking: 1,
		},
		{name: "pruned", stored: "pass||x; fail||y", run: "pass||x", prune: true, want: "pass x", lacking: 1},
		{name: "an empty run", stored: "pass||x", want: "not run x", lacking: 1},
		{name: "a namesake's failure", stored: "fail||x; pass||x", run: "pass||x", want: "fail x; pass x", lacking: 1},
		{name: "the best namesake goes", stored: "fail||x; skip||x", run: "pass||x", partial: true, want: "fail x; pass x"},
		{name: "another file's namesake", stored: "fail|b|x", run: "pass|a|x", partial: true, want: "fail x; pass x"},
		{name: "a rename", stored: "fail|a|R-1: adds", run: "pass|a|R-1: sums", want: "pass R-1: sums"},
		{
			name: "no rename loses an ID", stored: "fail|a|R-1: adds", run: "pass|a|R-2: adds",
			want: "fail R-1: adds; pass R-2: adds", lacking: 1,
		},
		{
			name: "nor changes both title and file", stored: "fail|gone|R-1: adds", run: "pass|a|R-1: sums",
			want: "fail R-1: adds; pass R-1: sums", lacking: 1,
		},
		{name: "a partial run", stored: "pass|a|x; fail|b|y", run: "skip|a|x", partial: true, want: "fail y; skip x"},
		{name: "a crash names what it hid", stored: "skip|a|R-1: x", run: "crash|a|", want: "fail a R-1"},
		{name: "a crash of a class", stored: "pass||Cart.R-2", run: "crash||Cart", want: "fail Cart R-2"},
		{name: "a crash ends with its file", stored: "crash|a|", run: "pass|a|x", want: "pass x"},
		{name: "and not with another", stored: "crash|gone|", run: "pass|a|x", want: "fail gone; pass x", lacking: 1},
		{name: "a run's crash ends with it", stored: "crash||; pass||x", run: "pass||x", want: "pass x"},
		{
			name: "and not with a part of it", stored: "crash||; pass||x; pass||other", run: "pass||x",
			want: "fail The run; not run other; pass x", lacking: 1,
		},
		{
			name: "a crash waits for its tests", stored: "crash|a|; pass|a|x; pass|a|y", run: "pass|a|x", partial: true,
			want: "fail a; pass x; pass y",
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			results := NewResults(fewIDs, parseTests(tt.stored))
			laid := results.Lay(Run{
				Tiers: []string{TierUnit}, Tests: parseTests(tt.run), Partial: tt.partial, Prune: tt.prune,
				HasFile: func(file string) bool { return file == "a" || file == "b" },
			})
			if got := describeTests(results.Tests()); got != tt.want || len(laid.Lacking) != tt.lacking {
				t.Errorf("got %q and %d lacking, want %q and %d", got, len(laid.Lacking), tt.want, tt.lacking)
			}
		})
	}
}

func TestPartialRunsAddUp(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-034")
	stored := parseTests("crash|a|; pass|a|x; pass|a|y")
	stored[1].Tags = []string{"@R-1"}
	results := NewResults(fewIDs, stored)
	results.Lay(Run{Tests: parseTests("fail|a|x"), Partial: true})
	results.Lay(Run{Tests: parseTests("pass|a|y"), Partial: true})
	if got, want := describeTests(results.Tests()), "fail x R-1; pass y"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOneProjectReplacesNoOther(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-034")
	results := NewResults(fewIDs, parseTests("fail|a|x; pass|a|x"))
	for _, step := range [][2]string{{"firefox", "fail x; pass x"}, {"firefox", "fail x; pass x"}, {"webkit", "pass x; pass x"}} {
		run := parseTests("pass|a|x")
		run[0].Project = step[0]
		results.Lay(Run{Tests: run, Partial: true})
		if got := describeTests(results.Tests()); got != step[1] {
			t.Errorf("after %s: got %q, want %q", step[0], got, step[1])
		}
	}
}

func TestLeavingOutResultsHidesNoFailureAndClosesNoGap(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-034")
	anyTest := rapid.Custom(func(t *rapid.T) Test {
		return Test{
			Tier:   rapid.SampledFrom([]string{TierUnit, TierBrowser}).Draw(t, "tier"),
			File:   rapid.SampledFrom([]string{"", "a", "gone"}).Draw(t, "file"),
			Title:  rapid.StringMatching(`R-[123]: [xy]`).Draw(t, "title"),
			Status: rapid.SampledFrom(Statuses).Draw(t, "status"),
		}
	})
	verdicts := func(tests []*Test) []*Requirement {
		return linked(Input{Requirements: declaring("R-1 R-2 R-3"), Tests: tests}).Requirements
	}
	seeded.Check(t, func(t *rapid.T) {
		var stored, fewer []*Test
		for _, test := range rapid.SliceOfN(anyTest, 0, 10).Draw(t, "tests") {
			stored = append(stored, new(test))
			if rapid.Bool().Draw(t, "given") {
				fewer = append(fewer, new(test))
			}
		}
		results := NewResults(fewIDs, stored)
		results.Lay(Run{Tiers: []string{TierUnit, TierBrowser}, Tests: fewer, Partial: rapid.Bool().Draw(t, "partial")})
		after := verdicts(results.Tests())
		for i, was := range verdicts(stored) {
			if now := after[i].Verdict; (was.Verdict == Failing && now != Failing) || (was.Gap() && now == Verified) {
				t.Fatalf("%s was %s, and is %s", was.ID, was.Verdict, now)
			}
		}
	})
}
