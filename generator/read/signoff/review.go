package signoff

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// CodeOutcome is the code of the error for a review whose outcome is in doubt.
// The review is still returned, and is never an approval.
const CodeOutcome = "review-outcome"

// Review is what one person said of some requirements. Standing makes tests of them.
type Review struct {
	ids    []string
	status trace.Status
	// outcome is the word that a title shows.
	outcome string
	by      string
	// day is YYYY-MM-DD, or empty.
	day  string
	file string
	line int
	// block and hash are the title and the digest of a text block. A row has neither.
	block, hash string
}

// statusOf gives each outcome its status, by trace.Fold.
var statusOf = map[string]trace.Status{
	"approved": trace.Pass, "pass": trace.Pass, "ok": trace.Pass,
	"rejected": trace.Fail, "fail": trace.Fail,
	"draft": trace.Skip, "pending": trace.Skip,
}

// setOutcome reads the outcome and the date, as they were written.
func (r *Review) setOutcome(outcome, date string) error {
	const remedy = "write approved, pass or OK; rejected or fail; draft or pending"
	r.status = trace.Fail
	r.outcome = outcome
	status, known := statusOf[trace.Fold(outcome)]
	switch {
	case outcome == "":
		return errors.New("this review has no outcome; " + remedy)
	case !known || !trace.Affirms(outcome):
		return fmt.Errorf("%.120q is no outcome of a review; %s", outcome, remedy)
	}
	if !isBlank(date) {
		day, err := table.Date(date)
		if err != nil {
			return err
		}
		r.day = day.Format(time.DateOnly)
	}
	if status == trace.Pass {
		if r.reviewer() == "" || r.day == "" {
			return errors.New("this approval lacks its reviewer or its date; fill in both")
		}
		r.outcome = "approved"
	}
	r.status = status
	return nil
}

// reviewer returns the name in one spelling, however it was typed. It is empty for nobody.
func (r *Review) reviewer() string {
	if isBlank(r.by) {
		return ""
	}
	return trace.Fold(norm.NFKC.String(table.Plain(r.by)))
}

// isBlank reports whether a cell is empty, or holds a placeholder such as TBD.
func isBlank(cell string) bool {
	return slices.Contains([]string{"", "tbd", "todo", "none"}, trace.Fold(cell)) || strings.EqualFold(cell, "n/a")
}

// ReadReviews returns a review for each row of the reviews table.
func ReadReviews(fsys fs.FS, name string, declared *trace.Declared) ([]Review, trace.Diagnostics) {
	rows, diags := table.ReadForm(fsys, name,
		source.IDHeaders, []string{"Reviewer", "Reviewed by"}, []string{"Date"}, []string{"Outcome"})
	var reviews []Review
	for _, row := range rows {
		r := Review{ids: declared.Listed(table.Plain(row.Cells[0])), by: row.Cells[1], file: name, line: row.Line}
		if len(r.ids) == 0 {
			diags.Errorf("review", name, row.Line, "this review lacks an ID; name the requirements that it is of")
			continue
		}
		if err := r.setOutcome(table.Plain(row.Cells[3]), row.Cells[2]); err != nil {
			diags.Errorf(CodeOutcome, name, row.Line, "%v", err)
		}
		reviews = append(reviews, r)
	}
	return reviews, diags
}

func (r *Review) isBlock() bool { return r.hash != "" }

// test returns the review as a test of the given IDs.
func (r *Review) test(ids []string) *trace.Test {
	subject := strings.Join(ids, ", ")
	if r.isBlock() {
		subject = "“" + r.block + "”"
	}
	return &trace.Test{
		Tier: trace.TierReview, Title: "Review of " + subject + ": " + r.outcome, File: r.file,
		Status: r.status, IDs: ids, Origin: r.file, Line: r.line,
		Details: trace.Details{Review: &trace.Review{By: r.by, At: r.day, Hash: r.hash, Live: true}}.OrNil(),
	}
}
