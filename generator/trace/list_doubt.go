package trace

import (
	"regexp"
	"strings"
	"sync"
)

var rangeInWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\d (?:to|through|thru|[-–]) \S*\d`)
})

// DoubtOfList says why a cell of IDs may not mean the IDs that are read from it, and what to do. It is "" for most.
func DoubtOfList(cell string) string {
	switch {
	case strings.Contains(cell, "~~"):
		return "what is struck out would still count; delete it"
	case strings.Count(cell, " ") > strings.Count(cell, ", ") && rangeInWords().MatchString(cell):
		return "only the two ends of this range would count; write it with two dots, as in REQ-1..5"
	default:
		return ""
	}
}
