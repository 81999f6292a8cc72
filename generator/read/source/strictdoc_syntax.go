package source

import (
	"strings"

	"github.com/provedby/provedby/internal/textfile"
)

// sdocNode is a tag of a StrictDoc document, such as [REQUIREMENT], with the lines under it.
type sdocNode struct {
	tag  string
	line int
	// opens is set for a tag that holds the nodes up to its end tag, and closes for an end tag.
	opens, closes bool
	fields
	// relations have the fields TYPE, VALUE, ROLE and so on. Each TYPE starts another.
	relations fields
}

// sdocScanner reads a document node by node. It asks for less than StrictDoc does: blank
// lines, spaces at a line's end and the order of the fields make no difference.
type sdocScanner struct {
	// text is the line of that number, and rest what follows it. text is empty at the end.
	text, rest string
	number     int
}

// advance moves to the next line that is not blank.
func (s *sdocScanner) advance() {
	s.text = ""
	for s.text == "" && s.rest != "" {
		s.text, s.rest, _ = strings.Cut(s.rest, "\n")
		s.text = strings.TrimRight(s.text, " \t")
		s.number++
	}
}

// node reads the node that starts at the present line. It reuses the memory of n.
func (s *sdocScanner) node(n *sdocNode) error {
	name := strings.Trim(s.text, "[]")
	tag, closes := strings.CutPrefix(name, "/")
	isDouble := s.text == "[["+name+"]]"
	if !isSDocName(tag) || tag != strings.ToUpper(tag) || (!isDouble && s.text != "["+name+"]") {
		return s.stray()
	}
	// Before double brackets, these two were the only tags that held others.
	holds := isDouble || tag == "SECTION" || tag == "COMPOSITE_REQUIREMENT"
	*n = sdocNode{
		tag: tag, line: s.number, opens: holds && !closes, closes: closes, fields: n.fields[:0], relations: n.relations[:0],
	}
	if tag == "FREETEXT" && !closes { // the older form of TEXT
		text, err := s.linesUntil("[/FREETEXT]")
		n.tag = "TEXT"
		n.fields = append(n.fields, field{"STATEMENT", text})
		s.advance()
		return err
	}
	for s.advance(); s.text != "" && s.text[0] != '['; s.advance() {
		err := s.addField(n)
		if err != nil {
			return err
		}
	}
	return nil
}

// addField adds the field or the part of a relation that starts at the present line.
func (s *sdocScanner) addField(n *sdocNode) error {
	text := strings.TrimLeft(s.text, "- \t")
	isInner := len(text) < len(s.text)
	if isInner && (n.tag == "DOCUMENT" || n.tag == "GRAMMAR") {
		return nil // options, views and the grammar change nothing that a node says
	}
	name, value, found := strings.Cut(text, ":")
	value = strings.TrimSpace(value)
	var err error
	switch {
	case !found || !isSDocName(name) || n.closes:
		return s.stray()
	case isInner && len(n.relations) == 0 && name != "TYPE":
		return s.stray()
	case isInner:
		n.relations = append(n.relations, field{name, value})
		return nil
	case name == "UID" && n.get(name) != "":
		return textfile.Faultf(s.number, "this is the second UID in a node; put a tag such as [REQUIREMENT] above it")
	case len(n.fields) > maxFields:
		return textfile.Faultf(n.line, "this node is over the limit of %d fields; use fewer", maxFields)
	case value == ">>>":
		value, err = s.linesUntil("<<<")
	}
	if value != "" || (name != "RELATIONS" && name != "REFS") {
		n.fields = append(n.fields, field{name, value})
	}
	return err
}

// linesUntil returns the lines between the present one and the next that is end, and moves there.
func (s *sdocScanner) linesUntil(end string) (string, error) {
	start := s.number
	all := s.rest
	for s.rest != "" {
		length := len(all) - len(s.rest)
		s.text, s.rest, _ = strings.Cut(s.rest, "\n")
		s.number++
		if strings.HasPrefix(s.text, end) && strings.TrimSpace(s.text) == end {
			return all[:length], nil
		}
	}
	return "", textfile.Faultf(start, "this text is never closed; end it with a line that holds only %s", end)
}

func (s *sdocScanner) stray() error {
	return textfile.Faultf(s.number, "%.60q is no tag or field of StrictDoc; "+
		"write `NAME: value`, and put a value of several lines between >>> and <<<", s.text)
}

// isSDocName reports whether a text can name a field.
func isSDocName(text string) bool {
	for i, c := range []byte(text) {
		isUpper := 'A' <= c && c <= 'Z'
		isLater := ('a' <= c && c <= 'z') || ('0' <= c && c <= '9') || c == '_' || c == '-'
		if !isUpper && (i == 0 || !isLater) {
			return false
		}
	}
	return text != ""
}
