package report

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/provedby/provedby/internal/clip"
)

// maxRawFailure is how much of a failure's text is looked at, before its colour codes are removed.
const maxRawFailure = 4 * MaxFailure

// colourCodes also matches them as XML writers spell the escape character, which
// XML cannot hold.
var colourCodes = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|` +
	`(?:#x1B|\x{FFFD}|&#27;)\[[0-9;]*m`)

// plain removes colour codes, and control characters other than tab and newline.
func plain(s string) string {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c >= 0x7f {
			return strings.TrimSpace(Scrub(s))
		}
	}
	return strings.TrimSpace(s)
}

// Scrub takes the colours and other control characters out of a runner's text.
func Scrub(s string) string {
	holds := func(start string) bool { return strings.Contains(s, start) }
	if slices.ContainsFunc([]string{"\x1b", "#x1B[", "&#27;[", "\uFFFD["}, holds) {
		s = colourCodes.ReplaceAllString(s, "")
	}
	s = strings.ReplaceAll(s, "\r\n", "\n")
	return strings.Map(func(r rune) rune {
		if r == '\r' {
			return '\n'
		}
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, s)
}

// failureText is plain text of at most MaxFailure bytes.
func failureText(s string) string {
	if s == "" {
		return ""
	}
	s = strings.TrimSpace(Scrub(s[:min(len(s), maxRawFailure)]))
	if len(s) <= MaxFailure {
		return s
	}
	return clip.Text(s, MaxFailure-len("…"))
}

// paragraphs joins texts, less those that are empty or that the next one repeats,
// as a stack trace repeats its message.
func paragraphs(texts ...string) string {
	var joined string
	for i, text := range texts {
		text = strings.TrimSpace(text[:min(len(text), maxRawFailure)])
		isRepeated := i+1 < len(texts) && strings.Contains(texts[i+1], text)
		switch {
		case text == "" || isRepeated || len(joined) > maxRawFailure:
		case joined == "":
			joined = text
		default:
			joined += "\n" + text
		}
	}
	return joined
}

// split returns the groups and own title that sep joins in title, or nil.
func split(title, sep string) []string {
	if !strings.Contains(title, sep) {
		return nil
	}
	return strings.Split(title, sep)
}

// named drops, in place, the groups that have no name.
func named(groups []string) []string {
	return slices.DeleteFunc(groups, func(group string) bool { return group == "" })
}
