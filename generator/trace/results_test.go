package trace

import (
	"fmt"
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
		{name: "a moved file", stored: "fail|gone|x", run: "pass|a|x", want: "pass x"},
		{name: "no move from a file that stays", stored: "fail|b|x", run: "pass|a|x", want: "fail x; pass x", lacking: 1},
		{
			name: "nor a rename", stored: "pass|b|R-1: adds", run: "pass|a|R-1: sums",
			want: "not run R-1: adds; pass R-1: sums", lacking: 1,
		},
		{name: "a fuller path is no move", stored: "fail|b|x", run: "pass|shop/b|x", want: "pass x"},
		{
			name: "the best namesake moves", stored: "fail|one/a|x; pass|two/a|x", run: "pass|a|x",
			want: "fail x; pass x", lacking: 1,
		},
		{name: "a partial run", stored: "pass|a|x; fail|b|y", run: "skip|a|x", partial: true, want: "fail y; skip x"},
		{name: "a crash names what it hid", stored: "skip|a|R-1: x", run: "crash|a|", want: "fail a R-1"},
		{name: "a crash of a class", stored: "pass||Cart.R-2", run: "crash||Cart", want: "fail Cart R-2"},
		{name: "is no other class's", stored: "pass||Carton.R-2", run: "crash||Cart", want: "fail Cart"},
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
	stored[1].SetTags([]string{"@R-1"})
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
	for _, step := range [][2]string{
		{"firefox", "fail x; pass x"}, {"firefox", "fail x; pass x"}, {"webkit", "pass x; pass x"},
	} {
		run := parseTests("pass|a|x")
		run[0].SetProject(step[0])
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

func listingOf(tests []*Test) Run {
	for _, t := range tests {
		t.Status = Skip
		t.NotRun = true
	}
	return Run{Tiers: []string{TierUnit}, Tests: tests, Listing: true}
}

func TestLayingAListing(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-034")
	for _, tt := range []struct{ name, stored, listed, want string }{
		{"a result stays, and a new test is not run", "pass|a|x", "|a|x; |a|other", "not run other; pass x"},
		{"a deleted pass goes", "pass|a|x; pass|a|other", "|a|x", "pass x"},
		{"a missing failure stays", "pass|a|x; fail|a|other", "|a|x", "fail other; pass x"},
		{"a renamed pass has not run", "pass|a|R-1: adds", "|a|R-1: sums", "not run R-1: sums"},
		{"a renamed failure still fails", "fail|a|R-1: adds", "|a|R-1: sums", "fail R-1: adds"},
		{"it ends no crash", "crash|a|", "|a|x", "fail a; not run x"},
		{"nor that of a run", "crash||; pass|a|x", "|a|x", "fail The run; pass x"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			results := NewResults(fewIDs, parseTests(tt.stored))
			listing := listingOf(parseTests(tt.listed))
			for range 2 {
				results.Lay(listing)
				if got := describeTests(results.Tests()); got != tt.want {
					t.Errorf("got %q, want %q", got, tt.want)
				}
			}
		})
	}
}

func TestADoubtedRunMakesNothingBetter(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-034")
	results := NewResults(fewIDs, parseTests("fail|a|x; pass|a|y; crash|b|; pass|b|z"))
	results.Lay(Run{Tests: parseTests("pass|a|x; flaky|a|y; pass|b|z"), Partial: true, Doubted: true})
	if got, want := describeTests(results.Tests()), "fail b; fail x; flaky y; pass z"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStandingsKeepTheirOrderAndSayWhereTheyAreFrom(t *testing.T) {
	results := NewResults(fewIDs, parseTests("pass|a|x; pass||y"))
	results.Lay(Run{Tests: parseTests("pass|a|z; fail|a|x"), Partial: true})
	results.Lay(listingOf(parseTests("|a|y; |a|x; |a|z")))
	var got []string
	for _, s := range results.Standings() {
		got = append(got, fmt.Sprint(s.Test.File, s.Test.Title, s.From, s.Listed))
	}
	if want := []string{"ax{1 1} {2 1}", "ay{0 1} {2 0}", "az{1 0} {2 2}"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATestThatIsGivenAgainCountsAsItsCopyWould(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-034")
	var pool []*Test
	for _, place := range []string{"a|R-1: x", "a|R-2: y", "b|R-1: x", "b|R-3: zzzz", "c|other"} {
		pool = append(pool, parseTests("pass|"+place+"; fail|"+place+"; skip|"+place)...)
	}
	pool = append(pool, parseTests("crash|a|; crash||")...)
	listed := listingOf(parseTests("|a|R-1: x; |a|R-2: y; |b|R-1: x; |c|other")).Tests
	copies := func(tests []*Test) (list []*Test) {
		for _, t := range tests {
			list = append(list, new(*t))
		}
		return list
	}
	seeded.Check(t, func(t *rapid.T) {
		again, fresh := NewResults(fewIDs, nil), NewResults(fewIDs, nil)
		for range rapid.IntRange(1, 8).Draw(t, "runs") {
			run := Run{Tiers: []string{TierUnit}, Partial: rapid.Bool().Draw(t, "partial")}
			from := pool
			if rapid.IntRange(0, 3).Draw(t, "kind") == 0 {
				run.Listing = true
				from = listed
			}
			run.Tests = rapid.SliceOfNDistinct(rapid.SampledFrom(from), 1, 4, (*Test).Key).Draw(t, "tests")
			again.Lay(run)
			run.Tests = copies(run.Tests)
			fresh.Lay(run)
			if got, want := describeTests(again.Tests()), describeTests(fresh.Tests()); got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}
