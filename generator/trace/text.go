package trace

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// Fold reduces a header or a keyword to its letters and digits in lower case,
// so that "Req. ID", "req_id" and "**REQ ID**" are one name.
func Fold(s string) string {
	return strings.Map(func(r rune) rune {
		if isLetterOrDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Affirms reports whether a cell states its word without reserve: it is not
// struck out, questioned, or beside a box that is not ticked.
func Affirms(cell string) bool {
	return !strings.ContainsAny(cell, "?~☐") && !strings.Contains(cell, "[ ]")
}

// emphasis matches markers that wrap words. A "*" between operands and a "_"
// inside a name carry meaning, and do not match.
var emphasis = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(^|[^\pL\pN*\\])\*{1,3}([^\s*](?:[^*]*[^\s*\\])?)\*{1,3}($|[^\pL\pN*])`),
		regexp.MustCompile(`(^|[^\pL\pN_\\])_{1,3}([^\s_](?:[^_]*[^\s_\\])?)_{1,3}($|[^\pL\pN_])`),
	}
})

// Wording is a requirement's text less its spacing and emphasis.
func Wording(text string) string {
	// Code spans are set aside, since nothing in them is emphasis.
	spans := strings.Split(text, "`")
	for i := 1; i < len(spans)-1; i += 2 {
		spans[i] = hideMarkers.Replace(spans[i])
	}
	text = strings.Join(spans, "`")
	// Each pass takes off one level, and no text that people write has more than a few.
	const levels = 10
	for range levels {
		before := text
		if strings.ContainsAny(text, "*_") {
			for _, re := range emphasis() {
				text = re.ReplaceAllString(text, "$1$2$3")
			}
		}
		if text == before {
			break
		}
	}
	return strings.Join(strings.Fields(showMarkers.Replace(text)), " ")
}

// Emphasis markers in a code span are swapped for private-use characters, and back.
var (
	hideMarkers = strings.NewReplacer("*", "\uE000", "_", "\uE001")
	showMarkers = strings.NewReplacer("\uE000", "*", "\uE001", "_")
)

// SameText reports whether two texts differ at most in spacing and emphasis.
func SameText(a, b string) bool { return a == b || Wording(a) == Wording(b) }

// IssueRefs returns the issues that a test refers to: those stored with it,
// then "(#7)" and "(#7, #17)" in its full title.
func IssueRefs(t *Test) []int {
	refs := slices.Clip(t.Issues)
	for _, rest := range strings.Split(t.FullTitle(), "(#")[1:] {
		end := strings.IndexFunc(rest, func(r rune) bool { return !strings.ContainsRune("0123456789#, _", r) })
		if end < 0 || rest[end] != ')' {
			continue
		}
		// go test writes the spaces of a title as underscores.
		for number := range strings.FieldsFuncSeq(rest[:end], func(r rune) bool { return r < '0' || r > '9' }) {
			if n, err := strconv.Atoi(number); err == nil && !slices.Contains(refs, n) {
				refs = append(refs, n)
			}
		}
	}
	return refs
}
