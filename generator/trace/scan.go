package trace

import (
	"cmp"
	"slices"
	"strings"
)

// scanner collects the IDs in pieces of text.
type scanner struct {
	*Declared
	ids []string
	// seen replaces a search of ids once there are many.
	seen map[string]bool
	// tooWide is a range that went over a limit, if there was one.
	tooWide string
	// ranged counts the IDs that ranges in text have stood for. listed counts those
	// of lists apart, since a list is read as text too.
	ranged, listed int
	// inSubtests is set while the text is a Go test's name, in which a slash starts a subtest.
	inSubtests bool
	// slips are tokens of a declared family that no matrix declares.
	slips    []string
	mentions []mention
	// revisions are the IDs that had a revision, with it.
	revisions []string
}

// add adds an ID, unless the scanner has it.
func (s *scanner) add(id string) {
	const few = 16
	if len(s.ids) < few {
		if !slices.Contains(s.ids, id) {
			s.ids = append(s.ids, id)
		}
		return
	}
	if s.seen == nil {
		s.seen = map[string]bool{}
		for _, have := range s.ids {
			s.seen[have] = true
		}
	}
	if !s.seen[id] {
		s.seen[id] = true
		s.ids = append(s.ids, id)
	}
}

// text finds the IDs anywhere in text. Weak ones count only if weak is set.
func (s *scanner) text(text string, weak bool) {
	text = plainHyphens(text)
	s.plainText(text, weak)
	// A dash can part an ID from its words, and a word processor can put one in an ID.
	if !isASCII(text) && strings.ContainsAny(text, dashes) {
		s.plainText(replaceWithHyphen(text, dashes), weak)
	}
}

func (s *scanner) plainText(text string, weak bool) {
	for i := 0; i < len(text); i++ {
		c := text[i]
		if (!s.first[c] && !isUpper(c) && !s.families.first[c] && !s.hasRevisions) || !startsWhole(text, i) {
			continue
		}
		if end := s.idAt(text, i, weak); end > 0 {
			i = end - 1
		}
	}
}

// idAt adds the ID that starts at i, with any shorthand after it, and returns their end or 0.
func (s *scanner) idAt(text string, i int, weak bool) int {
	if s.hasRevisions {
		if end := s.revised(text, i); end > 0 {
			return end
		}
	}
	if end := s.idEnd(text, i, weak); end > 0 {
		if start := s.unknownScopeStart(text, i, end); start < i && !s.inSubtests {
			s.slips = append(s.slips, text[start:end])
			return end
		}
		s.add(text[i:end])
		return s.expand(text, i, end)
	}
	if end := s.families.textEnd(text, i); end > 0 {
		s.slips = append(s.slips, text[i:end])
		return s.expand(text, i, end)
	}
	return 0
}

// addSlips adds the slips, but for those that only spell a named ID in another
// way, as req003 does in test_req003_stops.
func (s *scanner) addSlips() {
	if len(s.slips) == 0 {
		return
	}
	named := make(map[string]bool, len(s.ids))
	for _, id := range s.ids {
		named[foldID(id)] = true
	}
	for _, slip := range s.slips {
		if !named[foldID(slip)] {
			named[foldID(slip)] = true
			s.add(slip)
		}
	}
	s.slips = nil
}

// list finds the IDs in text that holds nothing else, such as "S1, S3". There
// a weak ID cannot be taken for a word.
func (s *scanner) list(text string) {
	text = plainHyphens(text)
	own := scanner{Declared: s.Declared, ranged: s.listed}
	defer func() { s.listed = own.ranged }()
	for i := 0; i < len(text); {
		if end := own.idEnd(text, i, true); end > 0 {
			own.add(text[i:end])
			i = own.expand(text, i, end)
		} else if strings.IndexByte(" ,/&+_@;", text[i]) >= 0 {
			i++
		} else {
			return
		}
	}
	s.tooWide = cmp.Or(s.tooWide, own.tooWide)
	for _, id := range own.ids {
		s.add(id)
	}
}

// idEnd returns where the ID that starts at i ends, or 0 if none starts there.
func (d *Declared) idEnd(text string, i int, weak bool) int {
	if end := d.declaredEnd(text, i, weak); end > 0 {
		return end
	}
	if end := shapeEnd(text, i); end > 0 && endsWhole(text, end) {
		return end
	}
	return 0
}

// declaredEnd is idEnd for declared IDs alone.
func (d *Declared) declaredEnd(text string, i int, weak bool) int {
	if !d.first[text[i]] {
		return 0
	}
	for _, n := range d.lengths {
		if i+n > len(text) || !endsWhole(text, i+n) {
			continue
		}
		id := text[i : i+n]
		_, known := d.index[id]
		if known && (weak || !isWeak(id)) && !inLongerName(text, i, i+n) && !inPath(text, i, i+n) {
			return i + n
		}
	}
	return 0
}

// inPath reports whether a scoped ID that ends in a plain number is part of a path, as in GET /cart/1.
func inPath(text string, start, end int) bool {
	if at(text, start-1) != '/' {
		return false
	}
	_, bare, scoped := strings.Cut(text[start:end], "/")
	return scoped && skip(bare, 0, isDigit) == len(bare)
}

// inLongerName reports whether an ID with underscores is part of a longer one in
// capitals, as SWREQ_TEMP is of SWREQ_TEMP_HIGH.
func inLongerName(text string, start, end int) bool {
	if !strings.Contains(text[start:end], "_") || strings.Contains(text[start:end], "-") {
		return false
	}
	return afterCapitals(text, start) || beforeCapitals(text, end)
}

// shapeEnd matches [A-Z]{2,}-[A-Z][A-Z0-9]*-\d+[A-Z]? at i, and returns its end or 0.
func shapeEnd(text string, i int) int {
	dash := skip(text, i, isUpper)
	if dash-i < 2 || at(text, dash) != '-' {
		return 0
	}
	return areaEnd(text, dash+1)
}

// areaEnd matches the part of that shape after its first dash.
func areaEnd(text string, i int) int {
	dash := skip(text, i, func(c byte) bool { return isUpper(c) || isDigit(c) })
	if !isUpper(at(text, i)) || at(text, dash) != '-' {
		return 0
	}
	return numberEnd(text, dash+1)
}

// numberEnd matches \d+[A-Z]? at i, and returns its end or 0.
func numberEnd(text string, i int) int {
	end := skip(text, i, isDigit)
	if end == i {
		return 0
	}
	if isUpper(at(text, end)) {
		end++
	}
	return end
}
