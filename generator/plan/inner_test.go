package plan

import (
	"math"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/plan/runner"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/shell"
)

func TestCheapestIsTheCheapest(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-009")
	const count = 7
	anyNeed := rapid.SliceOfNDistinct(rapid.IntRange(0, count-1), 1, 4, rapid.ID)
	for seed := range 300 {
		var suites []*candidate
		costs := rapid.SliceOfN(rapid.IntRange(1, 20), count, count).Example(seed)
		for _, cost := range costs {
			suites = append(suites, &candidate{cost: float64(cost)})
		}
		drawn := rapid.SliceOfN(anyNeed, 0, 9).Example(seed)
		needs := make([][]*candidate, len(drawn))
		for i, options := range drawn {
			for _, n := range options {
				needs[i] = append(needs[i], suites[n])
			}
		}
		want := math.Inf(1)
		for _, chosen := range subsets(suites) {
			want = min(want, costOf(chosen, needs))
		}
		if got := costOf(cheapest(needs), needs); got != want {
			t.Errorf("%v at %v: got a cost of %v, want %v", drawn, costs, got, want)
		}
	}
}

func subsets(suites []*candidate) [][]*candidate {
	all := [][]*candidate{nil}
	for _, c := range suites {
		for _, without := range all {
			all = append(all, append(slices.Clone(without), c))
		}
	}
	return all
}

// costOf is infinite if the chosen suites leave a need unmet.
func costOf(chosen []*candidate, needs [][]*candidate) (sum float64) {
	for _, options := range needs {
		if !slices.ContainsFunc(options, func(c *candidate) bool { return slices.Contains(chosen, c) }) {
			return math.Inf(1)
		}
	}
	for _, c := range chosen {
		sum += c.cost
	}
	return sum
}

func TestSymbolsOfManyLanguages(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-036")
	for text, want := range map[string]string{
		"export async function withBase(\n  a,\n): string {\n  HERE\n}\nfunction other() {}": "withBase",
		"export class Cart {\n  get total(): number {\n    if (a) {\n      HERE\n":           "total Cart",
		"const SLASH_RE = HERE":                                     "SLASH_RE",
		"func (c *Cart) Total() int {\n\tvar sum = HERE\n}":         "Total",
		"class Signer:\n    def __init__(self):\n        x = HERE":  "Signer",
		"  public static List<A> total(int a) throws X {\n    HERE": "total",
		"pub(crate) fn total() {\n    HERE":                         "total",
		"total <- function(a) {\n  HERE":                            "total",
		"function total() {}\n// HERE":                              "",
	} {
		lines := strings.Split(text, "\n")
		got := symbolsAround(lines, func(number int) bool { return strings.Contains(lines[number-1], "HERE") })
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

var hostile = rapid.StringOfN(rapid.RuneFrom([]rune("ab '\"`$(){}[];&|<>*?\\!#~=\n›é-")), 1, 30, -1)

func TestQuotingSurvivesAShell(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-011")
	args := rapid.SliceOfN(hostile, 300, 300).Example(1)
	line := shell.Join(append([]string{"printf", `%s\0`}, args...))
	out, err := exec.CommandContext(t.Context(), "sh", "-c", line).Output()
	if want := strings.Join(args, "\x00") + "\x00"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
	for _, title := range args {
		if filter := runner.Vitest.Filter([]string{title}); !regexp.MustCompile(filter).MatchString(title) {
			t.Errorf("%q does not match %q", filter, title)
		}
	}
}

func TestSelectionIsPlainData(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-012")
	plain := regexp.MustCompile(`^s1_[\w-]+$`)
	for seed := range 50 {
		titles := rapid.SliceOfN(hostile, 1, 20).Example(seed)
		var tests []*trace.Test
		for _, title := range titles {
			tests = append(tests, &trace.Test{Tier: "unit", File: "a b/$(c).js", Title: title})
		}
		selection, err := EncodeSelection(tests, false)
		if err != nil || !plain.MatchString(selection) {
			t.Fatalf("got %q, %v", selection, err)
		}
		decoded, err := DecodeSelection(selection)
		var got []string
		for _, test := range decoded {
			got = append(got, test.Title)
		}
		slices.Sort(titles)
		if err != nil || !slices.Equal(got, titles) {
			t.Errorf("got %q, %v; want %q", got, err, titles)
		}
		if _, err := DecodeSelection(selection[:len(selection)*2/3]); err == nil {
			t.Errorf("a part of %q was taken for all", selection)
		}
	}
}

func FuzzSelection(f *testing.F) {
	seed, _ := EncodeSelection([]*trace.Test{{File: "a/b.js", Title: "x"}}, false)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, selection string) {
		tests, _ := DecodeSelection(selection)
		for _, test := range tests {
			if !filepath.IsLocal(test.File) {
				t.Errorf("%q leads out of the project", test.File)
			}
		}
	})
}

func FuzzDiff(f *testing.F) {
	f.Add("diff --git a/x b/y\nrename from x\nrename to y\n--- a/x\n+++ b/y\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n", "a\nb\n")
	f.Fuzz(func(t *testing.T, diff, text string) {
		files, err := parseDiff(diff)
		if (err == nil) != (len(files) > 0) {
			t.Errorf("got %d files and %v", len(files), err)
		}
		for _, file := range files {
			diffNames(file, func(string) bool { return false })
			otherVersions(text, file.Hunks)
			changedSymbols(text, file.Hunks)
		}
	})
}
