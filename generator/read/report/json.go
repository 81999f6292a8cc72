package report

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// maxDocuments is the most JSON reports that one file may hold.
const maxDocuments = 256

// hasDocumentKey reports whether text has a key that tells a document's format.
func hasDocumentKey(text []byte) bool {
	keys := []string{`"testResults"`, `"suites"`, `"results"`, `"records"`, `"config"`, `"passes"`}
	return slices.ContainsFunc(keys, func(key string) bool { return bytes.Contains(text, []byte(key)) })
}

// document is a JSON object of any known format. What no format needs, such as
// captured output and attachments, is skipped as it streams by.
type document struct {
	Jest       jestRun       `json:",embed"` //nolint:staticcheck // an option of JSON v2
	Playwright playwrightRun `json:",embed"` //nolint:staticcheck // an option of JSON v2
	Testthat   testthatRun   `json:",embed"` //nolint:staticcheck // an option of JSON v2
	Mocha      mochaRun      `json:",embed"` //nolint:staticcheck // an option of JSON v2
	CTRF       ctrfResults   `json:"results"`

	StartTime moment `json:"startTime"` // Jest
	Timestamp moment `json:"timestamp"` // CTRF
	Stats     struct {
		StartTime moment `json:"startTime"` // Playwright
		Start     moment `json:"start"`     // Mocha
	} `json:"stats"`
}

// item is an element of a JSON array of any known format.
type item struct {
	Feature cucumberFeature `json:",embed"` //nolint:staticcheck // an option of JSON v2
	Record  testthatRecord  `json:",embed"` //nolint:staticcheck // an option of JSON v2
}

// readJSON reads one document, and leaves the input just after it.
func (r *reader) readJSON() error {
	r.documents++
	if r.documents > maxDocuments {
		return fmt.Errorf("the file is over the limit of %d reports; write each to a file of its own", maxDocuments)
	}
	input := &jsonInput{in: r.in}
	// Failure text that was cut short can end in half a surrogate pair.
	dec := jsontext.NewDecoder(input, jsontext.AllowInvalidUTF8(true))
	input.dec = dec
	var err error
	if dec.PeekKind() == '[' {
		err = r.readItems(dec)
	} else {
		err = r.readDocument(dec)
	}
	// The decoder has read ahead. rest is what follows the document, or its fault.
	rest := dec.UnreadBuffer()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		beforeFault := int(syntax.ByteOffset - dec.InputOffset())
		rest = rest[max(0, min(len(rest), beforeFault)):]
	}
	r.line += input.lines - bytes.Count(rest, []byte{'\n'})
	if err != nil && r.err == nil {
		return r.explain(err)
	}
	r.in = bufio.NewReaderSize(io.MultiReader(bytes.NewReader(rest), r.in), bufferSize)
	return r.err
}

func (r *reader) readDocument(dec *jsontext.Decoder) error {
	doc := document{Playwright: playwrightRun{files: map[string]bool{}}}
	doc.Jest.Files.Do = each(r, func(f *jestFile) { r.jestFile(&doc.Jest, f) })
	doc.CTRF.Tests.Do = each(r, r.ctrfTest)
	doc.Playwright.Suites.Do = each(r, func(s *playwrightSuite) { r.playwrightFile(&doc.Playwright, *s) })
	doc.Testthat.Records.Do = each(r, func(record *testthatRecord) {
		if doc.Testthat.Module == "" {
			r.testthatRecord(record)
		}
	})
	doc.Mocha.Passes.Do = r.mochaTests(trace.Pass)
	doc.Mocha.Pending.Do = r.mochaTests(trace.Skip)
	doc.Mocha.Failures.Do = r.mochaTests(trace.Fail)
	if err := json.UnmarshalDecode(dec, &doc); err != nil {
		return err
	}
	moments := []moment{doc.StartTime, doc.Timestamp, doc.Stats.StartTime, doc.Stats.Start, doc.CTRF.Summary.Start}
	for _, m := range moments {
		r.ranAt(m.time)
	}
	switch {
	case doc.Jest.Files.Found:
		r.jest(&doc.Jest)
	case doc.Playwright.Suites.Found && doc.Playwright.Config != nil:
		r.playwright(&doc.Playwright)
	case doc.CTRF.Tests.Found:
		r.begin("ctrf", trace.TierUnit)
		r.noteVersion(doc.CTRF.Tool.Name, doc.CTRF.Tool.Version.String())
	case doc.Testthat.Records.Found:
		r.testthat(&doc.Testthat)
	case doc.Mocha.found():
		r.begin("mocha", trace.TierUnit)
	default:
		r.refuse(errUnknown)
	}
	return nil
}

func (r *reader) readItems(dec *jsontext.Decoder) error {
	err := json.UnmarshalDecode(dec, &textfile.Stream[item]{Do: each(r, r.addItem)})
	// An empty list does not tell its format.
	if r.Format == "" && r.catalog {
		r.begin("jest", trace.TierUnit)
	} else if r.Format == "" {
		r.begin("cucumber", trace.TierUnit)
	}
	return err
}

func (r *reader) addItem(it *item) {
	switch {
	case it.Feature.Elements != nil || it.Feature.Keyword != "":
		r.cucumber(&it.Feature, it.Record.Status) // both kinds of item have this key
	case it.Record.Test != "" && it.Record.Status != "":
		r.testthatRecord(&it.Record)
	case it.Feature.Name != "" && it.Record.File != "" && it.Record.Status == "":
		r.vitestListed(it.Feature.Name, it.Record.File)
	default:
		r.refuse(errUnknown)
	}
}

// each makes add the Do of a stream, which then stops once the report is refused.
func each[T any](r *reader, add func(*T)) func(*T) error {
	return func(element *T) error {
		add(element)
		return r.err
	}
}

// optionalStream is a stream under a key that another format may use for a count.
type optionalStream[T any] struct{ textfile.Stream[T] }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *optionalStream[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		return dec.SkipValue()
	}
	return s.Stream.UnmarshalJSONFrom(dec)
}

// explain words a decoder's error for the user.
func (r *reader) explain(err error) error {
	for _, limit := range []error{errValue, errSize} {
		if errors.Is(err, limit) {
			return r.atLine(limit)
		}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return r.atLine(errCutOff)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return r.atLine(fmt.Errorf("the JSON is broken (%w); "+
			"have the runner write its report to a file, where no other output mixes in", syntax.Err))
	}
	if shape, ok := errors.AsType[*json.SemanticError](err); ok {
		return r.atLine(fmt.Errorf("the value at %.80q fits no test report of a known format; give %s",
			shape.JSONPointer, formats))
	}
	return err
}

// jsonInput counts lines, and stops a decoder from buffering an endless value.
type jsonInput struct {
	in    io.Reader
	dec   *jsontext.Decoder
	read  int64
	lines int
}

func (s *jsonInput) Read(p []byte) (int, error) {
	if s.read-s.dec.InputOffset() > MaxValue {
		return 0, errValue
	}
	n, err := s.in.Read(p)
	s.read += int64(n)
	s.lines += bytes.Count(p[:n], []byte{'\n'})
	return n, err
}
