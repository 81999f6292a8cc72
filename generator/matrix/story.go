package matrix

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/provedby/provedby/generator/table"
	"github.com/provedby/provedby/generator/trace"
)

var (
	storyHeading = regexp.MustCompile(`^(\S+?)(?:[*_]*\s*:[*_]*|\s[-–—])\s+(.+)$`)
	digits       = regexp.MustCompile(`\d+`)
	// A label needs its colon: "Status updates are sent" is prose. A step does not.
	storyLine = regexp.MustCompile(`(?i)^[*_]*(?:(persona|goal|severity|status|evidence type)(?:[*_]*\s*:[*_]*|[*_]+|\s+(?:(\S+)$))|(given|when|then|and|but)\b[*_]*:?[*_]*)\s*(.*)$`)
)

// stories reads requirements that are written as headings: "### ID: title",
// then lines that begin with Persona, Goal, Severity, Status, Given, When, Then
// or And. A heading that repeats an ID of the file's tables only elaborates it.
func stories(doc *table.Document, file string, tabled []trace.Requirement, diags *trace.Diagnostics) []trace.Requirement {
	var found []trace.Requirement
	declared := sync.OnceValue(func() map[string]bool { return idSet(tabled) })
	overTable := map[int]bool{}
	for _, t := range doc.Tables {
		overTable[t.Section] = true
	}
	prose := doc.Prose
	for i, h := range doc.Headings {
		id, title := storyTitle(h)
		if id == "" {
			continue
		}
		end, isGroup := math.MaxInt, false
		for _, next := range doc.Headings[i+1:] {
			if nextID, _ := storyTitle(next); nextID != "" || next.Level <= h.Level {
				end, isGroup = next.Line, next.Level > h.Level
				break
			}
		}
		lines := story{}
		for step := ""; len(prose) > 0 && prose[0].Number < end; prose = prose[1:] {
			if prose[0].Number > h.Line {
				step = lines.add(prose[0].Text, step, len(prose) > 1 && prose[1].Number == prose[0].Number+1)
			}
		}
		r := trace.Requirement{ID: id, Text: title, File: file, Line: h.Line}
		for _, line := range lines {
			r.Columns = append(r.Columns, trace.Column{Name: line.name, Value: string(line.value)})
		}
		// A heading over other stories, or over a table, is a section's. So is a
		// bare number, version or date beside tables.
		isWord := !strings.Contains(id, "-") || !strings.ContainsFunc(id, unicode.IsLetter)
		isSection := isGroup || (len(tabled) > 0 && (len(lines) == 0 && isWord || overTable[i]))
		if !declared()[id] && (!isSection || r.Statement() != r.Text) {
			setKeyColumns(&r)
			found = append(found, r)
		}
	}
	checkSlips(doc, file, found, declared, diags)
	return found
}

// checkSlips reports what opens with an ID like those of the stories, and is no
// story for want of a colon, a title or a space.
func checkSlips(doc *table.Document, file string, found []trace.Requirement, tabled func() map[string]bool, diags *trace.Diagnostics) {
	if len(found) == 0 {
		return
	}
	patterns, ids := map[string]bool{}, idSet(found)
	for _, r := range found {
		patterns[digits.ReplaceAllString(r.ID, "0")] = true
	}
	check := func(text string, line int) {
		word, _, _ := strings.Cut(strings.Replace(text, ":", " ", 1), " ")
		id := strings.TrimRight(plainID(strings.TrimRight(word, ".,;")), ".,;")
		if !ids[id] && patterns[digits.ReplaceAllString(id, "0")] && strings.ContainsFunc(id, unicode.IsLetter) && !tabled()[id] {
			diags.Errorf("bad-story", file, line, "%s is not read as a story; write its heading as `### %s: title`", id, id)
		}
	}
	for i, h := range doc.Headings {
		isGroup := i+1 < len(doc.Headings) && doc.Headings[i+1].Level > h.Level
		if id, _ := storyTitle(h); id == "" && !isGroup {
			check(h.Text, h.Line)
		}
	}
	for _, line := range doc.Prose {
		if strings.HasPrefix(line.Text, "##") {
			check(strings.TrimLeft(line.Text, "#\u00a0"), line.Number)
		}
	}
}

func storyTitle(h table.Heading) (id, title string) {
	m := storyHeading.FindStringSubmatch(strings.ReplaceAll(h.Text, "\u00a0", " "))
	if m == nil {
		return "", ""
	}
	if id = plainID(m[1]); !validID(id) || !strings.ContainsFunc(id, unicode.IsDigit) {
		return "", ""
	}
	return id, m[2]
}

// story holds the labels and steps under a heading, in order.
type story []storyPart

type storyPart struct {
	name  string
	value []byte
}

// add adds a line to the story. last is the step before it, and has a
// trailing space while its paragraph goes on; the result is the same for the next line.
func (s *story) add(line, last string, goesOn bool) string {
	name, joint, value := strings.TrimSpace(last), " ", line
	m := storyLine.FindStringSubmatch(line)
	switch {
	case m == nil && name == last:
		return last
	case m == nil: // a long step, wrapped
	case m[1] != "":
		name, joint, value = strings.ToUpper(m[1][:1])+strings.ToLower(m[1][1:]), ", ", m[2]+m[4]
	case strings.EqualFold(m[3], "and") || strings.EqualFold(m[3], "but"):
		joint, value = " "+strings.ToLower(m[3])+" ", m[4]
	default:
		name, joint, value = strings.ToUpper(m[3][:1])+strings.ToLower(m[3][1:]), " and ", m[4]
	}
	if name == "" || value == "" {
		return name
	}
	if i := slices.IndexFunc(*s, func(part storyPart) bool { return part.name == name }); i >= 0 {
		(*s)[i].value = append((*s)[i].value, joint+value...)
	} else {
		*s = append(*s, storyPart{name, []byte(value)})
	}
	if m != nil && m[1] != "" {
		return ""
	}
	if goesOn {
		return name + " "
	}
	return name
}
