package report

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/provedby/provedby/generator/trace"
)

// Runners put raw escape and NUL characters in their XML, which encoding/xml
// refuses, and reports run to hundreds of megabytes, which other lexers hold
// whole. So this file splits the stream into tags itself. It expands no entity
// that a document declares, and fetches nothing.

// dialect is a format that is written in XML.
type dialect interface {
	// open gets a start tag, and says whether close needs the element's text.
	open(name, parent string, attrs attributes) (wantText bool)
	close(name, parent, text string)
	end()
}

func opensXML(line []byte, first bool) bool {
	for _, start := range []string{"<?xml", "<testsuite", "<TestRun"} {
		if bytes.HasPrefix(line, []byte(start)) {
			return true
		}
	}
	return first && bytes.HasPrefix(line, []byte("<"))
}

type xmlReader struct {
	*reader
	dialect dialect
	open    []string
	// wanted is the depth of the element whose text is being kept, or 0.
	wanted    int
	text, tag []byte
	attrs     attributes
	names     map[string]string
	decoded   bool
}

func (r *reader) readXML() error {
	x := &xmlReader{reader: r, names: map[string]string{}}
	for r.err == nil {
		keep := 0
		if x.wanted > 0 {
			keep = 4*MaxFailure - len(x.text)
		}
		text, err := x.until("<", keep)
		if errors.Is(err, io.EOF) && len(x.open) == 0 && x.dialect != nil {
			x.dialect.end()
			break
		}
		if err == nil {
			if len(text) > 0 {
				x.text = append(x.text, html.UnescapeString(string(text))...)
			}
			err = x.markup(keep)
		}
		if errors.Is(err, io.EOF) {
			err = errCutOff
		}
		if err != nil {
			return r.at(err)
		}
	}
	if r.err != nil {
		return r.at(r.err)
	}
	return nil
}

