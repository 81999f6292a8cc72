package site

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/markdown"
)

// chunkRows is how many rows a browser lays out at a time.
const chunkRows = 50

func chunks[T any](rows []T) [][]T { return slices.Collect(slices.Chunk(rows, chunkRows)) }

func remedyHTML(r *trace.Requirement) string { return markdown.Message(r.Remedy()) }

// rowMaker makes the rows of one evidence page, and gathers what they show.
type rowMaker struct {
	*Site
	pagePath string
	view     *evidenceView
	cells    *cells
	// shown holds the published paths of the artifacts that the page has so far.
	shown  map[string]bool
	chains map[*trace.Chain]bool
	notes  map[[3]string]string
	titles titles
}

func (m *rowMaker) rows(requirements []*trace.Requirement) [][]rowView {
	rows := make([]rowView, len(requirements))
	for i, r := range requirements {
		rows[i] = m.row(r)
	}
	return chunks(rows)
}

func (m *rowMaker) row(r *trace.Requirement) rowView {
	row := rowView{
		ID: r.ID, Verdict: string(r.Verdict), Verified: r.Verdict == trace.Verified,
		TextHTML: m.cells.fullText(r), Review: r.Status, Tests: make([]testView, len(r.Traces)),
	}
	more := moreView{
		Steps: m.cells.steps(r), Waiver: waiverOf(r), Unapproved: isModelReview(r.Status), Unpinned: m.isUnpinned(r),
	}
	if r.Verdict != trace.Verified && row.TextHTML != "" {
		more.RemedyHTML = remedyHTML(r)
	}
	if r.Reworded() {
		more.Changed = wordDiff(r.Accepted.Text, r.Accepted.Current(r))
	}
	if r.Accepted != nil && r.Accepted.By != "" {
		if more.AcceptedBy = r.Accepted.By; r.Accepted.Was != "" {
			more.Accepted = wordDiff(r.Accepted.Was, r.Accepted.Text)
		}
	}
	m.addColumns(r, &row)
	var issues []int
	for i, t := range r.Traces {
		row.Tests[i] = m.test(t.Test, t.Via)
		for _, issue := range append(trace.IssueRefs(t.Test), rowIssues(t.Row)...) {
			if !slices.Contains(issues, issue) {
				issues, row.Issues = append(issues, issue), append(row.Issues, m.issueLink(issue))
			}
		}
		m.gather(t.Test, r.ID, &more)
	}
	hasNotes := more.Unapproved || more.Unpinned || more.RemedyHTML != "" || more.Waiver != nil || more.AcceptedBy != ""
	if hasNotes || len(more.Steps)+len(more.Shots)+len(more.Files) > 0 {
		row.More = new(more)
	}
	return row
}

// isUnpinned reports whether a requirement has an approval that would outlast an
// edit, since no accepted text says what was approved.
func (s *Site) isUnpinned(r *trace.Requirement) bool {
	return r.Verdict != trace.Retired && slices.ContainsFunc(r.Traces, func(tr trace.Trace) bool {
		t := tr.Test
		if t.Tier != trace.TierReview || t.Status != trace.Pass {
			return false
		}
		isBlock := t.Review != nil && t.Review.Hash != ""
		return r.Accepted == nil || (isBlock && s.p.Accepted.Blocks[t.File].Hash == "")
	})
}

// isModelReview reports whether a Status is "ai-reviewed", however that is spelt.
func isModelReview(status string) bool {
	return len(status) > 2 && strings.EqualFold(status[:2], "ai") && strings.HasPrefix(trace.Fold(status), "aireview")
}

// maxBrief is the longest line of other columns that is shown unfolded.
const maxBrief = 100

// addColumns adds the columns that the row does not show elsewhere.
func (m *rowMaker) addColumns(r *trace.Requirement, row *rowView) {
	others, brief, plain := make([]columnView, 0, 8), make([]byte, 0, 2*maxBrief), true
	for _, c := range r.Columns {
		if c.InStatement || c.Step() != "" || (c.Value == r.Status && strings.EqualFold(c.Name, "Status")) {
			continue
		}
		if len(others) > 0 {
			brief = append(brief, " · "...)
		}
		column := columnView{c.Name, m.cells.repeated(c.Value)}
		others = append(others, column)
		plain = plain && column.HTML == c.Value
		brief = append(append(append(brief, c.Name...), ": "...), c.Value[:min(len(c.Value), maxBrief)]...)
	}
	if plain && len(brief) <= maxBrief {
		row.Brief = string(brief)
	} else {
		row.Columns = slices.Clone(others)
	}
}

