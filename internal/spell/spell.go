// Package spell suggests what a misspelt name was meant to be.
package spell

import (
	"math"
	"strings"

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
