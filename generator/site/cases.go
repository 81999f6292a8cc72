package site

import (
	"strings"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// tests returns the lines of the tests in the row of r, which is nil outside a row.
func (m *evidenceMaker) tests(traces []trace.Trace, r *trace.Requirement) []testView {
	show := func(tr trace.Trace) testView { return m.test(tr, r) }
	if len(traces) == 1 {
		return view.Map(traces, show) // most rows, which have nothing to fold
	}
	return linesOf(view.FoldTraces(traces), show)
}

// listedTests returns the lines of a list outside the evidence pages.
func (s *Site) listedTests(tests []*trace.Test) []testView {
	return linesOf(view.FoldTests(tests), s.listedTest)
}

// linesOf shows each line as its first test, with the titles of its cases folded under it.
func linesOf[T any](lines []view.Line[T], show func(T) testView) []testView {
	return view.Map(lines, func(line view.Line[T]) testView {
		if line.Cases == 0 {
			return show(line.Items[0])
		}
		cases := view.Map(line.Items, show)
		folded := cases[0]
		folded.Title = shortTitle(line.FullTitle())
		folded.Failure = ""
		folded.Cases = &casesView{Count: line.Cases, Titles: strings.Join(view.Map(cases, titleAndReason), "\n")}
		return folded
	})
}

// titleAndReason names a case. Its Failure is why it was skipped, since no failing test is folded.
func titleAndReason(t testView) string { return view.Join(": ", t.Title, t.Failure) }

// foldChangedTests folds the cases that changed alike. There is an item for each of tests.
func foldChangedTests(tests []change.Pair[trace.Test], items []itemView) []itemView {
	type changed struct {
		test *trace.Test
		item itemView
	}
	all := make([]changed, len(tests))
	for i, pair := range tests {
		all[i] = changed{pair.Latest(), items[i]}
	}
	lines := view.Fold(all, func(c changed) (*trace.Test, string) { return c.test, c.item.Text })
	return view.Map(lines, func(line view.Line[changed]) itemView {
		item := line.Items[0].item
		if line.Cases > 0 {
			titles := view.Map(line.Items, func(c changed) string { return c.item.Name.Text })
			item.Name.Text = line.FullTitle()
			item.Cases = &casesView{Count: line.Cases, Titles: strings.Join(titles, "\n")}
		}
		return item
	})
}

// untraced returns tests as those of no row.
func untraced(tests []*trace.Test) []trace.Trace {
	return view.Map(tests, func(t *trace.Test) trace.Trace { return trace.Trace{Test: t} })
}
