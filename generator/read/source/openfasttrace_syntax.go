package source

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/provedby/provedby/generator/read/table"
)

// itemID is OpenFastTrace's kind~name~revision.
type itemID struct{ kind, name, revision string }

func (id itemID) String() string { return id.kind + "~" + id.name + "~" + id.revision }

// cutItemID splits a text that opens with an ID, which may be in a code span.
func cutItemID(text string) (id itemID, rest string, found bool) {
	rest = strings.TrimPrefix(text, "`")
	id.kind, rest = cutWhile(rest, unicode.IsLetter)
	rest, found = strings.CutPrefix(rest, "~")
	if !found || id.kind == "" {
		return itemID{}, "", false
	}
	id.name, rest = cutWhile(rest, isInItemName)
	rest, found = strings.CutPrefix(rest, "~")
	id.revision, rest = cutWhile(rest, unicode.IsDigit)
	return id, strings.TrimPrefix(rest, "`"), found && id.name != "" && id.revision != ""
}

func isInItemName(r rune) bool {
	return r == '_' || r == '-' || r == '.' || isAlphanumeric(r) || unicode.IsMark(r)
}

// cutWhile splits a text after the characters at its start that are of a kind.
func cutWhile(text string, is func(rune) bool) (start, rest string) {
	rest = strings.TrimLeftFunc(text, is)
	return text[:len(text)-len(rest)], rest
}

// isBrokenItemID reports whether a line holds only an ID that lacks its revision, or is in bold.
func isBrokenItemID(line string) bool {
	if !strings.Contains(line, "~") || marginOf(line) >= len("    ") {
		return false
	}
	word := strings.Trim(line, "*` ")
	_, rest, found := cutItemID(strings.TrimSuffix(word, "~") + "~1")
	_, isBullet := cutBullet(line)
	return found && !isBullet && (rest == "" || rest == "~1")
}

// forward is a line that hands the covering of an item on to other kinds.
type forward struct {
	skipped, targets string
	original         itemID
	// isAlone says that its line has no other words.
	isAlone bool
}

var forwardStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([a-zA-Z]+)\s*-->\s*([a-zA-Z]+(?:\s*,\s*[a-zA-Z]+)*)\s*:\s*`)
})

// forwardIn returns the forward in a line, or nil.
func forwardIn(line string) *forward {
	if !strings.Contains(line, "-->") {
		return nil
	}
	m := forwardStart().FindStringSubmatchIndex(line)
	if m == nil {
		return nil
	}
	original, rest, found := cutItemID(line[m[1]:])
	if !found {
		return nil
	}
	return &forward{
		skipped: line[m[2]:m[3]], targets: strings.Join(wordsOfList(line[m[4]:m[5]]), ", "), original: original,
		isAlone: !hasLetter(line[:m[0]]) && !hasLetter(rest),
	}
}

// hasSwitch reports whether a line has a token such as oft:off, other than as an example in code.
func hasSwitch(line, token string) bool {
	before, after, found := strings.Cut(line, token)
	if !found || marginOf(line) >= len("    ") || strings.Count(before, "`")%2 == 1 {
		return false
	}
	return before == strings.TrimRightFunc(before, isAlphanumeric) && after == strings.TrimLeftFunc(after, isAlphanumeric)
}

var oftKeywords = map[string]oftField{
	"Description": oftDescription, "Rationale": oftRationale, "Comment": oftComment, "Status": oftStatus,
	"Covers": oftCovers, "Needs": oftNeeds, "Depends": oftDepends, "Tags": oftTags,
}

// cutKeyword returns the field that a line starts, with the value that the line has for it.
// It returns oftID for any other line, such as "Needs: more thought".
func cutKeyword(line string) (field oftField, value string) {
	const longest = len("**Description**:")
	colon := strings.IndexByte(line[:min(len(line), longest)], ':')
	if colon < 0 {
		return oftID, ""
	}
	field = oftKeywords[strings.Trim(line[:colon], "*")]
	value = strings.Trim(line[colon+1:], "* \t")
	if value == "" && field != oftStatus {
		return field, ""
	}
	words := wordsOfList(value)
	isWord := func(word string) bool { return strings.TrimFunc(word, isInItemName) == "" }
	isID := func(word string) bool {
		_, rest, found := cutItemID(word)
		return found && rest == ""
	}
	switch {
	case len(words) == 0:
	case field == oftStatus && len(words) == 1 && isWord(words[0]),
		(field == oftNeeds || field == oftTags) && all(words, isWord),
		(field == oftCovers || field == oftDepends) && all(words, isID):
		return field, strings.Join(words, ", ")
	}
	return oftID, ""
}

// wordsOfList splits a text at its commas, and drops the code spans and a full stop.
func wordsOfList(text string) (words []string) {
	for word := range strings.SplitSeq(strings.TrimSuffix(text, "."), ",") {
		word = strings.Trim(word, "` \t")
		if word != "" {
			words = append(words, word)
		}
	}
	return words
}

func all(words []string, is func(string) bool) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !is(word) })
}

func isItemStatus(value string) bool {
	return slices.Contains([]string{"draft", "proposed", "approved", "rejected"}, value)
}

// cutBullet returns the text of a list item.
func cutBullet(line string) (text string, found bool) {
	line = strings.TrimSpace(line)
	if len(line) < 2 || strings.IndexByte("+*-", line[0]) < 0 || line[1] == line[0] || isSeparator(line) {
		return "", false
	}
	return strings.TrimSpace(line[1:]), true
}

// listEntry returns what a bullet adds to a list. Of several IDs, OpenFastTrace takes the last.
func listEntry(field oftField, text string) string {
	if field == oftNeeds || field == oftTags {
		return strings.Join(wordsOfList(table.Plain(text)), ", ")
	}
	entry := text
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '~' && !isInItemName(r) }) {
		if _, rest, found := cutItemID(word); found {
			entry = strings.TrimSuffix(word, rest)
		}
	}
	return entry
}
