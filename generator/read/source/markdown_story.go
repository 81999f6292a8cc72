package source

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

var (
	// keywordLine finds the steps, and the labels that end one. It must not change:
	// accepted texts of format 1 hold the steps that it gives.
	keywordLine = regexp.MustCompile(`(?i)^[*_]*(?:` +
		`(persona|goal|severity|status|evidence type)(?:[*_]*\s*:[*_]*|[*_]+|\s+\S+$)|` +
		`(given|when|then|and|but)\b[*_]*:?[*_]*)\s*(.*)$`)
	// A label has a colon, is in bold, or has one word after it: "Status updates are sent" is prose.
	labelLine = regexp.MustCompile(`(?i)^([*_]*)` +
		`(persona|goal|severity|status|evidence types?|verification methods?|type)(?:\(s\))?` +
		`(?:[*_]*\s*(:)[*_]*|([*_]+)|\s+(\S+)$)\s*(.*)$`)
	unfinishedList = regexp.MustCompile(`(?i)(?:[,;+&/]|\sand|\sor)$`)
)

// story is the labels and steps under a heading.
type story struct {
	parts []storyPart
	// stepLines and labelLines are the numbers of the lines that the parts hold whole.
	stepLines, labelLines []int
}

type storyPart struct {
	name  string
	value []byte
}

// readStory reads the lines under a heading. underlined are those that a rule below
// them has made a heading: they can be labels, but not steps.
func readStory(prose, underlined []table.Line) *story {
	s := &story{}
	var steps stepReader
	var labels labelReader
	// inSentence is set while a paragraph that opens with no keyword goes on.
	inSentence := false
	for i, line := range prose {
		nextFollows := i+1 < len(prose) && prose[i+1].Number == line.Number+1
		isStep := steps.read(s, line.Text, nextFollows)
		isLabel := labels.read(s, line)
		// Where wrapping puts "when" at the start of a line, the sentence stays whole.
		opensStep := isStep && keywordLine.MatchString(line.Text) && !startsLower(line.Text)
		inSentence = (inSentence && line.Continues && !opensStep && !isLabel) || (!isStep && !isLabel)
		if isStep && !inSentence {
			s.stepLines = append(s.stepLines, line.Number)
		}
	}
	for _, line := range underlined {
		labels.read(s, line)
	}
	return s
}

func startsLower(text string) bool { return text != "" && unicode.IsLower(rune(text[0])) }

func capitalised(word string) string { return strings.ToUpper(word[:1]) + strings.ToLower(word[1:]) }

// add adds a value to the part of that name. joint parts it from an earlier value.
func (s *story) add(name, joint, value string) {
	i := slices.IndexFunc(s.parts, func(part storyPart) bool { return part.name == name })
	if i < 0 {
		s.parts = append(s.parts, storyPart{name, []byte(value)})
		return
	}
	s.parts[i].value = append(s.parts[i].value, joint+value...)
}

func (s *story) columns() (columns []trace.Column) {
	for _, part := range s.parts {
		columns = append(columns, trace.Column{Name: part.name, Value: string(part.value)})
	}
	return columns
}

func (s *story) hasSteps() bool {
	return slices.ContainsFunc(s.parts, func(part storyPart) bool { return slices.Contains(trace.Steps, part.name) })
}

// stepReader reads Given, When and Then.
type stepReader struct {
	// step is the one that And and But add to.
	step string
	// wraps is set while the next line goes on with the step.
	wraps bool
}

// read reports whether the line was added to a step.
func (r *stepReader) read(s *story, line string, nextFollows bool) bool {
	joint := " "
	value := line
	m := keywordLine.FindStringSubmatch(line)
	switch {
	case m == nil && !r.wraps:
		return false
	case m == nil: // the step goes on
	case m[1] != "": // a label ends the step
		r.step = ""
	case strings.EqualFold(m[2], "and") || strings.EqualFold(m[2], "but"):
		joint = " " + strings.ToLower(m[2]) + " "
		value = m[3]
	default:
		r.step = capitalised(m[2])
		joint = " and "
		value = m[3]
	}
	if r.step == "" || value == "" {
		r.wraps = false
		return false
	}
	s.add(r.step, joint, value)
	r.wraps = nextFollows
	return true
}

// labelReader reads Persona, Goal, Severity, Status and the Evidence Type.
type labelReader struct {
	afterLabel bool
	// listing is the name of an Evidence Type whose kinds go on in the next lines.
	listing string
	indent  int
}

// read reports whether the line is a label with its value.
func (r *labelReader) read(s *story, line table.Line) bool {
	name, value := labelOf(line.Text, line.Continues && !r.afterLabel)
	r.afterLabel = name != ""
	if name == "" {
		r.readKinds(s, line)
		return false
	}
	r.listing = ""
	if evidenceTypeName.MatchString(trace.Fold(name)) && (value == "" || unfinishedList.MatchString(value)) {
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

// readKinds adds a wrapped line, or an item of a list under it, to an Evidence Type.
func (r *labelReader) readKinds(s *story, line table.Line) {
	isListed := line.Item && line.Indent > r.indent
	if r.listing == "" || (!isListed && !line.Continues) {
		r.listing = ""
		return
	}
	s.add(r.listing, "\n", line.Text)
	if !isListed && !unfinishedList.MatchString(line.Text) {
		r.listing = ""
	}
}

// labelOf returns the name and the value of a label, or no name for any other line.
func labelOf(line string, inParagraph bool) (name, value string) {
	m := labelLine.FindStringSubmatch(line)
	if m == nil {
		return "", ""
	}
	opening, colon, closing, word, rest := m[1], m[3], m[4], m[5], m[6]
	name = capitalised(m[2])
	isIdentifier := closing != "" && opening == ""                 // status_code is 200
	endsSentence := word != "" && inParagraph && startsLower(line) // ... the / status code.
	if isIdentifier || endsSentence || (name == "Type" && colon == "") {
		return "", ""
	}
	return name, word + rest
}
