package site

import (
	"math"
	"slices"

	"github.com/provedby/provedby/generator/trace"
)

// The picture of a level is pictureWidth wide. No verdict has less of it than leastSpan,
// so that one failure in 100,000 shows.
const (
	pictureWidth = 1000
	leastSpan    = 8
	spanGap      = 3
)

// barOf gives each verdict of a level its share of the picture's width.
func barOf(tally tallyView) (bar []spanView) {
	shared := pictureWidth + spanGap - len(tally.Counts)*(leastSpan+spanGap)
	x, before := 0, 0
	for _, count := range tally.Counts {
		// The edges are rounded, and not the widths, so that every bar ends at the same place.
		width := leastSpan + shared*(before+count.Count)/tally.Counted - shared*before/tally.Counted
		bar = append(bar, spanView{Verdict: count.Verdict, X: x, Width: width})
		x += width + spanGap
		before += count.Count
	}
	return bar
}

// band is the links between the parents of one verdict and the children of one verdict.
type band struct {
	links int
	// parents and children count the requirements at each end. One that is in
	// several bands is shared among them.
	parents, children float64
}

// bandsOf draws the links between two levels. A requirement that has none takes no
// band, so the bands leave its part of the bar bare.
func bandsOf(above, below []*trace.Requirement) (views []bandView) {
	bands := measureBands(above, below)
	top := edgeOf(above)
	bottom := edgeOf(below)
	for _, parents := range trace.Verdicts {
		for _, children := range trace.Verdicts {
			if b := bands[[2]trace.Verdict{parents, children}]; b.links > 0 {
				views = append(views, bandView{top.take(parents, b.parents), bottom.take(children, b.children), b.links})
			}
		}
	}
	return views
}

// measureBands returns the bands by the verdicts of their parents and their children.
func measureBands(above, below []*trace.Requirement) map[[2]trace.Verdict]band {
	// children has an entry for each requirement above.
	children := make(map[*trace.Requirement]int, len(above))
	for _, parent := range above {
		children[parent] = 0
	}
	isElsewhere := func(parent *trace.Requirement) bool {
		_, isAbove := children[parent]
		return !isAbove
	}
	parents := make([][]*trace.Requirement, len(below))
	for i, child := range below {
		parents[i] = slices.DeleteFunc(slices.Clone(child.Parents), isElsewhere)
		for _, parent := range parents[i] {
			children[parent]++
		}
	}
	bands := map[[2]trace.Verdict]band{}
	for i, child := range below {
		for _, parent := range parents[i] {
			key := [2]trace.Verdict{parent.Verdict, child.Verdict}
			b := bands[key]
			b.links++
			b.parents += 1 / float64(children[parent])
			b.children += 1 / float64(len(parents[i]))
			bands[key] = b
		}
	}
	return bands
}

// edge is a side of a level's bar, along which the ends of bands are laid.
type edge struct {
	tally tallyView
	bar   []spanView
	// taken counts the requirements of each verdict that have a band so far.
	taken map[trace.Verdict]float64
}

func edgeOf(level []*trace.Requirement) edge {
	tally := tallyOf(level)
	return edge{tally, barOf(tally), map[trace.Verdict]float64{}}
}

// take returns the next part of a verdict's span, for that many requirements.
func (e edge) take(verdict trace.Verdict, requirements float64) spanView {
	i := slices.IndexFunc(e.bar, func(span spanView) bool { return span.Verdict == string(verdict) })
	unit := float64(e.bar[i].Width) / float64(e.tally.Counts[i].Count)
	start := int(math.Round(e.taken[verdict] * unit))
	e.taken[verdict] += requirements
	end := int(math.Round(e.taken[verdict] * unit))
	return spanView{Verdict: string(verdict), X: e.bar[i].X + start, Width: max(1, end-start)}
}
