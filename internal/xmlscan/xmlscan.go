// Package xmlscan reads XML as a stream of tags, with line numbers and limits. It
// expands no entity that a document declares, and fetches nothing.
//
// No library does the job. encoding/xml refuses the raw control characters that test
// runners write. github.com/orisano/gosax reads them, but holds each text whole, so a
// report with 200 MB of captured output takes it 459 MB. This package skips such text
// as it streams by, in 2 MB.
package xmlscan

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"strings"

	"golang.org/x/net/html/charset"
)

// The faults of a document. Callers add the remedy, which depends on who wrote it.
// A document that is cut off gives io.ErrUnexpectedEOF.
var (
	ErrBroken    = errors.New("the XML is broken")
	ErrMalformed = fmt.Errorf("%w: a tag is malformed", ErrBroken)
	ErrTooLong   = errors.New("a tag is over the limit")
	ErrTooDeep   = errors.New("the elements are nested over the limit")
)

// Scanner reads one tag at a time. An empty element, such as <a/>, is a start tag
// and then an end tag. Several root elements may follow one another.
type Scanner struct {
	// Name is the element of the present tag, and Parent the one around it or "".
	// Neither has its namespace prefix.
	Name, Parent string
	// IsStart tells a start tag from an end tag.
	IsStart bool
	// Attributes are those of a start tag.
	Attributes Attributes
	// Text is the text between the tag before and this one, with its entities decoded.
	// It lasts until the next tag.
	Text []byte
	// IsTextCut says that Text may lack some of that text.
	IsTextCut bool
	// HasDoctype says that the document has had a declaration, which may declare entities.
	HasDoctype bool
	// Line is where the present tag ends, or where a fault is.
	Line int

	in               *bufio.Reader
	maxTag, maxDepth int
	buffer           []byte
	// open are the elements whose end tag is yet to come.
	open []string
	// names holds the names that have been seen, so that each is allocated once.
	names map[string]string
	// isEmpty is set at the start tag of an empty element.
	isEmpty bool
	// hasEncoding is set once the input's encoding can no longer change.
	hasEncoding bool
}

// New returns a scanner that refuses a tag of over maxTag bytes, and elements that nest
// over maxDepth. The input is UTF-8, or what its XML declaration says. The caller decodes
// UTF-16, by its byte-order mark.
func New(in *bufio.Reader, maxTag, maxDepth int) *Scanner {
	return &Scanner{Line: 1, in: in, maxTag: maxTag, maxDepth: maxDepth, names: map[string]string{}}
}

// Depth counts the open elements. That includes the element of a start tag, but not of an end tag.
func (s *Scanner) Depth() int { return len(s.open) }

// Next moves to the next tag, and keeps about maxText bytes of the text before it. The
// rest takes no memory. It returns io.EOF at the end of a whole document.
func (s *Scanner) Next(maxText int) error {
	s.Text = s.Text[:0]
	s.IsTextCut = false
	if s.isEmpty {
		s.isEmpty = false
		return s.end(s.Name)
	}
	text, tag, ok := s.takeBuffered()
	if ok {
		s.addText(text[:min(len(text), max(0, maxText))], maxText)
		return s.useTag(tag)
	}
	err := s.readText(maxText)
	if err == nil {
		err = s.readTag()
		return unexpected(err)
	}
	if s.Name == "" || len(s.open) > 0 {
		return unexpected(err)
	}
	return err
}

// takeBuffered reads the next text and tag in one step, if the input's buffer holds both
// and they need no care. Most do. They last until the input is read again.
func (s *Scanner) takeBuffered() (text, tag []byte, ok bool) {
	buffered, _ := s.in.Peek(s.in.Buffered())
	start := 0
	if len(buffered) > 0 && buffered[0] != '<' {
		start = bytes.IndexByte(buffered, '<')
	}
	length := bytes.IndexByte(buffered[max(0, start):], '>')
	if start < 0 || length < len("<a") || length > s.maxTag {
		return nil, nil, false
	}
	tag = buffered[start+1 : start+length]
	mayQuote := bytes.IndexByte(tag, '=') >= 0
	if tag[0] == '!' || tag[0] == '?' || (mayQuote && openQuote(0, tag) != 0) {
		return nil, nil, false
	}
	s.Line += bytes.Count(buffered[:start+length], []byte{'\n'})
	_, _ = s.in.Discard(start + length + 1)
	return buffered[:start], tag, true
}

// addText keeps a text that has been cut to the room for it.
func (s *Scanner) addText(text []byte, room int) {
	s.IsTextCut = s.IsTextCut || len(text) >= room
	switch {
	case len(text) == 0:
	case bytes.IndexByte(text, '&') >= 0:
		s.Text = append(s.Text, html.UnescapeString(string(text))...)
	default:
		s.Text = append(s.Text, text...)
	}
}

// unexpected marks an end of the input as too early.
func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// readText reads through the "<" of the next tag, past comments and declarations.
func (s *Scanner) readText(maxText int) error {
	const cdata = "![CDATA["
	for {
		room := maxText - len(s.Text)
		text, err := s.until("<", room)
		if err != nil {
			return err
		}
		s.addText(text, room)
		next, _ := s.in.Peek(len(cdata))
		switch {
		case string(next) == cdata:
			_, _ = s.in.Discard(len(cdata))
			text, err = s.until("]]>", room)
			s.IsTextCut = s.IsTextCut || len(text) >= room
			s.Text = append(s.Text, text...)
		case bytes.HasPrefix(next, []byte("!--")):
			_, err = s.until("-->", 0)
		case bytes.HasPrefix(next, []byte("!")):
			s.HasDoctype = true
			_, err = s.until(">", 0)
		case bytes.HasPrefix(next, []byte("?")):
			text, err = s.until("?>", 200)
			s.useEncoding(text)
		default:
			return nil
		}
		if err != nil {
			return unexpected(err)
		}
	}
}

// until reads through a delimiter of up to three bytes. It returns what stands
// before that, cut to keep bytes.
func (s *Scanner) until(delimiter string, keep int) ([]byte, error) {
	s.buffer = s.buffer[:0]
	total := 0
	var last [3]byte // the last bytes that were read, since two reads may split the delimiter
	for !bytes.HasSuffix(last[:], []byte(delimiter)) {
		piece, err := s.readPiece(delimiter[len(delimiter)-1])
		if err != nil {
			return nil, err
		}
		total += len(piece)
		room := max(0, keep-len(s.buffer))
		s.buffer = append(s.buffer, piece[:min(len(piece), room)]...)
		for _, c := range piece[max(0, len(piece)-len(last)):] {
			last = [3]byte{last[1], last[2], c}
		}
	}
	return s.buffer[:min(len(s.buffer), total-len(delimiter))], nil
}

// readPiece reads through the byte end, or as far as the input's buffer goes.
func (s *Scanner) readPiece(end byte) ([]byte, error) {
	piece, err := s.in.ReadSlice(end)
	s.Line += bytes.Count(piece, []byte{'\n'})
	if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
		return nil, err
	}
	return piece, nil
}

// useEncoding decodes the rest of the input as the XML declaration says.
func (s *Scanner) useEncoding(declaration []byte) {
	attributes, _ := parseAttributes(nil, bytes.TrimPrefix(declaration, []byte("?xml")))
	label := strings.ToLower(attributes.Get("encoding"))
	encoding, _ := charset.Lookup(label)
	if encoding != nil && !s.hasEncoding && !strings.HasPrefix(label, "utf") {
		s.in = bufio.NewReaderSize(encoding.NewDecoder().Reader(s.in), s.in.Size())
		s.hasEncoding = true
	}
}
