package plan

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
)

func TestCheapestIsTheCheapest(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-009")
	const suites = 7
	for seed := range 300 {
		costs := rapid.SliceOfN(rapid.Map(rapid.IntRange(1, 20), func(n int) float64 { return float64(n) }), suites, suites).Example(seed)
		needs := rapid.SliceOfN(rapid.SliceOfNDistinct(rapid.IntRange(0, suites-1), 1, 4, rapid.ID), 0, 9).Example(seed)
		cost := func(chosen []int) (sum float64) {
			for _, options := range needs {
				if !slices.ContainsFunc(options, func(n int) bool { return slices.Contains(chosen, n) }) {
					return paidCost
				}
			}
			for _, n := range chosen {
				sum += costs[n]
			}
			return sum
		}
		want := float64(paidCost)
		for bits := range 1 << suites {
			want = min(want, cost(slices.DeleteFunc([]int{0, 1, 2, 3, 4, 5, 6}, func(n int) bool { return bits>>n&1 == 0 })))
		}
		if got := cheapest(needs, costs); cost(got) != want {
			t.Errorf("%v at %v: got %v, want a cost of %v", needs, costs, got, want)
		}
	}
}

var hostile = rapid.StringOfN(rapid.RuneFrom([]rune("ab '\"`$(){}[];&|<>*?\\!#~=\n›é-")), 1, 30, -1)

func TestQuotingSurvivesAShell(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-011")
	args := rapid.SliceOfN(hostile, 300, 300).Example(1)
	out, err := exec.CommandContext(t.Context(), "sh", "-c", quoteAll(append([]string{"printf", `%s\0`}, args...))).Output()
	if want := strings.Join(args, "\x00") + "\x00"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
	for _, title := range args {
		if filter := vitest.filter([]string{title})[1]; !regexp.MustCompile(filter).MatchString(title) {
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
		if slices.Sort(titles); err != nil || !slices.Equal(got, titles) {
			t.Errorf("got %q, %v; want %q", got, err, titles)
		}
		if _, err := DecodeSelection(selection[:len(selection)*2/3]); err == nil {
			t.Errorf("a part of %q was taken for all", selection)
		}
	}
}

func TestUnselectedTestsLeaveTheReport(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-012")
	dir := t.TempDir()
	file := filepath.Join(dir, "vitest.json")
	err := os.WriteFile(file, []byte(`{"numTotalTests": 3, "success": true, "testResults": [{"name": "a.test.js", "status": "passed", "assertionResults": [
		{"fullName": "cart adds", "title": "adds", "status": "passed"},
		{"fullName": "cart waits", "title": "waits", "status": "skipped"},
		{"fullName": "cart is free", "title": "is free", "status": "skipped"}]}]}`), 0o600)
	if err == nil {
		err = dropUnselected(file, vitest.filter([]string{"cart > adds", "cart waits"})[1])
	}
	if err != nil {
		t.Fatal(err)
	}
	reports, err := report.Load(dir, []string{"vitest.json"})
	if err != nil || len(reports[0].Tests) != 2 || reports[0].Tests[1].Title != "cart waits" || reports[0].Tests[1].File != "a.test.js" {
		t.Errorf("got %+v, %v; want the two selected tests", reports, err)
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
			otherSides(text, file.Hunks)
		}
	})
}
