package trace

import (
	"slices"
	"strings"
)

// A property names IDs only if its name says that it is there for them. Another,
// such as branch=feature/REQ-1-cart, mentions an ID and claims nothing.
var (
	// idNames are whole names, and idWords may be any word of a name.
	idNames = []string{"id", "ids", "tag", "tags", "label", "labels", "category", "categories", "marker", "markers"}
	idWords = []string{
		"req", "reqs", "requirement", "requirements", "story", "stories", "spec", "specs",
		"issue", "issues", "verifies", "covers", "proves",
	}
)

// WithProperties returns the same set, for which properties of these names hold IDs too.
func (d *Declared) WithProperties(names []string) *Declared {
	more := *d
	more.properties = nil
	for _, name := range names {
		more.properties = append(more.properties, Fold(name))
	}
	return &more
}

// holdsIDs reports whether a property of this name is there to name requirements.
func (d *Declared) holdsIDs(name string) bool {
	whole := Fold(name)
	if slices.Contains(idNames, whole) || slices.Contains(d.properties, whole) {
		return true
	}
	return slices.ContainsFunc(SplitWords(name), func(word string) bool { return slices.Contains(idWords, word) })
}

// SplitWords returns the words of a text or an identifier, in lower case:
// "userStory_ID" is user, story and id.
func SplitWords(text string) []string {
	var words []string
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isLetterOrDigit(r) }) {
		start := 0
		for i := 1; i <= len(run); i++ {
			if i == len(run) || startsCamelWord(run, i) {
				words = append(words, strings.ToLower(run[start:i]))
				start = i
			}
		}
	}
	return words
}

// startsCamelWord finds the S of userStory and of XMLStory, and the 1 of req1.
func startsCamelWord(run string, i int) bool {
	before := run[i-1]
	c := run[i]
	afterAcronym := isUpper(before) && isLower(at(run, i+1)) && run[i+1:] != "s"
	return isDigit(before) != isDigit(c) || (isUpper(c) && (isLower(before) || afterAcronym))
}

// mention is a declared ID in a property that claims nothing.
type mention struct{ property, id string }

// annotation finds the IDs that a property, trait or attribute names.
func (s *scanner) annotation(a Annotation) {
	if name := strings.TrimPrefix(a.Type, "@"); name != "" && s.idEnd(name, 0, false) > 0 {
		s.list(name) // an annotation may be nothing but its ID
	}
	if s.holdsIDs(a.Type) {
		s.text(a.Value, false)
		s.list(a.Value)
		return
	}
	other := scanner{Declared: s.Declared}
	other.text(a.Value, false)
	for _, id := range other.ids {
		if _, declared := s.index[id]; declared {
			s.mentions = append(s.mentions, mention{property: a.Type, id: id})
		}
	}
}

// warnOfMentions reports the first ID that is mentioned and not named, for each property.
func (m *Model) warnOfMentions(t *Test, n naming, warned map[string]bool) {
	for _, found := range n.mentions {
		if warned[found.property] || slices.Contains(n.ids, found.id) {
			continue
		}
		warned[found.property] = true
		m.Diagnostics.Warnf(CodeUnclaimed, t.Origin, t.Line,
			"the property %q of %q holds %s, and proves nothing; if it is there to name requirements, "+
				"list it under idProperties", found.property, t.Title, found.id)
	}
}
