package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
	"github.com/provedby/provedby/internal/xmlscan"
)

// xmlFormat reads the elements of a format that is written in XML.
type xmlFormat interface {
	// open gets a start tag, and says whether close needs the element's text.
	open(name, parent string, attrs xmlscan.Attributes) (wantText bool)
	close(name, parent, text string)
	// end is called after the last element.
	end()
}

// xmlFormatOf returns the reader for the format that has this root element, or nil.
func (r *reader) xmlFormatOf(root string) xmlFormat {
	switch root {
	case "testsuites", "testsuite":
		r.begin("junit", trace.TierUnit)
		return &junit{reader: r}
	case "TestRun":
		r.begin("trx", trace.TierUnit)
		return &trx{reader: r, definitions: map[string]*trxDefinition{}}
	case "robot":
		r.begin("robot", trace.TierUnit)
		return &robot{reader: r}
	case "test-run":
		r.begin("nunit", trace.TierUnit)
		return &nunit{reader: r}
	case "assemblies":
		r.begin("xunit", trace.TierUnit)
		return &xunit{reader: r}
	}
	return nil
}

// opensXML reports whether a line starts an XML report. After log lines, not any tag will do.
func opensXML(line []byte, isFirst bool) bool {
	for _, start := range []string{"<?xml", "<testsuite", "<TestRun", "<robot ", "<test-run", "<assemblies"} {
		if bytes.HasPrefix(line, []byte(start)) {
			return true
		}
	}
	return isFirst && bytes.HasPrefix(line, []byte("<"))
}

// xmlReader hands the tags of a report to its format.
type xmlReader struct {
	*reader
	tags   *xmlscan.Scanner
	format xmlFormat
	// text is kept for the element at the depth textDepth, which is 0 where none is wanted.
	text      []byte
	textDepth int
}

func (r *reader) readXML() error {
	x := &xmlReader{reader: r, tags: xmlscan.New(r.in, MaxValue, MaxDepth)}
	for r.err == nil {
		err := x.next()
		if errors.Is(err, io.EOF) {
			x.format.end()
			break
		}
		if err != nil {
			r.refuse(x.explain(err))
		}
	}
	if r.err != nil {
		return &textfile.LineError{Line: r.line + x.tags.Line, Err: r.err}
	}
	return nil
}

// next reads one tag.
func (x *xmlReader) next() error {
	tag := x.tags
	room := 0
	if x.textDepth > 0 {
		room = maxRawFailure - len(x.text)
	}
	if err := tag.Next(room); err != nil {
		return err
	}
	x.text = append(x.text, tag.Text...)
	if !tag.IsStart {
		text := ""
		if tag.Depth() < x.textDepth {
			text = string(x.text)
			x.text = x.text[:0]
			x.textDepth = 0
		}
		x.format.close(tag.Name, tag.Parent, text)
		return nil
	}
	if tag.Parent == "" {
		format := x.xmlFormatOf(tag.Name)
		if format == nil {
			return fmt.Errorf("XML that starts with <%.40s> is no test report of a known format; give %s",
				plain(tag.Name), formats)
		}
		if x.err != nil { // a root of another format than the first
			return nil //nolint:nilerr // the reader keeps that error, and reports it
		}
		if x.format == nil { // a later root goes on with the same report
			x.format = format
		}
	}
	wantText := x.format.open(tag.Name, tag.Parent, tag.Attributes)
	if wantText && x.textDepth == 0 {
		x.textDepth = tag.Depth()
	}
	return nil
}

// explain words the scanner's error for the user.
func (x *xmlReader) explain(err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCutOff
	case errors.Is(err, xmlscan.ErrTooLong):
		return errValue
	case errors.Is(err, xmlscan.ErrTooDeep):
		return errDepth
	case errors.Is(err, xmlscan.ErrMalformed) && x.format == nil:
		return errUnknown
	case errors.Is(err, xmlscan.ErrBroken):
		return fmt.Errorf("%s; give the report as the runner wrote it", plain(err.Error()))
	}
	return err
}
