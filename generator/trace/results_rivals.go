package trace

import "slices"

// rivals returns the earlier tests that a run's changed tests may replace, and
// those that the run should have and may lack, in the order of their slots.
func (r *Results) rivals(run *Run, changed []*Test) []*Test {
	// An index keeps the cost of a small change small.
	isSmall := len(changed) <= len(r.slots)/8 && (run.Partial || run.Scope != nil)
	var places []int
	if isSmall {
		places = r.namesakes(changed)
	}
	if !isSmall || !run.Partial {
		for place := range r.slots {
			s := &r.slots[place]
			if s.Test == nil || s.renewed == r.runs {
				continue
			}
			if run.Partial || (slices.Contains(run.Tiers, s.Test.Tier) && (!isSmall || run.Scope(s.Test))) {
				places = append(places, place)
			}
		}
	}
	slices.Sort(places)
	var rivals []*Test
	for _, place := range slices.Compact(places) {
		if s := &r.slots[place]; s.renewed != r.runs {
			rivals = append(rivals, s.Test)
		}
	}
	return rivals
}

// namesakes returns the slots whose tests share a title with one of the tests.
func (r *Results) namesakes(tests []*Test) (places []int) {
	if len(tests) == 0 {
		return nil
	}
	if r.byTitle == nil {
		r.byTitle = make(map[Key][]int, len(r.places))
	}
	for ; r.indexed < len(r.slots); r.indexed++ {
		if t := r.slots[r.indexed].Test; t != nil {
			for _, title := range titleKeys(t) {
				r.byTitle[title] = append(r.byTitle[title], r.indexed)
			}
		}
	}
	looked := map[Key]bool{}
	for _, t := range tests {
		for _, title := range titleKeys(t) {
			if !looked[title] {
				looked[title] = true
				r.byTitle[title] = slices.DeleteFunc(r.byTitle[title], r.isEmpty)
				places = append(places, r.byTitle[title]...)
			}
		}
	}
	return places
}

func (r *Results) isEmpty(place int) bool { return r.slots[place].Test == nil }

// titleKeys returns the titles under which Match can find a test.
func titleKeys(t *Test) []Key {
	if len(t.Groups) == 0 {
		return []Key{ownTitleKey(t)}
	}
	return []Key{ownTitleKey(t), fullTitleKey(t)}
}
