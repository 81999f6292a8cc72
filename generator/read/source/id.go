package source

import (
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// maxID is the most bytes that an ID may have.
const maxID = 100

// plainID drops the markup around an ID. One that is struck out is still
// declared: only its status retires it.
func plainID(cell string) string { return table.Plain(strings.Trim(table.Plain(cell), "~")) }

// validID allows "REQ 1", but no sentence and no list of IDs.
func validID(id string) bool {
	if len(id) > maxID || strings.ContainsAny(id, ",;") || strings.ContainsFunc(id, unicode.IsControl) {
		return false
	}
	word, number, isSpaced := strings.Cut(id, " ")
	if isSpaced {
		return !hasDigit(word) && hasDigit(number) && !strings.Contains(number, " ")
	}
	return hasLetter(id) || hasDigit(id)
}

func idSet(requirements []trace.Requirement) map[string]bool {
	ids := make(map[string]bool, len(requirements))
	for i := range requirements {
		ids[requirements[i].ID] = true
	}
	return ids
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }
