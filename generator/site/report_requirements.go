package site

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/markdown"
)

// addRequirements gives each requirement its one row, under its home module.
func (m *reportMaker) addRequirements() {
	for _, module := range m.live {
		requirements := atHome(module)
		opensSection := sectionOpeners(requirements)
		rows := addPiecesBy(m, "requirement-rows.html", requirements, func(some []*trace.Requirement) []reportRowView {
			sources := m.sourcesFor(reportPage)
			return view.Map(some, func(r *trace.Requirement) reportRowView { return m.row(r, sources.of(r), opensSection[r]) })
		})
		m.Modules = append(m.Modules, reportModuleView{Title: module.Title, NoMatrix: module.Matrix == nil, RowsHTML: rows})
	}
}

// sectionOpeners returns the first requirement under each heading, unless all are under one.
func sectionOpeners(requirements []*trace.Requirement) map[*trace.Requirement]bool {
	openers := map[*trace.Requirement]bool{}
	for i := 1; i < len(requirements); i++ {
		if !slices.Equal(requirements[i].Section, requirements[i-1].Section) {
			openers[requirements[0]] = true
			openers[requirements[i]] = true
		}
	}
	return openers
}

func (m *reportMaker) row(r *trace.Requirement, source *sourceFile, opensSection bool) reportRowView {
	row := reportRowView{
		ID: r.ID, Verdict: string(r.Verdict), Verified: r.Verdict == trace.Verified, TextHTML: source.fullText(r),
		Tests: view.Map(r.Traces, m.traceView),
	}
	more := reportMoreView{
		Steps: source.steps(r), Parents: view.Map(r.Parents, view.ID), Deviation: m.deviations[r],
		Code:       view.Map(r.ImplementedIn, func(code *trace.Claim) string { return view.Place(code.File, code.Line) }),
		Unapproved: isModelReview(r.Status), Unpinned: m.isUnpinned(r),
		Children: view.Map(r.Children, func(child *trace.Requirement) briefView {
			return briefView{ID: child.ID, Verdict: string(child.Verdict)}
		}),
	}
	row.Brief, more.Columns = source.others(r)
	if r.Status != "" {
		row.Brief = view.Join(" · ", "Status: "+r.Status, row.Brief)
	}
	if opensSection {
		more.Section = strings.Join(view.Map(r.Section, markdown.Words), " › ")
	}
	for _, tr := range r.Traces {
		if test := m.tests[tr.Test]; test.more != nil {
			more.Figures = append(more.Figures, test.more.Figures...)
		}
	}
	slices.Sort(more.Figures)
	more.Figures = slices.Compact(more.Figures)
	lists := len(more.Steps) + len(more.Columns) + len(more.Parents) + len(more.Children) + len(more.Figures)
	if lists > 0 || len(more.Code) > 0 || more.Deviation > 0 || more.Section != "" || more.Unapproved || more.Unpinned {
		row.More = new(more)
	}
	return row
}

func (m *reportMaker) traceView(tr trace.Trace) reportTraceView {
	t := tr.Test
	return reportTraceView{
		Pass: t.Status == trace.Pass, Status: string(t.Status), Outcome: t.Outcome(), Title: shortTitle(t.FullTitle()),
		Note: view.Join(", ", "test "+m.numberOf(t), t.Tier, view.Reviewed(t), ways[tr.Via]),
	}
}

// addDeviations lists all that is not proved, with each cause before its consequences.
func (m *reportMaker) addDeviations() {
	d := &m.Deviations
	failing := view.Failing(m.p.Tests)
	d.Failing = len(failing)
	d.FailingRowsHTML = addPieces(m, "test-rows.html", failing, m.testView)
	causes := view.CausesOf(m.p.Model, m.isWaived)
	gaps := slices.DeleteFunc(slices.Clone(m.p.BottomUp()), func(r *trace.Requirement) bool { return !r.Gap() })
	slices.SortStableFunc(gaps, func(a, b *trace.Requirement) int {
		switch aFollows, bFollows := causes[a].Deepest != nil, causes[b].Deepest != nil; {
		case aFollows && bFollows:
			return 0
		case aFollows:
			return 1
		case bFollows:
			return -1
		default:
			return view.WorstFirst(a, b)
		}
	})
	m.addGaps(gaps, causes)
	for _, r := range m.p.Requirements {
		if r.Waiver != nil {
			d.Waivers = append(d.Waivers, *m.waiver(r))
		}
		if r.Orphan {
			d.Orphans = append(d.Orphans, m.brief(r))
		}
	}
	for _, list := range m.problems() {
		d.Warnings = append(d.Warnings, list.Items...)
	}
}

// addGaps numbers and counts the gaps.
func (m *reportMaker) addGaps(gaps []*trace.Requirement, causes view.Causes) {
	d := &m.Deviations
	for i, r := range gaps {
		m.deviations[r] = i + 1
		if causes[r].Excused || m.isWaived(r) {
			d.Waived++
		}
	}
	d.Gaps = len(gaps)
	d.GapRowsHTML = addPieces(m, "gap-rows.html", gaps, func(r *trace.Requirement) reportGapView {
		return m.gapView(r, causes[r])
	})
}

func (m *reportMaker) gapView(r *trace.Requirement, cause view.Cause) reportGapView {
	gap := reportGapView{
		briefView: m.brief(r), Number: m.deviations[r], RemedyHTML: remedyHTML(r), Waiver: m.waiver(r),
		Causes: view.Map(cause.Deepest, view.ID), MoreCauses: cause.More, Excused: cause.Excused,
	}
	if r.Reworded() {
		gap.Changed = m.sourcesFor(reportPage).of(r).edit(r.Accepted.Text, r.Accepted.Current(r))
	}
	return gap
}

// waiver is nil for a requirement that has none. A report reads no clock, but a
// waiver has surely expired if a test ran after its last day.
func (m *reportMaker) waiver(r *trace.Requirement) *reportWaiverView {
	w := waiverOf(r)
	if w == nil {
		return nil
	}
	return &reportWaiverView{waiverView: *w, Expired: w.Expires < m.lastDay}
}

func (m *reportMaker) isWaived(r *trace.Requirement) bool {
	return r.Waiver != nil && !m.waiver(r).Expired
}