// maxTitle is how much of a title is repeated. A longer one is given whole once
// a page, or a test that names a thousand IDs would put them in each of their rows.
const maxTitle = 500

// titles cuts the long titles that a page has shown before.
type titles map[*trace.Test]bool

func (shown titles) of(t *trace.Test) string {
	title := t.FullTitle()
	if len(title) <= maxTitle {
		return title
	}
	if shown[t] {
		return strings.ToValidUTF8(title[:maxTitle], "") + "…"
	}
	shown[t] = true
	return title
}

func rowIssues(row *trace.CoverageRow) (issues []int) {
	if row == nil {
		return nil
	}
	for _, piece := range strings.Split(row.Issue, "#")[1:] {
		if n, err := strconv.Atoi(piece[:len(piece)-len(strings.TrimLeft(piece, "0123456789"))]); err == nil {
			issues = append(issues, n)
		}
	}
	return issues
}

// test is Site.test, with one copy of each note.
func (m *rowMaker) test(t *trace.Test, via trace.Via) testView {
	key := [3]string{t.Tier, t.File, string(via)}
	note, ok := m.notes[key]
	if !ok || t.Review != nil {
		note = noteOf(t, via)
	}
	if t.Review == nil {
		m.notes[key] = note
	}
	view := m.testView(t, note)
	view.Title = m.titles.of(t)
	return view
}

func (s *Site) testView(t *trace.Test, note string) testView {
	view := testView{
		Pass: t.Status == trace.Pass, Status: string(t.Status), Outcome: t.Outcome(), Title: t.FullTitle(), Note: note,
	}
	if s.opts.FailureText {
		view.Failure = t.Failure
	}
	return view
}

// noteOf says what kind of test it is, where it is, and how it traces.
func noteOf(t *trace.Test, via trace.Via) string {
	parts := []string{t.Tier}
	if t.File != "" {
		parts = append(parts, t.File)
	}
	if t.Review != nil && t.Review.By != "" {
		parts = append(parts, strings.TrimSuffix("reviewed by "+t.Review.By+" on "+t.Review.At, " on "))
	} else if via == trace.ViaCoverage {
		parts = append(parts, "through a coverage row")
	}
	return strings.Join(parts, " · ")
}

// gather publishes a test's files, and adds them to the page and to the row of id.
func (m *rowMaker) gather(t *trace.Test, id string, more *moreView) {
	if t.Chain != nil && !m.chains[t.Chain] {
		m.chains[t.Chain] = true
		m.addChain(id, t.Chain)
	}
	for _, name := range slices.Concat(t.Screenshots, t.Artifacts) {
		published, file := m.artifact(t, name)
		if published == "" {
			continue
		}
		url, first := urlOf(m.pagePath, published), !m.shown[published]
		m.shown[published] = true
		if !project.IsImage(name) {
			to := link{Text: name, URL: url}
			if !slices.Contains(more.Files, to) {
				more.Files = append(more.Files, to)
			}
			if ext := strings.ToLower(path.Ext(name)); first && (ext == ".csv" || ext == ".tsv") {
				if rows := m.smallTable(file); rows != nil {
					m.view.Tables = append(m.view.Tables, csvView{to, rows[0], rows[1:]})
				}
			}
			continue
		}
		named := m.p.Declared.ArtifactID(path.Base(name))
		shot := figureView{URL: url, Caption: caption(name, named), Alt: strings.TrimSpace("Screenshot of " + named + " " + caption(name, named))}
		if !slices.Contains(more.Shots, shot) {
			more.Shots = append(more.Shots, shot)
		}
		if shot.ID = id; first {
			m.view.Screenshots = append(m.view.Screenshots, shot)
		}
	}
}

func (m *rowMaker) addChain(of string, c *trace.Chain) {
	if view := m.chain(m.pagePath, of, c); view != nil {
		m.view.Chains = append(m.view.Chains, *view)
	}
}

func waiverOf(r *trace.Requirement) *waiverView {
	if r.Waiver == nil {
		return nil
	}
	return &waiverView{r.ID, r.Waiver.Reason, r.Waiver.Owner, r.Waiver.Expires.Format(time.DateOnly), string(r.Verdict), RowPath(r)}
}

func wordDiff(before, after string) (words []wordsView) {
	for _, run := range trace.WordDiff(before, after) {
		words = append(words, wordsView(run))
	}
	return words
}
