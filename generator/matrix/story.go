package matrix

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/table"
	"github.com/provedby/provedby/generator/trace"
)

var (
	storyHeading = regexp.MustCompile(`^(\S+?)(?:[*_]*\s*:[*_]*|\s[-–—])\s+(.+)$`)
	// A label needs its colon: "Status updates are sent" is prose. A step does not.
	storyLine = regexp.MustCompile(`(?i)^[*_]*(?:(persona|goal|severity|status|evidence type)(?:[*_]*\s*:[*_]*|[*_]+|\s+(?:(\S+)$))|(given|when|then|and|but)\b[*_]*:?[*_]*)\s*(.*)$`)
)

// stories reads requirements that are written as headings: "### ID: title",
// then lines that begin with Persona, Goal, Severity, Status, Given, When, Then
// or And. A heading that repeats an ID of the file's tables only elaborates it.
func stories(doc *table.Document, file string, tabled []trace.Requirement) []trace.Requirement {
	var found []trace.Requirement
	var inTables map[string]bool
	prose := doc.Prose
	for i, h := range doc.Headings {
		id, title := storyTitle(h)
		if id == "" {
			continue
		}
		if inTables == nil {
			inTables = map[string]bool{}
			for _, r := range tabled {
				inTables[r.ID] = true
			}
		}
		end, isGroup := math.MaxInt, false
		for _, next := range doc.Headings[i+1:] {
			if nextID, _ := storyTitle(next); nextID != "" || next.Level <= h.Level {
				end, isGroup = next.Line, next.Level > h.Level
				break
			}
		}
		r := trace.Requirement{ID: id, Text: title, File: file, Line: h.Line}
		for step := ""; len(prose) > 0 && prose[0].Number < end; prose = prose[1:] {
			if prose[0].Number > h.Line {
				step = addStoryLine(&r, prose[0].Text, step, len(prose) > 1 && prose[1].Number == prose[0].Number+1)
			}
		}
		// A heading over other stories, or over a table, is a section's.
		isSection := isGroup || (len(tabled) > 0 && (len(r.Columns) == 0 && !strings.Contains(id, "-") ||
			slices.ContainsFunc(doc.Tables, func(t *table.Table) bool { return t.Section == i })))
		if !inTables[id] && (!isSection || r.Statement() != r.Text) {
			setKeyColumns(&r)
			found = append(found, r)
		}
	}
	return found
}

func storyTitle(h table.Heading) (id, title string) {
	m := storyHeading.FindStringSubmatch(h.Text)
	if m == nil {
		return "", ""
	}
	if id = table.Plain(m[1]); !validID(id) || !strings.ContainsFunc(id, unicode.IsDigit) {
		return "", ""
	}
	return id, m[2]
}

// addStoryLine adds a line to the story. last is the step before it, and has a
// trailing space while its paragraph goes on; the result is the same for the next line.
func addStoryLine(r *trace.Requirement, line, last string, goesOn bool) string {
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
	if i := slices.IndexFunc(r.Columns, func(c trace.Column) bool { return c.Name == name }); i >= 0 {
		r.Columns[i].Value += joint + value
	} else {
		r.Columns = append(r.Columns, trace.Column{Name: name, Value: value})
	}
	if m != nil && m[1] != "" {
		return ""
	}
	if goesOn {
		return name + " "
	}
	return name
}
