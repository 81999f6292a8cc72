package trace

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/internal/spell"
)

// Nearest returns the declared ID of the same family that is most like id, or ""
// if there is none. Two swapped characters come first. Any other slip leaves the
// start or the end intact, so only the neighbours in those two orders are compared.
func (d *Declared) Nearest(id string) string {
	const longest = 200 // twice what a matrix may declare
	id = plainHyphens(id[:min(len(id), longest)])
	family := FamilyOf(id)
	for i := len(id) - 2; i >= 0; i-- {
		swapped := id[:i] + id[i+1:i+2] + id[i:i+1] + id[i+2:]
		if _, ok := d.index[swapped]; ok && FamilyOf(swapped) == family {
			return swapped
		}
	}
	var candidates []string
	spellings := []string{id, strings.ToUpper(id)}
	if example := d.families.exampleOf(id); example != "" {
		candidates = append(candidates, example)
		spellings = append(spellings, d.families.respell(id))
	}
	spellings = slices.Compact(spellings)
	for _, spelling := range spellings {
		candidates = append(candidates, neighbours(d.byStart(), spelling, strings.Compare)...)
		candidates = append(candidates, neighbours(d.byEnd(), spelling, compareEndings)...)
	}
	candidates = slices.DeleteFunc(candidates, func(other string) bool { return FamilyOf(other) != family })
	return spell.Nearest(spellings[len(spellings)-1], candidates)
}

// neighbours returns the few of the sorted IDs that stand around the place of id, the closest first.
func neighbours(sorted []string, id string, compare func(a, b string) int) (near []string) {
	const reach = 8
	place, _ := slices.BinarySearchFunc(sorted, id, compare)
	for step := range reach {
		if before := place - 1 - step; before >= 0 {
			near = append(near, sorted[before])
		}
		if after := place + step; after < len(sorted) {
			near = append(near, sorted[after])
		}
	}
	return near
}

// Suggest is the remedy for an ID that is not declared.
func (d *Declared) Suggest(id string) string {
	if candidates := d.candidates[id]; len(candidates) > 0 {
		return suggestScoped(candidates)
	}
	if nearest := d.Nearest(id); nearest != "" {
		return "the nearest declared ID is " + nearest + ": use that, or declare this one"
	}
	return "declare it in a matrix"
}

func compareEndings(a, b string) int {
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0; i, j = i-1, j-1 {
		if a[i] != b[j] {
			return int(a[i]) - int(b[j])
		}
	}
	return len(a) - len(b)
}
