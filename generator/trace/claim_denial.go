package trace

import (
	"slices"
	"strings"
)

// Some words deny a claim only where they stand next to it. Elsewhere they describe
// the product, as in "Verifies that it never leaks (REQ-1)".
var (
	beforeKeyword = []string{"no longer ", "never ", "nothing ", "nothing here ", "no test ", "no test here "}
	afterID       = []string{"not ", "not yet ", "never ", "no longer "}
	deniedWords   = []string{"covered", "tested", "verified", "validated", "proved", "proven"}
)

// deniesKeyword reports whether the text before a keyword ends as in "no test covers".
func deniesKeyword(before string) bool {
	return slices.ContainsFunc(beforeKeyword, func(denial string) bool {
		start := len(before) - len(denial)
		return start >= 0 && strings.EqualFold(before[start:], denial) && !isLetter(at(before, start-1))
	})
}

// deniesID reports whether the text after an ID opens as in "REQ-1 is not covered here".
func deniesID(after string) bool {
	const longest = 40
	after = strings.TrimLeft(lowerASCII(after[:min(len(after), longest)]), markup)
	after = strings.Replace(after, "n't ", " not ", 1)
	after = strings.TrimPrefix(strings.TrimPrefix(after, "is "), "are ")
	return slices.ContainsFunc(afterID, func(denial string) bool {
		rest, isDenied := strings.CutPrefix(after, denial)
		return isDenied && slices.Contains(deniedWords, rest[:skip(rest, 0, isLetter)])
	})
}
