package gate

import (
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// gap reports a requirement that is not verified, unless a rule already has.
func (c *checker) gap(rule Rule, r *trace.Requirement, opening string) {
	if !c.reported[r] {
		c.reported[r] = true
		c.failUnless(c.waived(r), about(rule, r, opening+" "+string(r.Verdict)+". "+r.Remedy()))
	}
}

// causesOf reports why a requirement is a gap: the gaps of their own at or below it, each
// once. A waiver on the way down stands for all that is below it. opening starts the
// message of the requirement itself, and openingBelow that of any other.
//
// Rules go through the requirements from the bottom up, so that a cause which breaks a
// rule by itself is reported for that.
func (c *checker) causesOf(rule Rule, r *trace.Requirement, opening, openingBelow string) {
	if !r.IsParent() {
		c.gap(rule, r, opening)
		return
	}
	for node := range view.Walk([]*trace.Requirement{r}, c.unexploredGaps, view.AnyDepth) {
		switch {
		case !node.OwnGap && !c.waived(node.Requirement):
		case node.Depth == 0:
			c.gap(rule, r, opening)
		default:
			c.gap(rule, node.Requirement, openingBelow)
		}
	}
}

// unexploredGaps returns the gaps among a requirement's children, but only once in a check.
func (c *checker) unexploredGaps(r *trace.Requirement) (gaps []*trace.Requirement) {
	if len(r.Children) == 0 || c.explored[r] || c.waived(r) {
		return nil
	}
	c.explored[r] = true
	for _, child := range r.Children {
		if child.Gap() {
			gaps = append(gaps, child)
		}
	}
	return gaps
}

// excused reports whether a gap is waived, or is caused only by gaps that are.
func (c *checker) excused(r *trace.Requirement) bool { return c.waived(r) || c.causes[r].Excused }
