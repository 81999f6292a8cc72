package source

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/provedby/provedby/generator/read/table"
)

// opening is a heading or a line that opens with what may be an ID.
type opening struct {
	id, text string
	shape    idShape
	// above is the ID that it stands under, if any.
	above  string
	family *family
	// isNumbered marks an item whose ID is made of its number.
	isNumbered bool
	// lacksColon marks an ID in bold with no colon or dash after it.
	lacksColon bool
}

// words is a text taken apart at its first word.
type words struct {
	// marks open an emphasis or a link before the word.
	marks, id, rest string
}

// cutID takes a text apart at its first word, if that has a digit or a separator. It passes
// over emoji, boxes and tags, and over numbers too if afterNumber is set.
func cutID(text string, afterNumber bool) (w words, found bool) {
	text = afterDecoration(text, afterNumber)
	start := strings.IndexFunc(text, isAlphanumeric)
	if start < 0 {
		return words{}, false
	}
	w.marks = text[len(strings.TrimRight(text[:start], "*_~`[(")):start]
	end := start + wordLength(text[start:])
	word := text[start:end]
	// An ID may hold a space: REQ 001.
	isStem := len(word) > 1 && countFunc(word, unicode.IsUpper) == len(word)
	if isStem && len(text) > end+1 && text[end] == ' ' && hasDigit(text[end+1:end+2]) {
		end += 1 + wordLength(text[end+1:])
		word = text[start:end]
	}
	if !hasDigit(word) && !strings.ContainsAny(word, "-_") {
		return words{}, false
	}
	w.id = plainID(word)
	w.rest = text[end:]
	return w, true
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// maxDecorations is the most emoji, boxes and numbers that may stand before an ID.
const maxDecorations = 10

// afterDecoration drops the emoji, boxes and tags that a text opens with.
func afterDecoration(text string, numbersToo bool) string {
	for range maxDecorations {
		text = afterTags(text)
		word, rest, found := strings.Cut(text, " ")
		isEmoji := len(word) > 2 && word[0] == ':' && word[len(word)-1] == ':'
		isMark := !hasLetter(word) && (numbersToo || !hasDigit(word))
		isNumber := numbersToo && len(word) > 1 && word[1] == '.' && !hasLetter(word[1:]) // A.1
		if !found || (!isEmoji && !isMark && !isNumber && !strings.EqualFold(word, "[x]")) {
			return text
		}
		text = rest
	}
	return text
}

// afterTags drops the HTML tags that a text opens with.
func afterTags(text string) string {
	for strings.HasPrefix(text, "<") {
		_, rest, found := strings.Cut(text, ">")
		if !found {
			break
		}
		text = rest
	}
	return text
}

// wordLength returns the length of the letters and digits that open a text, with the marks between them.
func wordLength(text string) (length int) {
	for i, r := range text {
		switch {
		case isAlphanumeric(r):
			length = i + utf8.RuneLen(r)
		case strings.ContainsRune("-_.\\\u2010\u2011", r):
			if i > length+len(`\`) {
				return length // two marks in a row
			}
		case r == '–' && i == length && !hasDigit(text[:i]):
			// A word processor has put this dash in FR–001.
		default:
			return length
		}
	}
	return length
}

// closeMarks drops the ends of emphasis and of a link from the start of the rest.
func (w *words) closeMarks() {
	for {
		w.rest = afterTags(w.rest)
		if w.marks == "" || w.rest == "" || !strings.ContainsAny(w.rest[:1], "*_~`])") {
			return
		}
		w.marks = w.marks[:len(w.marks)-1]
		if strings.HasPrefix(w.rest, "](") {
			_, w.rest, _ = strings.Cut(w.rest, ")")
		} else {
			w.rest = w.rest[1:]
		}
	}
}

// cutSeparator drops a colon or a dash from the start of the rest, and reports whether there was one.
func (w *words) cutSeparator() bool {
	rest := strings.TrimLeft(w.rest, " \t\u00a0")
	for _, mark := range []string{":", "：", "—", "-- ", "- ", "–"} {
		after, found := strings.CutPrefix(rest, mark)
		if found && (mark != "–" || !hasDigit(after[:min(1, len(after))])) {
			w.rest = after
			w.closeMarks()
			return true
		}
	}
	return false
}

