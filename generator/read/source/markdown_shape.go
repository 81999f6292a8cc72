package source

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// Prose has no column for its IDs. They are told from words by their shape.

// idShape says how much a word looks like an ID.
type idShape uint8

const (
	noShape idShape = iota
	// weakShape, as of AC1 or EC2, makes an ID only beside another of its family.
	weakShape
	// strongShape, as of AC-1, FR1 or SYS001, makes one by itself.
	strongShape
)

// notIDs are the words that a number follows in the name of a standard, a thing or a step.
var notIDs = strings.Fields(`aes ansi arinc arm astm base bs cfr covid cp crc cve cwe din ecma en es fips gpt
	hl http https iec ieee ipv iso md nist oauth pep pkcs rfc rs rsa sha soc ssl tls ucs usb utc utf wcag win
	chapter day example figure level note option part phase section sprint stage step table tier week`)

// shapeOf tells whether a word, such as FR-001 or "REQ 7", looks like an ID.
func shapeOf(word string) idShape {
	stem := word[:len(word)-len(strings.TrimLeftFunc(word, unicode.IsLetter))]
	rest := word[len(stem):]
	if stem == "" || rest == "" || len(word) > maxID || strings.HasSuffix(word, "xx") || strings.HasSuffix(word, ".x") {
		return noShape
	}
	isSeparated := strings.ContainsAny(rest, "-_") || rest[0] == '.'
	isCapitals := countFunc(word, unicode.IsUpper) > countFunc(word, unicode.IsLower)
	isCaseless := isSeparated && countFunc(word, unicode.IsLower) == 0
	switch {
	case !hasDigit(rest):
		if isCaseless && isRequirementWord(stem) {
			return strongShape
		}
	case isNoID(stem, rest):
	case isCaseless || (isCapitals && isSeparated) || (isCapitals && isLongNumber(stem, rest)):
		return strongShape
	case isCapitals && isRequirementWord(stem):
		return strongShape
	case isCapitals || isRequirementWord(stem) || strings.Contains(rest, "-0"):
		return weakShape
	}
	return noShape
}

// isNoID reports whether a stem and the rest are a name such as UTF-8, or a priority, quarter or version.
func isNoID(stem, rest string) bool {
	isOneLetter := len(stem) == 1 && strings.ContainsAny(stem, "PQVv") && strings.Trim(rest, "0123456789.") == ""
	number := strings.TrimLeft(rest, "-_. ")
	return isOneLetter || (hasDigit(number[:1]) && slices.ContainsFunc(notIDs, func(word string) bool {
		return len(word) == len(stem) && strings.EqualFold(word, stem)
	}))
}

// isLongNumber reports whether a stem and the rest are like REQ001.
func isLongNumber(stem, rest string) bool {
	const fewestDigits = 3
	number := strings.TrimPrefix(rest, " ")
	return len(stem) > 1 && len(number) >= fewestDigits && strings.Trim(number, "0123456789") == ""
}

func isRequirementWord(stem string) bool {
	stem = strings.ToLower(stem)
	return strings.HasSuffix(stem, "req") || stem == "fr" || stem == "nfr" || stem == "srs"
}

func countFunc(text string, is func(rune) bool) (n int) {
	for _, r := range text {
		if is(r) {
			n++
		}
	}
	return n
}

// extends reports whether an ID is another with more after it, as REQ-1.2 and REQ-1a are REQ-1.
func extends(id, other string) bool {
	rest, found := strings.CutPrefix(id, other)
	if !found || rest == "" || other == "" {
		return false
	}
	isLetterAfterNumber := len(rest) == 1 && hasLetter(rest) && hasDigit(other[len(other)-1:])
	return isLetterAfterNumber || strings.ContainsAny(rest[:1], ".-_")
}

// isDateOrVersion reports whether a word is like 2027-03-31 or v1.2.
func isDateOrVersion(word string) bool {
	if number, found := cutAnyPrefix(word, []string{"v"}); found {
		return strings.Trim(number, "0123456789.") == ""
	}
	return len(word) == len(time.DateOnly) && strings.Count(word, "-") == 2 && !hasLetter(word)
}
