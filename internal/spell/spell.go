// Package spell suggests what a misspelt name was meant to be.
package spell

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the first of the candidates that are the fewest edits away
// from word, whatever the letter case, or "" if there are none.
func Nearest(word string, candidates []string) string {
	best := ""
	least := math.MaxInt
	word = strings.ToLower(word)
	for _, candidate := range candidates {
		edits := levenshtein.ComputeDistance(word, strings.ToLower(candidate))
		if edits < least {
			best = candidate
			least = edits
		}
	}
	return best
}

// IsSlip reports whether two words differ in one letter, or in the order of two neighbours.
func IsSlip(a, b string) bool {
	if max(len(a)-len(b), len(b)-len(a)) > utf8.UTFMax {
		return false
	}
	sorted := func(word string) string { return string(slices.Sorted(slices.Values([]rune(word)))) }
	edits := levenshtein.ComputeDistance(a, b)
	return edits == 1 || (edits == 2 && sorted(a) == sorted(b))
}
