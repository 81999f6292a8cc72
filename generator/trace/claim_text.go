package trace

import (
	"slices"
	"strings"
)

// A comment claims the IDs that open it, and those that follow a keyword in the
// same sentence. After a negation, the rest of the sentence claims nothing.
var (
	claimWords = []string{
		"covers", "verifies", "validates", "proves", "requirement", "requirements", "spec", "specs", "relation",
	}
	negations = []string{"todo", "fixme", "see", "not", "cannot"}
)

// markup may stand before the first word of a line.
const markup = " \t*_`#[(@\"'"

// ClaimsIn returns what a comment claims. The text has no comment marks, and starts
// on the given line. An ID may be returned more than once.
func (d *Declared) ClaimsIn(text string, line int) []Claim {
	c := claimScanner{Declared: d, line: line, mayOpen: true}
	for line := range strings.SplitSeq(hyphensInIDs(text), "\n") {
		c.readLine(strings.TrimSpace(line))
		c.line++
	}
	return c.claims
}

// hyphensInIDs writes "-" for each hyphen, and for each dash before a digit.
func hyphensInIDs(text string) string {
	if isASCII(text) {
		return text
	}
	runes := []rune(plainHyphens(text))
	for i := 1; i < len(runes); i++ {
		if '0' <= runes[i] && runes[i] <= '9' && strings.ContainsRune(dashes, runes[i-1]) {
			runes[i-1] = '-'
		}
	}
	return string(runes)
}

// claimScanner reads one comment.
type claimScanner struct {
	*Declared
	claims []Claim
	line   int
	ranged int
	sentence
	// heading is the sentence that ended in a colon, and goes on in each item of the list below it.
	heading sentence
	// mayOpen says that no words came before this line, or that the line before opened with an ID.
	mayOpen bool
	// wraps says that the line before ended in the middle of its sentence.
	wraps bool
	// openList is the keyword of a list of IDs that goes on in the next line.
	openList string
}

// sentence is what has been read of a sentence so far.
type sentence struct {
	claiming, negated bool
	// keyword is the word just read, if it is one. Only there can a weak ID follow.
	keyword string
	// kind is the utest of [utest->.
	kind string
}

func (c *claimScanner) readLine(line string) {
	body, isItem := cutBullet(line)
	body = trimMarkup(body)
	if !strings.ContainsFunc(body, isLetterOrDigit) {
		c.sentence = sentence{}
		c.wraps = false
		return
	}
	c.breakLine(body, isItem)
	c.mayOpen = !c.negated && c.opening(body)
	c.prose(line, len(line)-len(body))
	if c.openList != "" {
		c.keyword = c.openList
		c.openList = ""
	}
	last := strings.TrimRight(line, markup)
	c.wraps = strings.HasSuffix(last, ",") || strings.HasSuffix(line, "(") || strings.HasSuffix(last, " and")
	if strings.HasSuffix(last, ":") {
		c.wraps = true
		c.heading = c.sentence
	}
}

// cutBullet takes the bullet or number off an item of a list.
func cutBullet(line string) (body string, isItem bool) {
	mark, rest, _ := strings.Cut(line, " ")
	digits := skip(mark, 0, isDigit)
	isNumber := digits > 0 && (mark[digits:] == "." || mark[digits:] == ")")
	if isNumber || mark == "-" || mark == "*" || mark == "•" {
		return rest, true
	}
	return line, false
}

// trimMarkup returns a line from its first word on. The mark of an issue, as in #12, stays.
func trimMarkup(line string) string {
	start := len(line) - len(strings.TrimLeft(line, markup))
	if at(line, start-1) == '#' && isDigit(at(line, start)) {
		start--
	}
	return line[start:]
}

// breakLine decides how much of a sentence goes on in a new line. Many comments
// have no full stops, so a capital letter starts a sentence too.
func (c *claimScanner) breakLine(body string, isItem bool) {
	switch {
	case isItem:
		c.sentence = c.heading
	case c.wraps || c.keyword != "":
	case c.Opening(body) != "":
		c.sentence = sentence{negated: c.negated}
	case !isLower(body[0]) || strings.Contains(body, "->"):
		c.sentence = sentence{}
		c.heading = sentence{}
	}
}

// opening claims the IDs that open a line, and reports whether there are any. Below
// other words, a line only opens a claim if it reads "ID: text" or has IDs alone.
func (c *claimScanner) opening(body string) bool {
	list := c.listAt(body, 0)
	if len(list.items) == 0 {
		return false
	}
	rest := strings.TrimLeft(body[list.end:], " *_`])")
	hasColon := strings.HasPrefix(rest, ":") && !isDigit(at(rest, 1))
	isTagName := strings.HasPrefix(rest, "->") // [impl~name~1->dsn~name~1]
	if isTagName || deniesID(rest) || (!c.mayOpen && (c.wraps || (!hasColon && rest != ""))) {
		return false
	}
	opens := false
	for _, item := range list.items {
		if !item.weak || (hasColon && !item.isInteger()) {
			c.claim(item.ids)
			opens = true
		}
	}
	return opens
}

