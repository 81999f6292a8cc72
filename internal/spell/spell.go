// Package spell suggests what a misspelt name was meant to be.
package spell

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the first of the candidates that are the fewest edits away
// from word, whatever the letter case, or "" if there are none.
func Nearest(word string, candidates []string) string {
	best, least := "", -1
	word = strings.ToLower(word)
	for _, candidate := range candidates {
		if d := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); least < 0 || d < least {
			best, least = candidate, d
		}
	}
	return best
}
