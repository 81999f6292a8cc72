// Package clip shortens a text that is too long to show.
package clip

import "strings"

// Text returns a text whole if it has at most n bytes. Of a longer one it returns
// the characters that fit in n bytes, and then an ellipsis.
func Text(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return strings.ToValidUTF8(text[:n], "") + "…"
}
