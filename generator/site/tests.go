package site

import (
	"cmp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/clip"
)

// listedTest returns a test as a list outside the evidence pages shows it.
func (s *Site) listedTest(t *trace.Test) testView {
	return s.testView(t, t.FullTitle(), s.noteOf(keyOf(trace.Trace{Test: t}, nil), t))
}

// test returns a test as an evidence page shows it in the row of r, which is nil outside a row.
func (m *evidenceMaker) test(tr trace.Trace, r *trace.Requirement) testView {
	key := keyOf(tr, r)
	note, known := m.notes[key]
	if !known {
		note = m.noteOf(key, tr.Test)
		m.notes[key] = note
	}
	return m.testView(tr.Test, m.titles.of(tr.Test), note)
}

func (s *Site) testView(t *trace.Test, title string, note link) testView {
	test := testView{
		Pass: t.Status == trace.Pass, Status: string(t.Status), Outcome: t.Outcome(), Title: title,
		Note: note.Text, URL: note.URL,
	}
	if s.opts.FailureText {
		test.Failure = t.Failure()
	}
	return test
}

// noteKey is all that a note is made from.
type noteKey struct {
	tier, file string
	via        trace.Via
	review     *trace.Review
	manual     *trace.Manual
	// linked and line are the place that the note leads to.
	linked string
	line   int
}

func keyOf(tr trace.Trace, r *trace.Requirement) noteKey {
	t := tr.Test
	key := noteKey{tier: t.Tier, file: t.File, via: tr.Via, review: t.Review(), manual: t.Manual(), linked: t.File}
	if t.Origin == t.File {
		key.line = t.Line // people wrote the result there
	}
	if tr.Row != nil && t.File == "" {
		key.linked = tr.Row.File // the nearest that there is to the test
		key.line = tr.Row.Line
	}
	if tr.Via != trace.ViaComment {
		return key
	}
	i := slices.IndexFunc(t.Claims(), func(claim trace.Claim) bool {
		return claim.ID == r.ID || claim.ID == r.BareID() || strings.HasPrefix(claim.ID, r.BareID()+"~")
	})
	if i >= 0 && t.Claims()[i].File != "" {
		key.linked = t.Claims()[i].File
		key.line = t.Claims()[i].Line
	}
	return key
}

// ways names the ways to trace that a test's title and tags do not show.
var ways = map[trace.Via]string{
	trace.ViaCoverage: "through a coverage row",
	trace.ViaComment:  "through a comment",
}

// noteOf says what kind of test it is, where it is and how it traces, and links its file.
func (s *Site) noteOf(key noteKey, t *trace.Test) link {
	how := cmp.Or(view.Reviewed(t), ways[key.via])
	return link{Text: view.Join(" · ", key.tier, key.file, how), URL: atLine(s.repo.testURL(key.linked), key.line)}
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
		return shortTitle(title)
	}
	shown[t] = true
	return title
}

func shortTitle(title string) string { return clip.Text(title, maxTitle) }