// text returns the rest, with the emphasis that is still open before it.
func (w *words) text() string {
	rest := strings.TrimSpace(w.rest)
	if rest == "" {
		return ""
	}
	return w.marks + rest
}

// isRange reports whether the rest goes on to another ID of the same stem, as in "FR-1 to FR-5".
func (w *words) isRange() bool {
	rest := strings.TrimLeft(w.rest, " *_`,/&+.-–")
	for _, word := range []string{"to ", "and ", "through "} {
		rest = strings.TrimPrefix(rest, word)
	}
	stem := strings.TrimRight(w.id, "0123456789")
	number, found := strings.CutPrefix(strings.TrimLeft(rest, "*_`"), stem)
	return found && hasLetter(stem) && hasDigit(number[:min(1, len(number))])
}

// headingOpening reads a heading that opens with an ID, after any number or emoji, or the word Requirement.
func headingOpening(text string) (o opening, found bool) {
	text, _ = cutAnyPrefix(afterDecoration(text, true), []string{"requirement ", "requirement: "})
	w, found := cutID(withoutAnchor(text), true)
	if !found {
		return opening{}, false
	}
	w.closeMarks()
	if w.isRange() {
		return opening{}, false
	}
	if !w.cutSeparator() {
		w.rest = strings.TrimPrefix(w.rest, ".")
		next, _ := utf8.DecodeRuneInString(w.rest)
		if w.rest != "" && !unicode.IsSpace(next) {
			return opening{}, false
		}
	}
	return opening{id: w.id, text: w.text(), shape: shapeOf(w.id)}, true
}

// lineOpening reads a list item or a paragraph that opens with an ID and a colon or dash.
// A note may stand between them, as in "FR-1 (must): text".
func lineOpening(line table.Line) (o opening, found bool) {
	w, found := cutID(line.Text, false)
	if !found || strings.HasPrefix(line.Text, "#") || isLinkToText(w) {
		return opening{}, false
	}
	isBold := strings.Contains(w.marks, "**")
	w.closeMarks()
	note := w.cutNote()
	if w.isRange() {
		return opening{}, false
	}
	if w.cutSeparator() {
		if note != "" {
			w.rest = note + ": " + strings.TrimSpace(w.rest)
		}
		return opening{id: w.id, text: w.text(), shape: shapeOf(w.id)}, true
	}
	w.rest = strings.TrimSpace(strings.TrimPrefix(w.rest, "."))
	startsSentence := hasLetter(w.rest) && !startsLower(w.rest)
	w.rest = note + " " + w.rest
	o = opening{id: w.id, text: w.text()}
	if isDottedNumber(w.id) {
		// Kiro also writes "7.1 WHEN ...". Wrapping may put "7.1 seconds" at the start of a line.
		return o, startsSentence || !line.Continues
	}
	o.shape = shapeOf(w.id)
	o.lacksColon = true
	return o, isBold && startsSentence && !line.Continues
}

// isLinkToText reports whether an ID is a link to where it is declared, or names a link.
func isLinkToText(w words) bool {
	if !strings.Contains(w.marks, "[") {
		return false
	}
	label, after, _ := strings.Cut(w.rest, "]")
	target, _, _ := strings.Cut(after, ")")
	isLocal := strings.HasPrefix(after, "(") && !strings.Contains(target, "://")
	namesLink := strings.HasPrefix(after, ":") && len(strings.Fields(after)) == 2 && strings.ContainsAny(after, "/#")
	return isLocal || namesLink || hasLetter(label)
}

// cutNote drops from the rest a note in brackets, or a title that is in bold with the ID, and returns it.
func (w *words) cutNote() string {
	rest := strings.TrimLeft(w.rest, " ")
	end := 0
	switch {
	case rest == "" || strings.HasPrefix(rest, ":"):
	case rest[0] == '(':
		end = strings.IndexByte(rest, ')') + 1
	case rest[0] == '[':
		end = strings.IndexByte(rest, ']') + 1
	case w.marks != "" && rest != w.rest && hasLetter(rest[:1]):
		end = max(0, strings.IndexAny(rest, ":"+w.marks))
	}
	if end == 0 {
		return ""
	}
	w.rest = rest[end:]
	w.closeMarks()
	return strings.TrimSpace(rest[:end])
}

// opensWithID reports whether a text opens with what looks like an ID.
func opensWithID(text string) bool {
	w, found := cutID(text, false)
	return found && shapeOf(w.id) != noShape
}
