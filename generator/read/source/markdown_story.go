package source

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// keywordLine finds the steps, and the labels that end one. It must not change:
// accepted texts of format 1 hold the steps that it gives.
var keywordLine = regexp.MustCompile(`(?i)^[*_]*(?:` +
	`(persona|goal|severity|status|evidence type)(?:[*_]*\s*:[*_]*|[*_]+|\s+\S+$)|` +
	`(given|when|then|and|but)\b[*_]*:?[*_]*)\s*(.*)$`)

// keywords are the words that keywordLine starts with.
var keywords = []string{"given", "when", "then", "and", "but", "persona", "goal", "severity", "status", "evidence"}

// mayOpenWithKeyword spares most lines the pattern.
func mayOpenWithKeyword(line string) bool {
	_, line = cutEmphasis(line)
	_, found := cutAnyPrefix(line, keywords)
	return found
}

// hasPrefixFold is strings.HasPrefix in any letter case, for a prefix that is not empty.
func hasPrefixFold(text, prefix string) bool {
	const toLower = 'a' - 'A'
	if len(text) < len(prefix) || (text[0] < utf8.RuneSelf && text[0]|toLower != prefix[0]|toLower) {
		return false
	}
	return strings.EqualFold(text[:len(prefix)], prefix)
}

// story is the labels and steps of a requirement.
type story struct {
	fields *fieldNames
	labels labelReader
	parts  []storyPart
	// stepLines and labelLines are the numbers of the lines that the parts hold whole.
	stepLines, labelLines []int
	// passedOver says that a line was kept from the steps, which formerSteps may take for one.
	passedOver bool
}

type storyPart struct {
	name  string
	value []byte
}

// read reads the labels of the prose that is not taken, and its steps too if withSteps is set.
func (s *story) read(prose []table.Line, taken lineSet, withSteps bool) {
	var steps stepReader
	// inSentence is set while a paragraph that opens with no keyword goes on.
	inSentence := false
	for i, line := range prose {
		isTaken := taken.has(line.Number)
		isLabel := !isTaken && s.labels.read(s, line)
		// Where wrapping puts "when" at the start of a line, the sentence stays whole.
		isWrapped := inSentence && line.Continues && startsLower(line.Text) && !isLabel
		if isTaken || isWrapped || s.labels.afterField || !withSteps {
			s.passedOver = true
			steps.wraps = false
			inSentence = isWrapped
			continue
		}
		mayAffectSteps := !isLabel || steps.step != ""
		isStep := mayAffectSteps && steps.read(s, line.Text, hasNextLine(prose, i))
		inSentence = !isStep && !isLabel
		if isStep {
			s.stepLines = append(s.stepLines, line.Number)
		}
	}
}

// formerSteps returns the steps that accepted texts of format 1 hold: those of every line.
func formerSteps(prose []table.Line) []trace.Column {
	var s story
	var steps stepReader
	for i, line := range prose {
		steps.read(&s, line.Text, hasNextLine(prose, i))
	}
	return s.columns()
}

// hasNextLine reports whether the line directly below line i is prose too.
func hasNextLine(prose []table.Line, i int) bool {
	return i+1 < len(prose) && prose[i+1].Number == prose[i].Number+1
}

func startsLower(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLower(first)
}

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

func hasSteps(columns []trace.Column) bool {
	return slices.ContainsFunc(columns, func(c trace.Column) bool { return c.Step() != "" })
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
	var m []string
	if mayOpenWithKeyword(line) {
		m = keywordLine.FindStringSubmatch(line)
	}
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
