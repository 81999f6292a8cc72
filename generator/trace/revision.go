package trace

import (
	"slices"
	"strings"
)

// OpenFastTrace writes an ID as kind~name~revision. The requirement is kind~name,
// and what names another revision was written for another text.

// revisedEnd matches kind~name at i, with or without ~revision, and returns where
// the name and the whole end. Both are 0 where there is no such ID.
func revisedEnd(text string, i int) (nameEnd, end int) {
	tilde := skip(text, i, isLetter)
	if tilde == i || at(text, tilde) != '~' {
		return 0, 0
	}
	inName := func(c byte) bool { return isLetter(c) || isDigit(c) || c >= 0x80 || c == '_' || c == '-' || c == '.' }
	name := strings.TrimRight(text[tilde+1:skip(text, tilde+1, inName)], ".-")
	if name == "" {
		return 0, 0
	}
	nameEnd = tilde + 1 + len(name)
	if at(text, nameEnd) == '~' && isDigit(at(text, nameEnd+1)) {
		return nameEnd, skip(text, nameEnd+1, isDigit)
	}
	return nameEnd, nameEnd
}

// revised adds the ID of that form which starts at i, and returns its end or 0.
// One with no revision counts only if it is declared.
func (s *scanner) revised(text string, i int) int {
	nameEnd, end := revisedEnd(text, i)
	if _, known := s.index[text[i:max(i, nameEnd)]]; end == 0 || (end == nameEnd && !known) {
		return 0
	}
	s.addCited(text[i:end])
	return end
}

// addCited adds an ID that may have a revision after it.
func (s *scanner) addCited(cited string) {
	id, revision := s.splitRevision(cited)
	s.add(id)
	if revision != "" && !slices.Contains(s.revisions, cited) {
		s.revisions = append(s.revisions, cited)
	}
}

// splitRevision takes the revision off an ID, in a project that has revisions.
func (d *Declared) splitRevision(cited string) (id, revision string) {
	if !d.hasRevisions || strings.Count(cited, "~") != 2 {
		return cited, ""
	}
	tilde := strings.LastIndexByte(cited, '~')
	return cited[:tilde], cited[tilde+1:]
}

func (r *Requirement) isOtherRevision(revision string) bool {
	return revision != "" && r.Revision != "" && strings.TrimLeft(revision, "0") != strings.TrimLeft(r.Revision, "0")
}

// noteRevisions notes the revisions that a test names and that are not the requirements' own.
func (m *Model) noteRevisions(t *Test, n naming) {
	for _, cited := range n.revisions {
		id, revision := m.Declared.splitRevision(cited)
		id, _ = m.Declared.Resolve(id, t.Modules, t.FullTitle())
		if r := m.Requirement(id); r != nil && r.isOtherRevision(revision) {
			r.Outdated = append(r.Outdated, "the test "+t.Title+" names "+cited)
		}
	}
}

// missingNeeds returns the kinds under Needs of which the requirement has no
// child, no passing test and no link in the code.
func (r *Requirement) missingNeeds(d *Declared) (missing []string) {
	for _, kind := range r.Needs {
		byChild := slices.ContainsFunc(r.Children, func(child *Requirement) bool {
			return !child.retired && strings.HasPrefix(child.BareID(), kind+"~")
		})
		byTest := slices.ContainsFunc(r.Traces, func(tr Trace) bool {
			return tr.Test.Status == Pass && d.isOfKind(tr.Test, r, kind)
		})
		isKindOfTest := strings.HasSuffix(kind, "test") // a tag in the code shows no run of one
		byCode := !isKindOfTest && slices.ContainsFunc(r.ImplementedIn, func(link *Claim) bool {
			_, revision := d.splitRevision(link.ID)
			return !r.isOtherRevision(revision) && (link.Kind == kind || (link.Kind == "" && kind == "impl"))
		})
		if !byChild && !byTest && !byCode {
			missing = append(missing, kind)
		}
	}
	return missing
}

// isOfKind reports whether a test covers a requirement as that kind. Where no claim
// of it says, its tier does: unit is utest.
func (d *Declared) isOfKind(t *Test, r *Requirement, kind string) bool {
	stated := false
	for _, claim := range t.Claims() {
		if id, _ := d.splitRevision(claim.ID); claim.Kind != "" && (id == r.ID || id == r.BareID()) {
			stated = true
			if claim.Kind == kind {
				return true
			}
		}
	}
	tier := kindOfTier(t.Tier)
	return !stated && (kind == "test" || kind == tier || (kind == "utest" && tier == TierUnit))
}
