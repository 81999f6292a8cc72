package report

import (
	"fmt"
	"slices"
)

// planFault says how a level's points differ from its plans, or is empty.
func (l *tapLevel) planFault() string {
	if l.plans == nil {
		return ""
	}
	planned := 0
	for _, count := range l.plans {
		planned += count
	}
	if planned != len(l.points) {
		return fmt.Sprintf("%d tests were planned, and %d ran", planned, len(l.points))
	}
	return l.numberFault()
}

// numberFault names a number that no plan leaves room for. The count of points is
// right, so a planned test is missing in its place.
func (l *tapLevel) numberFault() string {
	slices.Sort(l.plans)
	used := make([]int, len(l.points)+1)
	for _, p := range l.points {
		if !p.hasOwnNumber() {
			continue
		}
		shorter, _ := slices.BinarySearch(l.plans, p.number)
		room := len(l.plans) - shorter
		if p.number == 0 || p.number >= len(used) || room == 0 {
			return fmt.Sprintf("test number %d is outside the plan", p.number)
		}
		used[p.number]++
		if used[p.number] > room {
			return fmt.Sprintf("test number %d is repeated, so a planned test did not run", p.number)
		}
	}
	return ""
}

// hasOwnNumber reports whether the point's number is its place in the plan. Mocha
// gives a hook the number of a test, and node:test counts files apart from tests.
func (p *tapPoint) hasOwnNumber() bool {
	_, isHook := cutMochaHook(p.title)
	return p.number >= 0 && !isHook && !isScript(p.title)
}