// until consumes the input through delim, and returns at most keep of the bytes
// before it.
func (x *xmlReader) until(delim string, keep int) ([]byte, error) {
	x.tag = x.tag[:0]
	var last [3]byte
	for total := 0; ; {
		piece, err := x.in.ReadSlice(delim[len(delim)-1])
		x.line += bytes.Count(piece, []byte{'\n'})
		total += len(piece)
		x.tag = append(x.tag, piece[:max(0, min(len(piece), keep-len(x.tag)))]...)
		for _, c := range piece[max(0, len(piece)-len(last)):] {
			last = [3]byte{last[1], last[2], c}
		}
		if err == nil && string(last[len(last)-len(delim):]) == delim {
			return x.tag[:min(len(x.tag), total-len(delim))], nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
	}
}

// markup reads what follows a "<".
func (x *xmlReader) markup(keep int) error {
	head, _ := x.in.Peek(len("![CDATA["))
	switch {
	case string(head) == "![CDATA[":
		text, err := x.until("]]>", keep+len(head))
		x.text = append(x.text, text[min(len(text), len(head)):]...)
		return err
	case bytes.HasPrefix(head, []byte("!--")):
		_, err := x.until("-->", 0)
		return err
	case bytes.HasPrefix(head, []byte("!")):
		_, err := x.until(">", 0)
		return err
	case bytes.HasPrefix(head, []byte("?")):
		declaration, err := x.until("?>", 200)
		x.decodeAs(declaration)
		return err
	}
	tag, err := x.readTag()
	if err != nil {
		return err
	}
	if name, ok := bytes.CutPrefix(tag, []byte("/")); ok {
		return x.pop(x.name(bytes.TrimSpace(name)))
	}
	tag, empty := bytes.CutSuffix(tag, []byte("/"))
	end := 0
	for end < len(tag) && tag[end] > ' ' {
		end++
	}
	name := x.name(tag[:end])
	var ok bool
	if x.attrs, ok = parseAttributes(x.attrs[:0], tag[end:]); !ok || name == "" {
		if x.dialect == nil {
			return errUnknown
		}
		return errors.New("the XML is broken: a tag is malformed; give the report as the runner wrote it")
	}
	if err := x.push(name); err != nil || !empty {
		return err
	}
	return x.pop(name)
}

// decodeAs follows the encoding of the XML declaration. UTF-16 has been decoded
// by its byte-order mark.
func (x *xmlReader) decodeAs(declaration []byte) {
	attrs, _ := parseAttributes(nil, bytes.TrimPrefix(declaration, []byte("?xml")))
	label := strings.ToLower(attrs.get("encoding"))
	if x.dialect != nil || label == "" || strings.HasPrefix(label, "utf") || x.decoded {
		return
	}
	if encoding, _ := charset.Lookup(label); encoding != nil {
		x.in = bufio.NewReaderSize(encoding.NewDecoder().Reader(x.in), bufferSize)
		x.decoded = true
	}
}

// readTag returns a tag less its brackets. A ">" between quotes does not end it.
func (x *xmlReader) readTag() ([]byte, error) {
	x.tag = x.tag[:0]
	var quote byte
	for len(x.tag) <= MaxValue {
		piece, err := x.in.ReadSlice('>')
		x.line += bytes.Count(piece, []byte{'\n'})
		for i := 0; i < len(piece); i++ {
			if quote != 0 {
				n := bytes.IndexByte(piece[i:], quote)
				if n < 0 {
					break
				}
				i, quote = i+n, 0
			} else if c := piece[i]; c == '"' || c == '\'' {
				quote = c
			}
		}
		x.tag = append(x.tag, piece...)
		if err == nil && quote == 0 {
			return x.tag[:len(x.tag)-1], nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
	}
	return nil, errValue
}

// name returns an element's name less its namespace, with no allocation for one
// that has been seen.
func (x *xmlReader) name(raw []byte) string {
	name, ok := x.names[string(raw)]
	if !ok {
		name = string(raw[bytes.LastIndexByte(raw, ':')+1:])
		if len(x.names) < 1000 {
			x.names[string(raw)] = name
		}
	}
	return name
}

func (x *xmlReader) parent() string {
	if len(x.open) == 0 {
		return ""
	}
	return x.open[len(x.open)-1]
}

func (x *xmlReader) push(name string) error {
	if len(x.open) >= MaxDepth {
		return errDepth
	}
	if len(x.open) == 0 {
		switch name {
		case "testsuites", "testsuite":
			if x.begin("junit", trace.TierUnit); x.dialect == nil {
				x.dialect = &junit{reader: x.reader}
			}
		case "TestRun":
			if x.begin("trx", trace.TierUnit); x.dialect == nil {
				x.dialect = &trx{reader: x.reader, definitions: map[string]*trxDefinition{}}
			}
		default:
			return fmt.Errorf("XML that starts with <%.40s> is no test report of a known format; give %s", plain(name), formats)
		}
	}
	wantText := x.dialect.open(name, x.parent(), x.attrs)
	x.open = append(x.open, name)
	if wantText && x.wanted == 0 {
		x.wanted = len(x.open)
	}
	return nil
}

func (x *xmlReader) pop(name string) error {
	if len(x.open) == 0 || x.parent() != name {
		return fmt.Errorf("the XML is broken: </%.40s> closes nothing that is open; give the report as the runner wrote it", plain(name))
	}
	var text string
	if x.wanted == len(x.open) {
		text, x.text, x.wanted = string(x.text), x.text[:0], 0
	}
	x.open = x.open[:len(x.open)-1]
	x.dialect.close(name, x.parent(), text)
	return nil
}

// attributes point into the reader's buffer, and last until the next tag.
type attributes []attribute

type attribute struct{ name, value []byte }

func parseAttributes(attrs attributes, tag []byte) (_ attributes, ok bool) {
	for {
		name, rest, found := bytes.Cut(tag, []byte("="))
		if name = bytes.TrimSpace(name); !found {
			return attrs, len(name) == 0
		}
		if rest = bytes.TrimSpace(rest); len(rest) == 0 || rest[0] != '"' && rest[0] != '\'' || bytes.IndexByte(name, '<') >= 0 {
			return attrs, false
		}
		end := bytes.IndexByte(rest[1:], rest[0])
		if end < 0 {
			return attrs, false
		}
		attrs, tag = append(attrs, attribute{name, rest[1 : 1+end]}), rest[end+2:]
	}
}

func (as attributes) get(name string) string {
	for _, a := range as {
		if string(a.name) == name {
			return a.text()
		}
	}
	return ""
}

func (a attribute) text() string { return html.UnescapeString(string(a.value)) }

// reuse returns last where that is the value again, so that the tests of one
// class share its name.
func (a attribute) reuse(last string) string {
	if string(a.value) == last && !strings.Contains(last, "&") {
		return last
	}
	return a.text()
}
