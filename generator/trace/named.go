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
}

func (d *Declared) name(t *Test) naming {
	s := scanner{Declared: d}
	// The title of a live review, or of a failure outside any test, is not a user's claim.
	if !t.Outside && (t.Review == nil || !t.Review.Live) {
		for _, group := range t.Groups {
			s.title(group)
		}
		s.title(t.Title)
		for _, part := range t.Parts {
			s.head(part)
			s.identifier(part)
		}
		s.storedParts(t)
	}
	inTitle := len(s.ids)
	for _, tag := range t.Tags {
		s.text(tag, false)
		if key, value, ok := strings.Cut(strings.Replace(tag, "=", ":", 1), ":"); ok && holdsIDs(key) {
			tag = value
		}
		s.list(tag)
	}
	for _, a := range t.Annotations {
		s.text(a.Type, false)
		s.text(a.Value, false)
		if d.hasWeak && holdsIDs(a.Type) {
			s.list(a.Value)
		}
	}
	for _, id := range t.IDs {
		if id != "" {
			s.add(id)
		}
	}
	return naming{s.ids, inTitle, s.tooWide, s.ranged}
}

// storedParts finds the stored IDs that a part of the title named. A record does
// not say where the parts of its title begin, so each word is tried.
func (s *scanner) storedParts(t *Test) {
	const longest = 1000
	if len(t.IDs) <= len(s.ids) || len(t.Title) > longest || !strings.ContainsAny(t.Title, ":_") {
		return
	}
	parts := scanner{Declared: s.Declared}
	for rest, more := t.Title, true; more; {
		word, after, found := strings.Cut(rest, " ")
		parts.head(rest)
		parts.identifier(word)
		if _, subtest, ok := strings.Cut(word, "/"); ok {
			after, found = rest[len(word)-len(subtest):], true
		}
		rest, more = after, found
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

var idKeys = []string{
	"id", "ids", "storyid", "story", "stories", "userstory", "covers", "verifies", "proves", "traces", "spec", "specs",
	"req", "reqs", "reqid", "reqids", "tag", "tags", "category", "testcategory",
}

// holdsIDs reports whether an annotation of this key is there to name
// requirements. A weak ID counts only in those: python=3.1 does not name 3.1.
func holdsIDs(key string) bool {
	key = Fold(key)
	return slices.Contains(idKeys, key) || strings.HasPrefix(key, "requirement")
}

// Listed returns the IDs in a cell that is there to list them. An item that is
// no ID is returned as it stands, so that it can be reported.
func (d *Declared) Listed(cell string) []string {
	var ids []string
	for item := range strings.FieldsFuncSeq(cell, func(r rune) bool { return r == ',' || r == ';' || r == '\n' }) {
		if found := d.cell(item).ids; len(found) > 0 {
			ids = append(ids, found...)
		} else if item = strings.TrimSpace(item); item != "" && !strings.ContainsAny(item, "()") {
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
	return naming{ids: s.ids, tooWide: s.tooWide}
}
