package trace

import (
	"strings"
	"unicode"
)

// A family is the IDs that differ only in their numbers: REQ-1 makes REQ-<n>. A
// token of a declared family is meant as an ID, so one that no matrix declares is
// reported, not passed over.

// maxFamilyToken is the most bytes that are read as one token.
const maxFamilyToken = 120

// appendFamily appends the name of an ID's family: the ID in lower case, with "#"
// for each number, "-" for each separator, and no letter after its last number.
// Numbers in a row count as one, so that REQ-1.2 is of the family of REQ-1.
func appendFamily(name []byte, id string) []byte {
	if isLetter(at(id, len(id)-1)) && isDigit(at(id, len(id)-2)) {
		id = id[:len(id)-1]
	}
	for i := 0; i < len(id); i++ {
		c := id[i]
		afterNumber := len(name) > 0 && name[len(name)-1] == '#'
		switch {
		case afterNumber && (isDigit(c) || (c == '.' && isDigit(at(id, i+1)))):
		case isDigit(c):
			name = append(name, '#')
		case c == '_' || c == '.':
			name = append(name, '-')
		case isUpper(c):
			name = append(name, c+'a'-'A')
		default:
			name = append(name, c)
		}
	}
	return name
}

// FamilyOf returns a name that two IDs share if they are of one family.
func FamilyOf(id string) string { return string(appendFamily(nil, id)) }

// families holds the families of the declared IDs.
type families struct {
	// example maps the name of a family to its first ID.
	example map[string]string
	// first holds the bytes that a token can start with.
	first [256]bool
	// spaced is set if an ID holds a space, as REQ 001 does.
	spaced bool
}

// add notes the family of an ID. One that could be a word, or has no number, makes none.
func (f *families) add(id string) {
	var buffer [maxFamilyToken]byte
	name := appendFamily(buffer[:0], id)
	if _, known := f.example[string(name)]; known || isWeak(id) || !strings.ContainsFunc(id, unicode.IsDigit) {
		return
	}
	f.example[string(name)] = id
	f.first[id[0]] = true
	f.first[name[0]] = true
	f.first[strings.ToUpper(id)[0]] = true
	f.spaced = f.spaced || strings.Contains(id, " ")
}

// exampleOf returns a declared ID of the token's family, or "".
func (f *families) exampleOf(token string) string {
	var buffer [maxFamilyToken]byte
	return f.example[string(appendFamily(buffer[:0], token))]
}

// tokenEnd returns where the longest token of a family that starts at i ends, or
// 0. ends says whether a token may end at a place.
func (f *families) tokenEnd(text string, i int, ends func(text string, i int) bool) (longest int) {
	if !f.first[text[i]] {
		return 0
	}
	spaces := 0
	hasNumber := false
	for end := i + 1; end <= min(len(text), i+maxFamilyToken); end++ {
		c := text[end-1]
		if c == ' ' {
			spaces++
		}
		if spaces > 1 || (spaces == 1 && !f.spaced) {
			break
		}
		hasNumber = hasNumber || isDigit(c)
		if hasNumber && (isDigit(c) || isLetter(c)) && ends(text, end) && f.exampleOf(text[i:end]) != "" {
			longest = end
		}
	}
	return longest
}

// textEnd is tokenEnd for prose, where an underscore stands for nothing but itself.
func (f *families) textEnd(text string, i int) int {
	end := f.tokenEnd(text, i, endsWhole)
	if end > 0 && inPath(text, i, end) {
		return 0
	}
	if end > 0 && strings.Contains(text[i:end], "_") && !strings.Contains(f.exampleOf(text[i:end]), "_") {
		return 0
	}
	return end
}

// respell writes a token from an identifier, such as req_11, as its family's IDs
// are written: REQ-11.
func (f *families) respell(token string) string {
	example := f.exampleOf(token)
	var id strings.Builder
	e := 0
	for i := 0; i < len(token); {
		switch {
		case isDigit(token[i]):
			end := skip(token, i, isDigit)
			id.WriteString(token[i:end])
			i = end
			e = skip(example, e, isDigit)
		case e < len(example):
			id.WriteByte(example[e])
			i++
			e++
		default:
			id.WriteByte(token[i])
			i++
		}
	}
	return id.String()
}

// Opening returns the ID that a text opens with, or "". It is a declared ID that
// could not be a word, or a token of a declared family.
func (d *Declared) Opening(text string) string {
	if text == "" {
		return ""
	}
	text = plainHyphens(text)
	return text[:max(d.declaredEnd(text, 0, false), d.families.textEnd(text, 0))]
}
