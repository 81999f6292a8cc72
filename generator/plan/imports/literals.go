package imports

import (
	"slices"
	"strings"
	"unicode"
)

// maxJoined is how many strings in a row are joined to one path.
const maxJoined = 20

// isWayUp reports whether a path has no name in it, as "../.." has none.
func isWayUp(p string) bool { return strings.Trim(p, "./") == "" }

func looksLikePath(text string) bool { return strings.ContainsAny(text, "./") && !isWayUp(text) }

func cannotBeInPath(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_@./-", r)
}

// pathsIn lists the strings of a source file, in any language, that could be paths. Strings
// with only commas between them are also joined, as in path.join("..", "docs", "a.md").
func pathsIn(text string) []string {
	var paths, row []string
	for {
		open := strings.IndexAny(text, "\"'`")
		if open < 0 || strings.Trim(text[:open], ", ") != "" || len(row) == maxJoined {
			joined := strings.Join(row, "/")
			if looksLikePath(joined) || strings.HasPrefix(joined, "..") {
				paths = append(paths, joined)
			}
			row = row[:0]
		}
		if open < 0 {
			slices.Sort(paths)
			return slices.Compact(paths)
		}
		quote := text[open]
		text = text[open+1:]
		end := strings.IndexFunc(text, cannotBeInPath)
		if end <= 0 || text[end] != quote {
			continue
		}
		literal := strings.Clone(text[:end]) // so that the graph does not keep the whole file in memory
		text = text[end+1:]
		row = append(row, literal)
		if looksLikePath(literal) {
			paths = append(paths, literal)
		}
	}
}
