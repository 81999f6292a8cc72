package trace

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A weak ID, such as 1.2 or S3, could be a version or a word. A comment claims one
// only in a list of IDs that stands directly after a keyword, or before a colon.

// requirementWords say, after a keyword or as one, that the numbers which follow are IDs.
var requirementWords = []string{"requirement", "requirements", "req", "reqs", "acceptance", "criteria", "criterion"}

// idList is IDs in a row, with nothing but separators and asides between them.
type idList struct {
	items []listItem
	// end is where the last item ends, with its aside.
	end int
}

// listItem is an ID with any shorthand after it.
type listItem struct {
	ids  []string
	weak bool
}

func (item listItem) isInteger() bool { return skip(item.ids[0], 0, isDigit) == len(item.ids[0]) }

// listAt returns the list that starts at i, which may be empty.
func (c *claimScanner) listAt(line string, i int) (list idList) {
	for i < len(line) {
		ids, end := c.numbersAt(line, i)
		if end == 0 {
			ids, end = c.idsAt(line, i, true)
		}
		if end == 0 {
			break
		}
		list.items = append(list.items, listItem{ids: ids, weak: isWeak(ids[0])})
		list.end = asideEnd(line, end)
		i = skip(line, list.end, func(b byte) bool { return strings.IndexByte(" \t,;&/*`", b) >= 0 })
		if strings.HasPrefix(line[i:], "and ") {
			i += len("and ")
		}
	}
	return list
}

// numbersAt reads a number such as 1.2, declared or not, or a range such as 1.2-1.4.
// Only a project that has such IDs has any.
func (c *claimScanner) numbersAt(line string, i int) (ids []string, end int) {
	end = dottedEnd(line, i)
	if end == 0 || !c.hasWeak || c.keyword == "" {
		return nil, 0
	}
	first := line[i:end]
	if endsWhole(line, end) {
		_, declared := c.index[first]
		if declared || !slices.Contains(requirementWords, c.keyword) {
			return nil, 0 // it is read as any other ID
		}
		return []string{first}, end
	}
	lastEnd := dottedEnd(line, end+1)
	if line[end] != '-' || lastEnd == 0 || !endsWhole(line, lastEnd) {
		return nil, 0
	}
	from := split(first)
	to := split(line[end+1 : lastEnd])
	s := scanner{Declared: c.Declared, ids: []string{first}, ranged: c.ranged}
	if from.stem != to.stem || len(from.digits) != len(to.digits) || !s.addRange(from, to) {
		return []string{line[i:lastEnd]}, lastEnd // it is reported as unresolved
	}
	c.ranged = s.ranged
	return s.ids, lastEnd
}

// dottedEnd returns the end of a number with dots in it that starts at i, or 0.
func dottedEnd(line string, i int) int {
	first := skip(line, i, isDigit)
	end := first
	for end > i && at(line, end) == '.' && isDigit(at(line, end+1)) {
		end = skip(line, end+1, isDigit)
	}
	if end == first {
		return 0
	}
	return end
}

// asideEnd returns the end of a short text in parentheses after i, or else i.
func asideEnd(line string, i int) int {
	const longest = 200
	if !strings.HasPrefix(line[i:], " (") {
		return i
	}
	return i + 1 + strings.IndexByte(line[i:min(len(line), i+longest)], ')')
}

// weakAfterKeyword claims the weak IDs of the list at i, if the words around it show
// that they are IDs.
func (c *claimScanner) weakAfterKeyword(line string, i int) {
	list := c.listAt(line, i)
	if len(list.items) == 0 {
		return
	}
	rest := strings.TrimLeft(line[list.end:], " *_`")
	next, _ := utf8.DecodeRuneInString(rest)
	endsClause := rest == "" || rest == "and" || strings.ContainsRune(",;.:)]-–—", next)
	afterColon := strings.HasSuffix(strings.TrimRight(line[:i], markup), ":")
	isNamed := slices.Contains(requirementWords, c.keyword)
	for n, item := range list.items {
		isListed := endsClause || (isNamed && n < len(list.items)-1)
		switch {
		case !item.weak:
		case strings.HasPrefix(c.keyword, "spec") && !afterColon: // the OpenAPI spec 3.1
		case item.isInteger() && (!isNamed || !isListed): // requirements: 8 characters
		case isListed || item.ids[0][0] == '#' || (isNamed && !afterColon):
			c.claim(item.ids)
		}
	}
	c.openList = ""
	if rest == "," || rest == "and" {
		c.openList = c.keyword
	}
	c.keyword = ""
}
