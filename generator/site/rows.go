package site

import (
	"reflect"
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
	source := m.sources.of(r)
	row := rowView{
		ID: r.ID, Verdict: string(r.Verdict), Verified: r.Verdict == trace.Verified,
		TextHTML: source.fullText(r), Review: r.Status, Tests: m.tests(r.Traces, r), Links: m.links(r),
	}
	row.Place, row.PlaceURL = source.place(r.Line)
	row.Brief, row.Columns = source.others(r)
	more := m.notesOf(r)
	var issues []int
	for _, tr := range r.Traces {
		m.addArtifacts(tr.Test, r, &more)
		for _, issue := range append(trace.IssueRefs(tr.Test), rowIssues(tr.Row)...) {
			issues = appendNew(issues, issue)
		}
	}
	row.Issues = view.Map(issues, m.issueLink)
	if !reflect.ValueOf(&more).Elem().IsZero() {
		row.More = new(more)
	}
	return row
}

// notesOf returns the More of a row, but for its tests' files.
func (m *evidenceMaker) notesOf(r *trace.Requirement) moreView {
	source := m.sources.of(r)
	more := moreView{
		Steps: source.steps(r), Unapproved: isModelReview(r.Status), Unpinned: m.isUnpinned(r), Waiver: waiverOf(r),
		Log: m.acceptances(r),
	}
	// Where its children alone hold it back, the list of them says so.
	if (r.OwnGap || r.Verdict == trace.Retired) && r.File != "" {
		more.RemedyHTML = remedyHTML(r)
	}
	if r.Reworded() {
		more.Changed = source.edit(r.Accepted.Text, r.Accepted.Current(r))
	}
	if entry := r.Accepted; entry != nil && entry.By != "" {
		more.AcceptedBy = entry.By
		if entry.Was != "" {
			more.Accepted = source.edit(entry.Was, entry.Text)
		}
	}
	return more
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
