package signoff

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/provedby/provedby/generator/trace"
)

// standing reads rows of "ID | Reviewer | Date | Outcome", and the approvals of
// text blocks of R-1. It returns the tests that stand, and then the errors.
func standing(rows string, approvals ...string) string {
	declared := trace.Declare([]string{"R-1", "R-2"})
	files := fstest.MapFS{
		"r.md": {Data: []byte("ID | Reviewer | Date | Outcome\n-|-|-|-\n" + rows)},
	}
	reviews, diags := ReadReviews(files, "r.md", declared)
	for _, approval := range approvals {
		files["b.md"] = &fstest.MapFile{
			Data: []byte("---\nrequirements: R-1\n" + approval + "\n---\nText.\n"),
		}
		found, faults := ReadBlock(files, "b.md", declared)
		reviews = append(reviews, found...)
		diags = append(diags, faults...)
	}
	var lines []string
	for _, t := range Standing(reviews) {
		lines = append(
			lines,
			strings.TrimSpace(fmt.Sprint(t.IDs, " ", t.Outcome(), " ", t.Review().At)),
		)
	}
	for _, d := range diags {
		lines = append(lines, fmt.Sprintf("%s:%d", d.File, d.Line))
	}
	return strings.Join(lines, "; ")
}

func TestOutcomes(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-041")
	for row, want := range map[string]string{
		"Ann | 2 Jan 2026 | **Approved**":        "[R-1] pass 2026-01-02",
		"Ann | 2026-01-02 | PASS":                "[R-1] pass 2026-01-02",
		"Ann | 2026-01-02 | OK":                  "[R-1] pass 2026-01-02",
		"Ann | 2026-01-02 | Rejected":            "[R-1] fail 2026-01-02",
		"| | fail":                               "[R-1] fail",
		"| | Draft":                              "[R-1] pending review",
		"TBD | - | pending":                      "[R-1] pending review",
		"Ann | 2026-01-02 | ai-reviewed":         "[R-1] fail; r.md:3",
		"Ann | 2026-01-02 |":                     "[R-1] fail; r.md:3",
		"Ann | 2026-01-02 | approved?":           "[R-1] fail; r.md:3",
		"Ann | 2026-01-02 | <del>approved</del>": "[R-1] fail; r.md:3",
		"Ann | 2026-01-02 | [ ] approved":        "[R-1] fail; r.md:3",
		"Ann | 01/02/2026 | approved":            "[R-1] fail; r.md:3",
		"Ann | | approved":                       "[R-1] fail; r.md:3",
		"n/a | 2026-01-02 | approved":            "[R-1] fail 2026-01-02; r.md:3",
	} {
		if got := standing("R-1 | " + row); got != want {
			t.Errorf("%s: got %s, want %s", row, got, want)
		}
	}
	for approval, want := range map[string]string{
		"Approval: {State: OK, By: Ann, At: 2026-01-02}": "[R-1] pass 2026-01-02",
		"approval: {state: draft, by: null, at: null}":   "[R-1] pending review",
		"approval: {state: approved, by: Ann}":           "[R-1] fail; b.md:3",
		"approval: {state: aproved}":                     "[R-1] fail; b.md:3",
		"signoff: {state: rejected}":                     "[R-1] fail; b.md:2",
	} {
		if got := standing("", approval); got != want {
			t.Errorf("%s: got %s, want %s", approval, got, want)
		}
	}
}

func TestTheLatestOutcomeStands(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-042")
	const (
		rejectedFirst = "approval: {state: rejected, by: Ann, at: 2026-01-01}"
		approvedLater = "approval: {state: approved, by: Ann, at: 2026-01-02}"
	)
	for _, tt := range []struct {
		name, rows string
		blocks     []string
		want       string
	}{
		{
			name: "in any order", rows: "R-1 | @ａnn | 2026-01-02 | ok\nR-1 | Ann | 2026-01-01 | fail",
			want: "[R-1] pass 2026-01-02",
		},
		{
			name: "for each ID", rows: "R-1, R-2 | Ann | 2026-01-01 | ok\nR-1 | Ann | 2026-01-02 | pending",
			want: "[R-2] pass 2026-01-01; [R-1] pending review 2026-01-02",
		},
		{
			name: "for each reviewer", rows: "R-1 | Bo | 2026-01-01 | fail\nR-1 | Ann | 2026-01-02 | ok",
			want: "[R-1] fail 2026-01-01; [R-1] pass 2026-01-02",
		},
		{
			name: "the worse on one date", rows: "R-1 | Ann | 2026-01-01 | fail\nR-1 | Ann | 2026-01-01 | ok",
			want: "[R-1] fail 2026-01-01",
		},
		{
			name: "with no date", rows: "R-1 | Ann | | fail\nR-1 | Ann | 2026-01-01 | ok",
			want: "[R-1] fail; [R-1] pass 2026-01-01",
		},
		{
			name: "with no reviewer", rows: "R-1 | | 2026-01-01 | fail\nR-1 | | 2026-01-02 | draft",
			want: "[R-1] fail 2026-01-01; [R-1] pending review 2026-01-02",
		},
		{
			name: "a block after a row", rows: "R-1 | Ann | 2026-01-01 | fail", blocks: []string{approvedLater},
			want: "[R-1] pass 2026-01-02",
		},
		{
			name: "a row after blocks", rows: "R-1 | Ann | 2026-01-03 | ok",
			blocks: []string{rejectedFirst, approvedLater},
			want:   "[R-1] pass 2026-01-03; [R-1] pass 2026-01-02",
		},
		{
			name: "a block after another", blocks: []string{rejectedFirst, approvedLater},
			want: "[R-1] fail 2026-01-01; [R-1] pass 2026-01-02",
		},
	} {
		if got := standing(tt.rows, tt.blocks...); got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.name, got, tt.want)
		}
	}
}

func TestUnusableReviewTables(t *testing.T) {
	for text, want := range map[string]string{
		"ID,Reviewed by,Date,Outcome\n,Ann,2026-01-02,ok": "r.csv:2: error: this review lacks an ID",
		"ID,Reviewer,Outcome\nR-1,Ann,ok":                 "r.csv:1: error: this table has no Date column",
	} {
		reviews, diags := ReadReviews(
			fstest.MapFS{"r.csv": {Data: []byte(text)}},
			"r.csv",
			trace.Declare(nil),
		)
		if len(reviews) > 0 || !strings.HasPrefix(diags.Error(), want) {
			t.Errorf("%q: got %v and %v, want %s", text, reviews, diags, want)
		}
	}
}
