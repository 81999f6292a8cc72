package source

import (
	"maps"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// labelNames has each plural before its singular.
var labelNames = []string{
	"Status", "Persona", "Goal", "Severity", "Type",
	"Evidence types", "Evidence type", "Verification methods", "Verification method",
}

// isUnfinished reports whether a list is empty so far, or goes on in the next line.
func isUnfinished(list string) bool {
	last := list[strings.LastIndexAny(list, " \t")+1:]
	isJoint := last != list && (strings.EqualFold(last, "and") || strings.EqualFold(last, "or"))
	return list == "" || isJoint || strings.Contains(",;+&/", list[len(list)-1:])
}

// labelReader reads Persona, Goal, Severity, Status, the Evidence Type and the fields.
type labelReader struct {
	// afterLabel says that the last line was a label, and afterField that it was a field.
	afterLabel, afterField bool
	// listing is the name of an Evidence Type, or of a field, whose values go on in the next lines.
	listing string
	indent  int
}

// read reports whether the line is a label with its value.
func (r *labelReader) read(s *story, line table.Line) bool {
	s.readLaterAttributes(line.Text)
	s.readLooseParents(line.Text)
	name, value := labelOf(line.Text, line.Continues && !r.afterLabel)
	r.afterLabel = name != ""
	r.afterField = false
	if name == "" {
		return r.readField(s, line)
	}
	r.listing = ""
	if isUnfinished(value) && evidenceTypeName.MatchString(trace.Fold(name)) {
		r.listing = name
		r.indent = line.Indent
	}
	if value == "" {
		return false
	}
	s.add(name, ", ", value)
	if name == "Type" {
		return false // it may be more than a kind of proof, so it stays in the statement
	}
	s.labelLines = append(s.labelLines, line.Number)
	return true
}

// readField is read for a line such as "Parent: SYS-1".
func (r *labelReader) readField(s *story, line table.Line) bool {
	name, value, use := s.fields.split(line.Text)
	isLink := use == parentsField && isIDList(value)
	if use == noField || (use == parentsField && !isLink && !opensWithID(value)) {
		r.readListed(s, line)
		return false
	}
	r.afterLabel = true
	r.afterField = true
	r.listing = ""
	if value == "" || (use == parentsField && isUnfinished(value)) {
		r.listing = name
		r.indent = line.Indent
	}
	if value == "" {
		return false
	}
	s.add(name, "\n", value)
	if use == textField || (use == parentsField && !isLink) {
		return false // it says more than a link, so it stays in the statement
	}
	s.labelLines = append(s.labelLines, line.Number)
	return true
}

// readListed adds a wrapped line, or an item of a list under a label, to that label.
func (r *labelReader) readListed(s *story, line table.Line) {
	isListed := line.Item && line.Indent > r.indent
	if r.listing == "" || (!isListed && !line.Continues) {
		r.listing = ""
		return
	}
	if s.fields.uses[r.listing] != parentsField || opensWithID(line.Text) || isIDList(line.Text) {
		s.add(r.listing, "\n", line.Text)
	}
	if !isListed && !isUnfinished(line.Text) {
		r.listing = ""
	}
}

// labelOf returns the name and the value of a label, or no name for any other line.
// A label has a colon, is in bold, or has one word after it: "Status updates are sent" is prose.
func labelOf(line string, inParagraph bool) (name, value string) {
	opening, bare := cutEmphasis(line)
	i := slices.IndexFunc(labelNames, func(name string) bool { return hasPrefixFold(bare, name) })
	if i < 0 {
		return "", ""
	}
	name = labelNames[i]
	rest, _ := cutAnyPrefix(bare[len(name):], []string{"(s)"})
	closing, rest := cutEmphasis(rest)
	value = strings.TrimSpace(rest)
	if after, hasColon := strings.CutPrefix(value, ":"); hasColon {
		_, after = cutEmphasis(after)
		return name, strings.TrimSpace(after)
	}
	isBold := opening != "" && closing != "" // and so not "status_code is 200"
	isOneWord := closing == "" && value != rest && !strings.ContainsAny(value, " \t")
	endsSentence := inParagraph && startsLower(line) // ... the / status code.
	if name == "Type" || (!isBold && (!isOneWord || endsSentence)) {
		return "", ""
	}
	return name, value
}

// cutEmphasis splits a text after the marks of emphasis that it opens with.
func cutEmphasis(text string) (marks, rest string) {
	end := 0
	for end < len(text) && (text[end] == '*' || text[end] == '_') {
		end++
	}
	return text[:end], text[end:]
}

// A field is a label that is read for what its name means as a column, such as Parent.

// fieldUse is what a field is read for.
type fieldUse uint8

const (
	noField fieldUse = iota
	parentsField
	// linkField names tests, or says why there is no parent.
	linkField
	// textField is one that `where` asks about. It stays in the statement.
	textField
)

// fieldNames tells the names of fields from other words before a colon.
type fieldNames struct {
	named registry.Reading
	// uses remembers the names so far.
	uses map[string]fieldUse
}

// split returns the parts of a line "name: value", if that is a field.
func (f *fieldNames) split(line string) (name, value string, use fieldUse) {
	const longestName = 50
	colon := strings.IndexByte(line[:min(len(line), longestName)], ':')
	if colon < 0 || hasDigit(line[:colon]) {
		return "", "", noField
	}
	name = strings.Trim(line[:colon], "*_ ")
	use, known := f.uses[name]
	if !known {
		use = f.useOf(name)
		f.uses[name] = use
	}
	value = line[colon+1:]
	colonIsInBold := strings.HasSuffix(line[:colon], name) && !strings.HasPrefix(line, name)
	if colonIsInBold {
		value = strings.TrimLeft(value, "*_")
	}
	return name, strings.TrimSpace(value), use
}

func (f *fieldNames) useOf(name string) fieldUse {
	role := roleOf(name, f.named)
	switch {
	case role.parents:
		return parentsField
	case role.tests || trace.Fold(name) == "derived":
		return linkField
	case isAnyColumn(name, slices.Collect(maps.Keys(f.named.Where))):
		return textField
	}
	return noField
}

// isIDList reports whether a text holds only IDs, with commas between them.
func isIDList(text string) bool {
	for item := range strings.FieldsFuncSeq(text, isListMark) {
		id := plainID(strings.Trim(item, " ."))
		if !validID(id) || (!hasDigit(id) && !strings.ContainsAny(id, "_~") && shapeOf(id) == noShape) {
			return false
		}
	}
	return true
}
