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
		rows := make([]reportRowView, len(requirements))
		hasSections := slices.ContainsFunc(requirements, func(r *trace.Requirement) bool {
			return !slices.Equal(r.Section, requirements[0].Section)
		})
		for i, r := range requirements {
			isFirst := i == 0 || !slices.Equal(r.Section, requirements[i-1].Section)
			rows[i] = m.row(r, hasSections && isFirst)
		}
		m.Modules = append(m.Modules, reportModuleView{Title: module.Title, NoMatrix: module.Matrix == nil, Rows: rows})
	}
}

func (m *reportMaker) row(r *trace.Requirement, opensSection bool) reportRowView {
	source := m.sources.of(r)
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
		if test := m.tests[tr.Test]; test.More != nil {
			more.Figures = append(more.Figures, test.More.Figures...)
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
	test := m.tests[tr.Test]
	return reportTraceView{
		Pass: test.Pass, Status: test.Status, Outcome: test.Outcome,
		Title: shortTitle(test.Title), Note: view.Join(", ", test.Note, ways[tr.Via]),
	}
}

// addDeviations lists all that is not proved, with each cause before its consequences.
func (m *reportMaker) addDeviations() {
	d := &m.Deviations
	d.Failing = view.Map(view.Failing(m.p.Tests), func(t *trace.Test) *reportTestView { return m.tests[t] })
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
	for _, r := range gaps {
		m.addGap(r, causes[r])
	}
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

func (m *reportMaker) addGap(r *trace.Requirement, cause view.Cause) {
	d := &m.Deviations
	gap := reportGapView{
		briefView: m.brief(r), Number: len(d.Gaps) + 1, RemedyHTML: remedyHTML(r), Waiver: m.waiver(r),
		Causes: view.Map(cause.Deepest, view.ID), MoreCauses: cause.More, Excused: cause.Excused,
	}
	if r.Reworded() {
		gap.Changed = m.sources.of(r).edit(r.Accepted.Text, r.Accepted.Current(r))
	}
	if cause.Excused || m.isWaived(r) {
		d.Waived++
	}
	m.deviations[r] = gap.Number
	d.Gaps = append(d.Gaps, gap)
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
