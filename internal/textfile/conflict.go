package textfile

import (
	"bytes"
	"errors"
)

// ErrConflict is the fault of a file that holds a marker of a git conflict. Read
// returns it in a LineError.
var ErrConflict = errors.New("a git conflict marker")

// CheckConflict returns ErrConflict, in a LineError, for the first marker in a text.
// A line of equals signs is no marker by itself: in Markdown, it underlines a heading.
func CheckConflict(text []byte) error {
	for _, marker := range []string{"<<<<<<<", ">>>>>>>"} {
		offset := findMarker(text, marker)
		if offset >= 0 {
			line := LineAt(text, offset)
			return Faultf(line, "line %d is %w; finish the merge, and remove its markers", line, ErrConflict)
		}
	}
	return nil
}

// findMarker returns the offset of the first line whose first word is the marker,
// or -1. Git's conflict-marker-size makes a marker longer, and it then has a label.
func findMarker(text []byte, marker string) int {
	for from := 0; ; {
		i := bytes.Index(text[from:], []byte(marker))
		if i < 0 {
			return -1
		}
		start := from + i
		rest := bytes.TrimLeft(text[start:], marker[:1])
		from = len(text) - len(rest)
		opensLine := start == 0 || isLineEnd(text[start-1])
		labelled := bytes.HasPrefix(rest, []byte(" "))
		bare := from-start == len(marker) && (len(rest) == 0 || isLineEnd(rest[0]))
		if opensLine && (labelled || bare) {
			return start
		}
	}
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }
