// Package outline lays out titled lists as plain text, or as Markdown that is
// safe to post: users' text in it is never markup, a link or a mention.
package outline

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/trace"
)

// Section is a titled list. One with no items is left out.
type Section struct {
	Title string
	Items []Item
}

// Item is one entry of a list. All of its text is plain.
type Item struct {
	// Name leads the entry, and links to Link where there is one.
	Name, Link string
	Text       string
	// Before and After are shown as a word diff, where either is set.
	Before, After string
}

// maxText is how many bytes of one text Markdown shows.
const maxText = 600

// Text lays the sections out for a terminal.
func Text(sections []Section) string {
	var out strings.Builder
	for _, s := range sections {
		if len(s.Items) == 0 {
			continue
		}
		fmt.Fprintf(&out, "%s (%d)\n", s.Title, len(s.Items))
		for _, item := range s.Items {
			out.WriteString("  " + squeeze(item.Name))
			if item.Text != "" {
				out.WriteString(": " + squeeze(item.Text))
			}
			if item.Before != "" || item.After != "" {
				out.WriteString("\n    " + trace.MarkedDiff(item.Before, item.After))
			}
			out.WriteByte('\n')
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// The lines that open and close a section in Markdown.
const (
	titleLine = "\n#### %s (%d)\n\n"
	moreLine  = "- and %d more\n"
)

// excerpt is a section with the lines of its first items.
type excerpt struct {
	Section
	lines []string
}

// Markdown lays the sections out after head, which is Markdown already, in at
// most limit bytes, or in full for a limit of 0. Each section says how much it leaves out.
func Markdown(head string, sections []Section, limit int) string {
	var out strings.Builder
	out.WriteString(head)
	for _, e := range excerpts(sections, cmp.Or(limit, math.MaxInt)-len(head)) {
		fmt.Fprintf(&out, titleLine, e.Title, len(e.Items))
		out.WriteString(strings.Join(e.lines, ""))
		if rest := len(e.Items) - len(e.lines); rest > 0 {
			fmt.Fprintf(&out, moreLine, rest)
		}
	}
	return out.String()
}

// excerpts returns as much of the sections as fits in room bytes. They take turns
// to add a line, so that a long one cannot crowd out a short one.
func excerpts(sections []Section, room int) (shown []*excerpt) {
	for _, s := range sections {
		frame := len(fmt.Sprintf(titleLine+moreLine, s.Title, len(s.Items), len(s.Items)))
		if len(s.Items) > 0 && frame <= room {
			shown = append(shown, &excerpt{Section: s})
			room -= frame
		}
	}
	queue := slices.Clone(shown)
	for len(queue) > 0 {
		e := queue[0]
		queue = queue[1:]
		line := e.Items[len(e.lines)].markdown()
		if len(line) > room {
			continue
		}
		e.lines = append(e.lines, line)
		room -= len(line)
		if len(e.lines) < len(e.Items) {
			queue = append(queue, e)
		}
	}
	return shown
}

// linkEnds escapes the characters that would end a link's address.
var linkEnds = strings.NewReplacer("<", "%3C", ">", "%3E", " ", "%20", `\`, "%5C", "\n", "%0A", "\r", "%0D")

func (item Item) markdown() string {
	// HTML tags, since ** and ~~ do not open or close beside punctuation.
	line := "<b>" + Escape(item.Name) + "</b>"
	if item.Link != "" {
		line = "[" + line + "](<" + linkEnds.Replace(item.Link) + ">)"
	}
	if item.Text != "" {
		line += ": " + Escape(item.Text)
	}
	if item.Before != "" || item.After != "" {
		line += "<br>"
		for _, run := range trace.WordDiff(item.Before, item.After) {
			text := Escape(run.Text)
			switch {
			case run.Removed:
				line += " <del>" + text + "</del>"
			case run.Added:
				line += " <ins>" + text + "</ins>"
			default:
				line += " " + text
			}
		}
	}
	return "- " + line + "\n"
}

// Escape makes text one short line of Markdown that shows it as it is. GitHub
// finds mentions, issue numbers, addresses and emoji after it has undone any
// escapes, so an invisible word joiner is put inside each of those.
func Escape(text string) string {
	const joiner = "\u2060"
	var out strings.Builder
	text = squeeze(text)
	for i, r := range text {
		switch {
		case i >= maxText:
			return out.String() + "…"
		case r == '@', r == '#', r == ':' && i+1 < len(text) && text[i+1] != ' ':
			out.WriteString(string(r) + joiner)
		case r == '.' && i >= 3 && strings.EqualFold(text[i-3:i], "www"):
			out.WriteString(joiner + ".")
		case strings.ContainsRune("\\`*_[]<>&|~$", r):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// squeeze puts text on one line.
func squeeze(text string) string {
	isBlank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(text, isBlank), " ")
}
