package markdown

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// inlineTags are the tags that may stand within a word.
var inlineTags = []string{"a", "code", "del", "em", "kbd", "strong", "sub", "sup"}

// Plain returns the words of HTML that this package rendered, on one line.
func Plain(rendered string) string {
	if !strings.ContainsAny(rendered, "<&\n") {
		return rendered
	}
	var out strings.Builder
	out.Grow(len(rendered))
	// Users' own angle brackets are escaped, so each of these is a tag.
	for rest := rendered; rest != ""; {
		text, markup, _ := strings.Cut(rest, "<")
		out.WriteString(text)
		var tag string
		tag, rest, _ = strings.Cut(markup, ">")
		name, _, _ := strings.Cut(strings.TrimPrefix(tag, "/"), " ")
		if name != "" && !slices.Contains(inlineTags, name) {
			out.WriteByte('\n')
		}
	}
	text := html.UnescapeString(out.String())
	if !strings.Contains(text, "\n") {
		return text
	}
	return strings.Join(strings.Fields(text), " ")
}

// Words returns the words of a cell, with no markup.
func Words(cell string) string { return Plain(Cell(cell, NoLinks)) }

var (
	// wordless matches a fence, a rule, or the line under the header of a table.
	wordless = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^(```+\\w*|~~~+\\w*|[-|: ]*--[-|: ]*)$")
	})
	heading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#{1,6} +`) })
)

// Lines returns a document's words line by line, with no markup, and where its links lead.
// It leaves what could be meant as it stands, such as the > of "> 5 ml".
func Lines(document string) (text string, links []string) {
	noteLink := func(destination string, _ bool) (string, bool) {
		links = append(links, destination)
		return "", false
	}
	var lines []string
	for line := range strings.Lines(document) {
		line = strings.TrimSpace(line)
		switch {
		case wordless().MatchString(line):
			continue
		case strings.HasPrefix(line, "- "), strings.HasPrefix(line, "* "):
			line = "•" + line[1:]
		case strings.HasPrefix(line, "|"):
			line = strings.ReplaceAll(strings.Trim(line, "| "), " | ", " · ")
		}
		lines = append(lines, Plain(Cell(heading().ReplaceAllString(line, ""), noteLink)))
	}
	return strings.Join(lines, "\n"), links
}
