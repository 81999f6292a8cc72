package trace

import (
	"fmt"
	"strconv"
	"strings"
)

// MaxRange is the most IDs that one range, such as QT-CFG-001..007, may stand for.
const MaxRange = 5000

// The most IDs that the ranges of one test or cell, and of all tests, may stand for.
const (
	maxRanged    = 4 * MaxRange
	maxAllRanged = 1_000_000
)

// numbered is an ID taken apart: SH-FUNC-004A is "SH-FUNC-", "004" and "A".
type numbered struct {
	stem, digits, letter string
}

func (n numbered) String() string { return n.stem + n.digits + n.letter }

func split(id string) numbered {
	end := len(id)
	if isLetter(at(id, end-1)) && isDigit(at(id, end-2)) {
		end--
	}
	start := end
	for isDigit(at(id, start-1)) {
		start--
	}
	return numbered{id[:start], id[start:end], id[end:]}
}

// expand adds the IDs of the shorthand directly after the ID text[start:end], and
// returns where that ends.
func (s *scanner) expand(text string, start, end int) int {
	last := split(text[start:end])
	for last.digits != "" {
		var next numbered
		var stop int
		switch {
		case strings.HasPrefix(text[end:], ".."):
			next, stop = s.rangeEnd(text, end+2, last)
			if stop == 0 || !s.addRange(last, next) {
				return end
			}
		case at(text, end) == '/' && end+1 < len(text) && !s.inSubtests:
			next, stop = s.sibling(text, end+1, last)
			if stop == 0 {
				return end
			}
			s.add(next.String())
		default:
			return end
		}
		last = next
		end = stop
	}
	return end
}

// ending reads "003", "004B", "004b" or "B" at i as another ending for last.
func ending(text string, i int, last numbered) (numbered, int) {
	end := skip(text, i, isDigit)
	if end > i && isLetter(at(text, end)) {
		end++
	}
	if end > i && endsWhole(text, end) {
		if next := split(text[i:end]); len(next.digits) == len(last.digits) {
			return numbered{last.stem, next.digits, next.letter}, end
		}
	}
	letter := at(text, i)
	if last.letter != "" && isLetter(letter) && isUpper(letter) == isUpper(last.letter[0]) && endsWhole(text, i+1) {
		return numbered{last.stem, last.digits, text[i : i+1]}, i + 1
	}
	return numbered{}, 0
}

// sibling reads what follows a slash: another ending, or another area and number.
func (s *scanner) sibling(text string, i int, last numbered) (numbered, int) {
	if next, end := ending(text, i, last); end > 0 {
		return next, end
	}
	end := areaEnd(text, i)
	if end == 0 || !endsWhole(text, end) || s.idEnd(text, i, false) > 0 || shapeEnd(last.String(), 0) == 0 {
		return numbered{}, 0
	}
	product, _, _ := strings.Cut(last.stem, "-")
	if next := split(product + "-" + text[i:end]); len(next.digits) == len(last.digits) {
		return next, end
	}
	return numbered{}, 0
}

// rangeEnd reads what follows two dots: another ending, alone or after the same stem.
func (s *scanner) rangeEnd(text string, i int, last numbered) (numbered, int) {
	if strings.HasPrefix(text[i:], last.stem) {
		i += len(last.stem)
	}
	return ending(text, i, last)
}

// addRange adds the IDs after from, up to and including to, if they are a range.
func (s *scanner) addRange(from, to numbered) bool {
	if from.letter != "" || to.letter != "" {
		if from.digits != to.digits || from.letter == "" || to.letter <= from.letter ||
			isUpper(from.letter[0]) != isUpper(to.letter[0]) {
			return false
		}
		for c := from.letter[0] + 1; c <= to.letter[0]; c++ {
			s.add(from.stem + from.digits + string(rune(c)))
		}
		return true
	}
	if to.digits <= from.digits {
		return false
	}
	low, _ := strconv.Atoi(from.digits)
	high, err := strconv.Atoi(to.digits)
	if err != nil || high-low >= MaxRange || s.ranged+high-low > maxRanged {
		s.tooWide = from.String() + ".." + to.digits
		return false
	}
	s.ranged += high - low
	for n := low + 1; n <= high; n++ {
		s.add(fmt.Sprintf("%s%0*d", from.stem, len(from.digits), n))
	}
	return true
}
