package xmlscan

import (
	"bytes"
	"fmt"
	"html"
	"strings"
)

// readTag reads a tag from just after its "<".
func (s *Scanner) readTag() error {
	s.buffer = s.buffer[:0]
	var quote byte // a ">" between quotes does not end the tag
	for quote != 0 || !bytes.HasSuffix(s.buffer, []byte(">")) {
		if len(s.buffer) > s.maxTag {
			return ErrTooLong
		}
		piece, err := s.readPiece('>')
		if err != nil {
			return err
		}
		quote = openQuote(quote, piece)
		s.buffer = append(s.buffer, piece...)
	}
	return s.useTag(s.buffer[:len(s.buffer)-1])
}

// useTag takes what stands between a "<" and its ">".
func (s *Scanner) useTag(tag []byte) error {
	s.hasEncoding = true
	if len(tag) == 0 || tag[0] != '/' {
		return s.start(tag)
	}
	name := s.innermost()
	if string(tag[1:]) != name {
		name = s.localName(bytes.TrimSpace(tag[1:]))
	}
	return s.end(name)
}

// openQuote returns the quote that is open after text, given the one that is open before it, or 0.
func openQuote(quote byte, text []byte) byte {
	for i := 0; i < len(text); i++ {
		if quote != 0 {
			length := bytes.IndexByte(text[i:], quote)
			if length < 0 {
				break
			}
			i += length
			quote = 0
		} else if text[i] == '"' || text[i] == '\'' {
			quote = text[i]
		}
	}
	return quote
}

func (s *Scanner) start(tag []byte) error {
	tag, s.isEmpty = bytes.CutSuffix(tag, []byte("/"))
	nameEnd := 0
	for nameEnd < len(tag) && tag[nameEnd] > ' ' {
		nameEnd++
	}
	name := s.localName(tag[:nameEnd])
	attributes := s.Attributes[:0]
	ok := true
	if nameEnd < len(tag) {
		attributes, ok = parseAttributes(attributes, tag[nameEnd:])
	}
	if !ok || name == "" {
		return ErrMalformed
	}
	if len(s.open) >= s.maxDepth {
		return ErrTooDeep
	}
	s.IsStart = true
	s.Name = name
	s.Parent = s.innermost()
	s.Attributes = attributes
	s.open = append(s.open, name)
	return nil
}

func (s *Scanner) end(name string) error {
	if len(s.open) == 0 || s.innermost() != name {
		return fmt.Errorf("%w: </%.40s> closes nothing that is open", ErrBroken, strings.TrimSpace(name))
	}
	s.open = s.open[:len(s.open)-1]
	s.IsStart = false
	s.Name = name
	s.Parent = s.innermost()
	return nil
}

func (s *Scanner) innermost() string {
	if len(s.open) == 0 {
		return ""
	}
	return s.open[len(s.open)-1]
}

// localName returns an element's name less its namespace prefix.
func (s *Scanner) localName(written []byte) string {
	const maxNames = 1000
	name, ok := s.names[string(written)]
	if !ok {
		name = string(written[bytes.LastIndexByte(written, ':')+1:])
		if len(s.names) < maxNames {
			s.names[string(written)] = name
		}
	}
	return name
}

// Attributes point into the scanner's buffer, and last until the next tag.
type Attributes []Attribute

// Attribute is a name and a value as they are written.
type Attribute struct{ Name, Value []byte }

// parseAttributes appends those that stand after a tag's name.
func parseAttributes(attributes Attributes, text []byte) (_ Attributes, ok bool) {
	for {
		name, rest, found := bytes.Cut(text, []byte("="))
		name = bytes.TrimSpace(name)
		if !found {
			return attributes, len(name) == 0
		}
		rest = bytes.TrimSpace(rest)
		isQuoted := len(rest) > 0 && (rest[0] == '"' || rest[0] == '\'')
		if !isQuoted || bytes.IndexByte(name, '<') >= 0 {
			return attributes, false
		}
		value, after, isClosed := bytes.Cut(rest[1:], rest[:1])
		if !isClosed {
			return attributes, false
		}
		attributes = append(attributes, Attribute{name, value})
		text = after
	}
}

// Get returns the text of the attribute with that name, or "".
func (as Attributes) Get(name string) string {
	for _, a := range as {
		if string(a.Name) == name {
			return a.Text()
		}
	}
	return ""
}

// Text returns the value with its entities decoded.
func (a Attribute) Text() string { return html.UnescapeString(string(a.Value)) }

// TextLike is Text, but returns last if that is the same, so that repeats share their memory.
func (a Attribute) TextLike(last string) string {
	if string(a.Value) == last && !strings.Contains(last, "&") {
		return last
	}
	return a.Text()
}