// prose reads a line from i on.
func (c *claimScanner) prose(line string, i int) {
	for i < len(line) {
		switch {
		case strings.HasPrefix(line[i:], "->"):
			c.claiming = true
			c.keyword = ""
			c.kind = kindBefore(line[:i])
			i += len("->")
		case line[i] == ']' && c.kind != "":
			c.sentence = sentence{negated: c.negated}
			i++
		case endsSentence(line, i):
			c.sentence = sentence{}
			i++
		case line[i] == ' ' || !startsWhole(line, i):
			i++
		default:
			i = c.word(line, i)
		}
	}
}

// kindBefore returns the kind of an OpenFastTrace tag whose arrow follows the text:
// impl, of "[impl" and of "[impl~name~1".
func kindBefore(text string) string {
	const longest = 200
	text = strings.TrimSpace(text[max(0, len(text)-longest):])
	bracket := strings.LastIndexByte(text, '[')
	kind, _, _ := strings.Cut(strings.TrimSpace(text[bracket+1:]), "~")
	if bracket < 0 || skip(kind, 0, isLetter) < len(kind) {
		return ""
	}
	return kind
}

func endsSentence(line string, i int) bool {
	if line[i] != '.' && line[i] != '!' && line[i] != '?' {
		return false
	}
	isShortened := func(word string) bool { return strings.HasSuffix(line[:i], word) }
	isLast := i+1 == len(line) || strings.IndexByte(" \t*", line[i+1]) >= 0
	return isLast && !slices.ContainsFunc([]string{"e.g", "i.e", " vs", " cf", " incl"}, isShortened)
}

// word reads the ID or word at i, and returns where to go on.
func (c *claimScanner) word(line string, i int) int {
	if c.hasWeak && c.keyword != "" && !c.negated {
		c.weakAfterKeyword(line, i)
	}
	if ids, end := c.idsAt(line, i, false); end > 0 {
		if c.claiming && !c.negated && !deniesID(line[end:]) {
			c.claim(ids)
		}
		c.keyword = ""
		return end
	}
	end := skip(line, i, isLetter)
	if end == i {
		if isDigit(line[i]) {
			c.keyword = ""
		}
		return i + 1
	}
	if isInName(line, i, end) {
		c.keyword = ""
		return end
	}
	word := strings.ToLower(line[i:end])
	switch {
	case slices.Contains(negations, word) || isContraction(line[end:]):
		c.negated = true
	case slices.Contains(claimWords, word):
		c.claiming = true
		c.keyword = word
		c.negated = c.negated || deniesKeyword(line[:i])
	case (word == "except" || word == "excluding") && c.Opening(strings.TrimPrefix(trimMarkup(line[end:]), "for ")) != "":
		c.negated = true
	case c.keyword != "" && slices.Contains(requirementWords, word):
		c.keyword = word
	default:
		c.keyword = ""
	}
	return end
}

// isInName reports whether a word is part of a path or an identifier, as "spec" is of cart.spec.js.
func isInName(line string, start, end int) bool {
	joinsBefore := strings.IndexByte("/._", at(line, start-1)) >= 0 && isLetter(at(line, start-2))
	joinsAfter := strings.IndexByte("/._", at(line, end)) >= 0 && isLetter(at(line, end+1))
	return joinsBefore || joinsAfter
}

// isContraction reports whether the rest of a word makes it one such as "doesn't".
func isContraction(rest string) bool {
	return strings.HasPrefix(rest, "'t") || strings.HasPrefix(rest, "’t")
}

// idsAt returns the IDs of what starts at i, with their revisions, and its end or 0.
func (c *claimScanner) idsAt(line string, i int, weak bool) (ids []string, end int) {
	s := scanner{Declared: c.Declared, ranged: c.ranged}
	end = s.idAt(line, i, weak)
	if end == 0 {
		return nil, 0
	}
	c.ranged = s.ranged
	return s.claimed(), end
}

// claimed returns all that the scanner has found. A range that is too wide stands
// as one ID, which is then reported as unresolved.
func (s *scanner) claimed() []string {
	s.addSlips()
	if s.tooWide != "" {
		return []string{s.tooWide}
	}
	return naming{ids: s.ids, revisions: s.revisions}.cited(s.Declared)
}

func (c *claimScanner) claim(ids []string) {
	for _, id := range ids {
		c.claims = append(c.claims, Claim{ID: id, Kind: c.kind, Line: c.line})
	}
}
