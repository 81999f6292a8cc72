package source

import (
	"strings"

	"github.com/provedby/provedby/generator/read/table"
)

// People also name a parent in other ways than by a label with a colon. A link that is
// lost lets a parent stay verified while its child fails. These all stay in the statement.

// readLooseParents reads a line that is only "Derived from UN-2", or ends in "(Parent: UN-1)".
func (s *story) readLooseParents(line string) {
	line = strings.TrimRight(line, ". *_")
	if inner, isAside := strings.CutSuffix(line, ")"); isAside {
		if open := strings.LastIndex(inner, " ("); open >= 0 {
			s.readParentsPhrase(inner[open+len(" ("):])
		}
		return
	}
	// In lower case, it is the end of a sentence that was wrapped.
	if !startsLower(line) && !strings.Contains(line, ":") {
		s.readParentsPhrase(line)
	}
}

// readParentsPhrase reads the name of a parents column that only IDs follow.
func (s *story) readParentsPhrase(text string) {
	const mostWords = 2
	end := 0
	for range mostWords {
		space := strings.IndexByte(text[end:], ' ')
		if space < 0 {
			return
		}
		end += space + 1
		ids := text[end:]
		first, _, _ := strings.Cut(ids, " ")
		isWord := !hasDigit(first) && !strings.Contains(first, "_") // this spares most lines the rest
		if isWord || !opensWithID(ids) || !isIDList(ids) {
			continue
		}
		if name := strings.Trim(text[:end], "*_: "); s.fields.namesParents(name) {
			s.add(name, "\n", ids)
		}
		return
	}
}

// readParentsSection reads the IDs that open the lines under a heading such as "Parents".
func (s *story) readParentsSection(heading string, prose []table.Line) {
	name := strings.Trim(heading, "*_: ")
	if !s.fields.namesParents(name) {
		return
	}
	for _, line := range prose {
		if opensWithID(line.Text) {
			s.add(name, "\n", line.Text)
		}
	}
}

func (f *fieldNames) namesParents(name string) bool {
	_, _, use := f.split(name + ":")
	return use == parentsField
}
