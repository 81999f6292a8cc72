package site

import (
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// listedTest returns a test as a list outside the evidence pages shows it.
func (s *Site) listedTest(t *trace.Test) testView { return s.testView(t, t.FullTitle(), noteOf(t, "")) }

// test returns a test as an evidence page shows it. via is empty outside a row.
func (m *evidenceMaker) test(t *trace.Test, via trace.Via) testView {
	key := noteKey{tier: t.Tier, file: t.File, via: via, review: t.Review, manual: t.Manual}
	note, known := m.notes[key]
	if !known {
		note = noteOf(t, via)
		m.notes[key] = note
	}
	return m.testView(t, m.titles.of(t), note)
}

func (s *Site) testView(t *trace.Test, title, note string) testView {
	test := testView{
		Pass: t.Status == trace.Pass, Status: string(t.Status), Outcome: t.Outcome(), Title: title, Note: note,
	}
	if s.opts.FailureText {
		test.Failure = t.Failure
	}
	return test
}

// noteKey is all that a note is made from.
type noteKey struct {
	tier, file string
	via        trace.Via
	review     *trace.Review
	manual     *trace.Manual
}

// noteOf says what kind of test it is, where it is, and how it traces.
func noteOf(t *trace.Test, via trace.Via) string {
	how := view.Reviewed(t)
	if how == "" && via == trace.ViaCoverage {
		how = "through a coverage row"
	}
	return view.Join(" · ", t.Tier, t.File, how)
}

// maxTitle is how much of a title is repeated. A page gives a longer one whole only
// once. Otherwise, a title that names a thousand IDs would be in a thousand rows.
const maxTitle = 500

// titles holds the tests with a long title that a page has shown.
type titles map[*trace.Test]bool

// of returns a test's title, which is cut if it is long and was shown before.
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
