package site

import (
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/markdown"
)

// chunkRows is how many rows a browser lays out at a time.
const chunkRows = 50

func chunks[T any](rows []T) [][]T { return slices.Collect(slices.Chunk(rows, chunkRows)) }

func remedyHTML(r *trace.Requirement) string { return markdown.Message(r.Remedy()) }

func (m *evidenceMaker) row(r *trace.Requirement) rowView {
	v := view.Of(r)
	row := rowView{
		ID: v.ID, Verdict: string(v.Verdict), Verified: v.Verdict == trace.Verified,
		TextHTML: m.cells.fullText(r), Review: r.Status, Tests: make([]testView, len(r.Traces)),
	}
	row.Brief, row.Columns = m.cells.others(r)
	more := moreView{
		Steps: m.cells.steps(r), Unapproved: isModelReview(r.Status), Unpinned: m.isUnpinned(r), Waiver: waiverOf(r),
		Changed: v.Changed.Words(), AcceptedBy: v.Acceptance.By, Accepted: v.Acceptance.Edit.Words(),
	}
	if !row.Verified && row.TextHTML != "" {
		more.RemedyHTML = remedyHTML(r)
	}
	var issues []int
	for i, tr := range r.Traces {
		row.Tests[i] = m.test(tr.Test, tr.Via)
		m.addArtifacts(tr.Test, r.ID, &more)
		for _, issue := range append(trace.IssueRefs(tr.Test), rowIssues(tr.Row)...) {
			issues = appendNew(issues, issue)
		}
	}
	row.Issues = view.Map(issues, m.issueLink)
	hasNotes := more.Unapproved || more.Unpinned || more.RemedyHTML != "" || more.Waiver != nil || more.AcceptedBy != ""
	if hasNotes || len(more.Steps)+len(more.Shots)+len(more.Files) > 0 {
		row.More = new(more)
	}
	return row
}

func waiverOf(r *trace.Requirement) *waiverView {
	w := view.WaiverOf(r.Waiver)
	if w == nil {
		return nil
	}
	return &waiverView{
		ID: r.ID, Reason: w.Reason, Owner: w.Owner, Expires: w.Expires, Verdict: string(r.Verdict), URL: RowPath(r),
	}
}

// isUnpinned reports whether a requirement has an approval that would outlast an
// edit, since no accepted text says what was approved.
func (s *Site) isUnpinned(r *trace.Requirement) bool {
	return r.Verdict != trace.Retired && slices.ContainsFunc(r.Traces, func(tr trace.Trace) bool {
		t := tr.Test
		if !t.ByHand() || t.Status != trace.Pass {
			return false
		}
		isBlock := t.Review != nil && t.Review.Hash != ""
		return r.Accepted == nil || (isBlock && s.p.Accepted.Blocks[t.File].Hash == "")
	})
}

// isModelReview reports whether a Status is "ai-reviewed", however that is spelt.
func isModelReview(status string) bool {
	return strings.HasPrefix(strings.ToLower(status), "ai") && strings.HasPrefix(trace.Fold(status), "aireview")
}

// rowIssues returns the numbers that follow a # in the Issue cell of a coverage row.
func rowIssues(row *trace.CoverageRow) (issues []int) {
	if row == nil {
		return nil
	}
	for _, after := range strings.Split(row.Issue, "#")[1:] {
		digits := strings.TrimSuffix(after, strings.TrimLeft(after, "0123456789"))
		if n, err := strconv.Atoi(digits); err == nil {
			issues = append(issues, n)
		}
	}
	return issues
}
