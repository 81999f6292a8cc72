package trace

import (
	"slices"
	"strings"
)

// Named returns the IDs that a test names, declared or not: those of its title
// and groups first, then those of its tags, annotations and stored IDs.
func (d *Declared) Named(t *Test) []string { return d.name(t).ids }

// naming is what a test names.
type naming struct {
	ids []string
	// inTitle is how many of ids stand in the full title.
	inTitle int
	tooWide string
	ranged  int
	// mentions are the declared IDs in properties that claim nothing.
	mentions []mention
}

func (d *Declared) name(t *Test) naming {
	s := scanner{Declared: d}
	// The title of a live review, or of a failure outside any test, is not a user's claim.
	if !t.Outside && (t.Review == nil || !t.Review.Live) {
		for _, group := range t.Groups {
			s.title(group)
		}
		s.inSubtests = isGoName(t.Title)
		s.title(t.Title)
		s.inSubtests = false
		for _, part := range t.Parts {
			if isGoName(t.Title) {
				s.text(part, false) // the name of one subtest may hold shorthand
			}
			s.head(part)
			s.identifier(part)
		}
		s.storedParts(t)
		s.addSlips()
	}
	inTitle := len(s.ids)
	for _, tag := range t.Tags {
		s.text(tag, false)
		if key, value, ok := strings.Cut(strings.Replace(tag, "=", ":", 1), ":"); ok && d.holdsIDs(key) {
			tag = value
		}
		s.list(tag)
	}
	for _, a := range t.Annotations {
		s.annotation(a)
	}
	for _, id := range t.IDs {
		if id != "" {
			s.add(id)
		}
	}
	s.addSlips()
	return naming{ids: s.ids, inTitle: inTitle, tooWide: s.tooWide, ranged: s.ranged, mentions: s.mentions}
}

// storedParts finds which of a record's IDs came from a part of its title, so that
// they trace as they did in the report. A record does not say where the parts of
// its title begin, so each word is tried.
func (s *scanner) storedParts(t *Test) {
	const longest = 1000
	if len(t.IDs) <= len(s.ids) || len(t.Title) > longest || !strings.ContainsAny(t.Title, ":_/") {
		return
	}
	parts := scanner{Declared: s.Declared}
	if isGoName(t.Title) {
		parts.text(t.Title, false)
	}
	for start := range len(t.Title) {
		if before := at(t.Title, start-1); start == 0 || before == ' ' || before == '/' {
			word, _, _ := strings.Cut(t.Title[start:], " ")
			parts.head(t.Title[start:])
			parts.identifier(word)
		}
	}
	for _, id := range t.IDs {
		if slices.Contains(parts.ids, id) {
			s.add(id)
		}
	}
}

func (s *scanner) title(title string) {
	s.text(title, false)
	s.head(title)
	s.identifier(title)
}

// head finds the weak IDs that open a title, before a colon.
func (s *scanner) head(title string) {
	if !s.hasWeak {
		return
	}
	// A digit after the colon makes it a time or a ratio, as in "1:30 is late".
	if head, rest, ok := strings.Cut(title, ":"); ok && !isDigit(at(rest, 0)) && at(rest, 0) != ':' {
		s.list(head)
	}
}

// Listed returns the IDs in a cell that is there to list them. An item that is
// no ID is returned as it stands, so that it can be reported.
func (d *Declared) Listed(cell string) []string {
	var ids []string
	for item := range strings.FieldsFuncSeq(cell, func(r rune) bool { return r == ',' || r == ';' || r == '\n' }) {
		item = strings.TrimSpace(item)
		if found := d.cell(item).ids; len(found) > 0 {
			ids = append(ids, found...)
		} else if item != "" && !strings.ContainsAny(item, "()") {
			ids = append(ids, item)
		}
	}
	return ids
}

// cell finds the IDs in a table's cell. Text in parentheses is prose.
func (d *Declared) cell(cell string) naming {
	if _, ok := d.index[cell]; ok {
		return naming{ids: []string{cell}}
	}
	s := scanner{Declared: d}
	depth := 0
	s.text(strings.Map(func(r rune) rune {
		switch {
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case depth == 0:
			return r
		}
		return ' '
	}, cell), true)
	s.addSlips()
	return naming{ids: s.ids, tooWide: s.tooWide}
}
