package signoff

import (
	"slices"

	"github.com/provedby/provedby/generator/trace"
)

// Standing returns the reviews as tests. For each requirement, a reviewer's latest
// review replaces their earlier ones, and on one date the worse outcome stands. A review
// with no reviewer or no date cannot be put in order, and always stands.
//
// Text blocks are different texts, so one block's review never replaces another's. A row
// can replace it, unless it is an approval: that holds the hash which shows an edit.
func Standing(reviews []Review) []*trace.Test {
	ofAll := latest{}
	ofRows := latest{}
	for i := range reviews {
		r := &reviews[i]
		ofAll.add(r)
		if !r.isBlock() {
			ofRows.add(r)
		}
	}
	var tests []*trace.Test
	for i := range reviews {
		r := &reviews[i]
		ids := r.ids
		if !r.isBlock() {
			ids = ofAll.idsLeftTo(r)
		} else if r.status != trace.Pass {
			ids = ofRows.idsLeftTo(r)
		}
		if len(ids) > 0 {
			tests = append(tests, r.test(ids))
		}
	}
	return tests
}

// latest holds each reviewer's latest review of each ID.
type latest map[subject]*Review

type subject struct{ reviewer, id string }

func (l latest) add(r *Review) {
	reviewer := r.reviewer()
	if reviewer == "" || r.day == "" {
		return
	}
	for _, id := range r.ids {
		key := subject{reviewer, id}
		if l[key] == nil || r.replaces(l[key]) {
			l[key] = r
		}
	}
}

// idsLeftTo returns the IDs of a review that no later one has taken from it.
func (l latest) idsLeftTo(r *Review) []string {
	reviewer := r.reviewer()
	return slices.DeleteFunc(slices.Clone(r.ids), func(id string) bool {
		last := l[subject{reviewer, id}]
		return last != nil && r.day != "" && last.replaces(r)
	})
}

func (r *Review) replaces(other *Review) bool {
	if r.day != other.day {
		return r.day > other.day
	}
	return r.status.WorseThan(other.status)
}
