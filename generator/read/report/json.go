package report

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/trace"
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
	if r.documents++; r.documents > maxDocuments {
		return fmt.Errorf("the file is over the limit of %d reports; write each to a file of its own", maxDocuments)
	}
	source := &jsonSource{in: r.in}
	// Failure text that was cut short can end in half a surrogate pair.
	dec := jsontext.NewDecoder(source, jsontext.AllowInvalidUTF8(true))
	source.dec = dec
	var err error
	if dec.PeekKind() == '[' {
		err = r.readItems(dec)
	} else {
		err = r.readDocument(dec)
	}
	rest := dec.UnreadBuffer()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		rest = rest[max(0, min(int64(len(rest)), syntax.ByteOffset-dec.InputOffset())):]
	}
	r.line += source.lines - bytes.Count(rest, []byte{'\n'})
	if err != nil && r.err == nil {
		return r.explain(err)
	}
	r.in = bufio.NewReaderSize(io.MultiReader(bytes.NewReader(rest), r.in), bufferSize)
	return r.err
}

func (r *reader) readDocument(dec *jsontext.Decoder) error {
	doc := document{Playwright: playwrightRun{files: map[string]bool{}}}
	doc.Jest.Files.do = func(f *jestFile) error {
		doc.Jest.red = r.jestFile(f) || doc.Jest.red
		return r.err
	}
	doc.CTRF.Tests.do = func(t *ctrfTest) error {
		r.ctrfTest(t)
		return r.err
	}
	doc.Playwright.Suites.do = func(s *playwrightSuite) error {
		r.playwrightFile(&doc.Playwright, s)
		return r.err
	}
	doc.Testthat.Records.do = func(record *testthatRecord) error {
		if doc.Testthat.Module == "" {
			r.testthatRecord(record)
		}
		return r.err
	}
	doc.Mocha.Passes.do = r.mochaTests(trace.Pass)
	doc.Mocha.Pending.do = r.mochaTests(trace.Skip)
	doc.Mocha.Failures.do = r.mochaTests(trace.Fail)
	if err := json.UnmarshalDecode(dec, &doc); err != nil {
		return err
	}
	moments := []moment{doc.StartTime, doc.Timestamp, doc.Stats.StartTime, doc.Stats.Start, doc.CTRF.Summary.Start}
	for _, m := range moments {
		r.ranAt(m.time)
	}
	switch {
	case doc.Jest.Files.found:
		r.jest(&doc.Jest)
	case doc.Playwright.Suites.found && doc.Playwright.Config != nil:
		r.playwright(&doc.Playwright)
	case doc.CTRF.Tests.found:
		r.begin("ctrf", trace.TierUnit)
		r.version(doc.CTRF.Tool.Name, doc.CTRF.Tool.Version.String())
	case doc.Testthat.Records.found:
		r.testthat(&doc.Testthat)
	case doc.Mocha.found():
		r.begin("mocha", trace.TierUnit)
	default:
		r.refuse(errUnknown)
	}
	return nil
}

func (r *reader) readItems(dec *jsontext.Decoder) error {
	err := json.UnmarshalDecode(dec, &stream[item]{do: func(it *item) error {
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
		return r.err
	}})
	if r.Format == "" && r.catalog {
		r.begin("jest", trace.TierUnit)
	} else if r.Format == "" {
		r.begin("cucumber", trace.TierUnit)
	}
	return err
}

// stream is a JSON array whose elements are handed on one at a time.
type stream[T any] struct {
	do    func(*T) error
	found bool
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *stream[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if open, err := dec.ReadToken(); err != nil || open.Kind() != '[' {
		return cmp.Or(err, errors.New("want a list"))
	}
	for s.found = true; dec.PeekKind() != ']'; {
		var element T
		if err := json.UnmarshalDecode(dec, &element); err != nil {
			return err
		}
		if err := s.do(&element); err != nil {
			return err
		}
	}
	_, err := dec.ReadToken()
	return err
}

// optionalStream is a stream under a key that another format may use for a count.
type optionalStream[T any] struct{ stream[T] }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *optionalStream[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		return dec.SkipValue()
	}
	return s.stream.UnmarshalJSONFrom(dec)
}

// explain words a decoder's error for the user.
func (r *reader) explain(err error) error {
	for _, limit := range []error{errValue, errSize} {
		if errors.Is(err, limit) {
			return r.at(limit)
		}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return r.at(errCutOff)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return r.at(fmt.Errorf("the JSON is broken (%w); have the runner write its report to a file, where no other output mixes in", syntax.Err))
	}
	if shape, ok := errors.AsType[*json.SemanticError](err); ok {
		return r.at(fmt.Errorf("the value at %.80q fits no test report of a known format; give %s", shape.JSONPointer, formats))
	}
	return err
}

// jsonSource counts lines, and stops a decoder from buffering an endless value.
type jsonSource struct {
	in    io.Reader
	dec   *jsontext.Decoder
	read  int64
	lines int
}

func (s *jsonSource) Read(p []byte) (int, error) {
	if s.read-s.dec.InputOffset() > MaxValue {
		return 0, errValue
	}
	n, err := s.in.Read(p)
	s.read += int64(n)
	s.lines += bytes.Count(p[:n], []byte{'\n'})
	return n, err
}

// number is a count or a duration. Writers quote it too, or put "NA" for none.
type number float64

// UnmarshalJSON implements json.Unmarshaler.
func (n *number) UnmarshalJSON(data []byte) error {
	value, _ := strconv.ParseFloat(string(bytes.Trim(data, `"`)), 64)
	*n = number(value)
	return nil
}

// words is a value that writers give as a string, a number, an object with a
// name, or a list of those.
type words []string

// UnmarshalJSON implements json.Unmarshaler.
func (w *words) UnmarshalJSON(data []byte) error {
	var value any
	if err := json.Unmarshal(data, &value, jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	w.add(value)
	return nil
}

func (w *words) add(value any) {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, v := range value {
			w.add(v)
		}
	case map[string]any:
		w.add(value["name"])
	default:
		*w = append(*w, fmt.Sprint(value))
	}
}

func (w words) String() string { return strings.Join(w, ", ") }

// tags returns the words as tags: each once, and with no "@".
func (w words) tags() []string {
	var tags []string
	seen := map[string]bool{"": true}
	for _, word := range w {
		if tag := strings.TrimPrefix(word, "@"); !seen[tag] {
			tags, seen[tag] = append(tags, tag), true
		}
	}
	return tags
}

// labels returns an object's members as annotations, in the order of their keys.
func labels(members map[string]words) []trace.Annotation {
	if len(members) == 0 {
		return nil
	}
	var annotations []trace.Annotation
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if len(members[key]) > 0 {
			annotations = append(annotations, trace.Annotation{Type: key, Value: members[key].String()})
		}
	}
	return annotations
}
