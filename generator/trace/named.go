package trace

import (
	"slices"
	"strconv"
	"strings"
)

// Named returns the IDs that a test names, declared or not: those of its title and
// groups first, then those of its claims, tags, annotations and stored IDs. A bare
// ID is given with its module, unless it is ambiguous.
func (d *Declared) Named(t *Test) []string { return d.name(t).ids }

// Cited is Named for a record to keep: an ID has the revision that the test gave it.
func (d *Declared) Cited(t *Test) []string { return d.name(t).cited(d) }

// naming is what a test or a cell names.
type naming struct {
	ids []string
	// ids opens with inTitle IDs from the full title, and then inComments from claims.
	inTitle, inComments int
	tooWide             string
	ranged              int
	// mentions are the declared IDs in properties that claim nothing.
	mentions []mention
	// revisions are the IDs that had a revision, with it.
	revisions []string
	// ambiguous are the bare IDs that could be those of several modules.
	ambiguous []string
}

// via says how the ID at a place in ids is named.
func (n *naming) via(place int) Via {
	switch {
	case place < n.inTitle:
		return ViaTitle
	case place < n.inTitle+n.inComments:
		return ViaComment
	default:
		return ViaTag
	}
}

// cited returns the IDs, each with its revision where it had one.
func (n naming) cited(d *Declared) []string {
	if len(n.revisions) == 0 {
		return n.ids
	}
	plain := slices.DeleteFunc(n.ids, func(id string) bool {
		return slices.ContainsFunc(n.revisions, func(cited string) bool {
			revised, _ := d.splitRevision(cited)
			return revised == id
		})
	})
	return append(plain, n.revisions...)
}

func (d *Declared) name(t *Test) naming {
	s := scanner{Declared: d}
	// The title of a live review, of a manual test, or of a failure outside any test, is not a user's claim.
	if !t.Outside && t.Manual() == nil && (t.Review() == nil || !t.Review().Live) {
		s.fullTitle(t)
	}
	inTitle := len(s.ids)
	for _, claim := range t.Claims() {
		s.addCited(claim.ID)
	}
	inComments := len(s.ids) - inTitle
	for _, tag := range t.Tags() {
		s.tag(tag)
	}
	for _, a := range t.Annotations() {
		s.annotation(a)
	}
	for _, id := range t.IDs {
		if id != "" {
			s.addCited(id)
		}
	}
	s.addSlips()
	n := naming{
		ids: s.ids, inTitle: inTitle, inComments: inComments,
		tooWide: s.tooWide, ranged: s.ranged, mentions: s.mentions, revisions: s.revisions,
	}
	d.resolveFor(t, &n)
	return n
}

// fullTitle finds the IDs in a test's title and groups.
func (s *scanner) fullTitle(t *Test) {
	for _, group := range t.Groups {
		s.title(group)
	}
	isGo := isGoName(t.Title)
	s.inSubtests = isGo
	s.title(t.Title)
	s.inSubtests = false
	for _, part := range t.Parts() {
		if isGo {
			s.text(part, false) // the name of one subtest may hold shorthand
		}
		s.head(part)
		s.identifier(part)
	}
	s.storedParts(t)
	s.issues(t)
	s.addSlips()
}

// issues finds the issues that a test refers to and that are requirements.
func (s *scanner) issues(t *Test) {
	if !s.first['#'] {
		return
	}
	for _, number := range IssueRefs(t) {
		id := "#" + strconv.Itoa(number)
		if _, known := s.index[id]; known {
			s.add(id)
		}
	}
}

// tag finds the IDs in a tag, which may be a key and a value, as in req:S3.
func (s *scanner) tag(tag string) {
	s.text(tag, false)
	key, value, isPair := strings.Cut(strings.Replace(tag, "=", ":", 1), ":")
	if isPair && s.holdsIDs(key) {
		tag = value
	}
	s.list(tag)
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
	ids := d.cited(cell, nil)
	for i := range ids {
		ids[i], _ = d.splitRevision(ids[i])
	}
	return ids
}

// ListedWithRevisions is Listed for a cell of a test, which must name the revision that it is for.
func (d *Declared) ListedWithRevisions(cell string) []string { return d.cited(cell, nil) }

// cited is Listed with any revisions left on, for a cell that belongs to some modules.
func (d *Declared) cited(cell string, modules []string) []string {
	var ids []string
	for item := range strings.FieldsFuncSeq(cell, func(r rune) bool { return r == ',' || r == ';' || r == '\n' }) {
		item = strings.TrimSpace(item)
		if found := d.cell(item, modules...).cited(d); len(found) > 0 {
			ids = append(ids, found...)
		} else if Fold(item) != "" && !isPlaceholder(item) && !strings.ContainsAny(item, "()") {
			ids = append(ids, item)
		}
	}
	return ids
}

// cell finds the IDs in a cell that belongs to some modules.
func (d *Declared) cell(cell string, modules ...string) naming {
	n := d.scanCell(cell)
	for i, id := range n.ids {
		n.ids[i], _ = d.Resolve(id, modules, "")
	}
	for i, cited := range n.revisions {
		id, revision := d.splitRevision(cited)
		id, _ = d.Resolve(id, modules, "")
		n.revisions[i] = id + "~" + revision
	}
	return n
}

// scanCell finds the IDs in a table's cell. Text in parentheses is prose.
func (d *Declared) scanCell(cell string) naming {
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
	return naming{ids: s.ids, tooWide: s.tooWide, revisions: s.revisions}
}
