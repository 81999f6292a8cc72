package report

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

const (
	bufferSize = 64 << 10
	formats    = "JUnit XML, TRX, TAP, CTRF, or the JSON of " +
		"go test, Jest, Vitest, Mocha, Playwright, testthat or Cucumber"
)

var (
	errEmpty    = errors.New("the report is empty; check that the runner ran, and that it writes its report here")
	errCutOff   = errors.New("the report is cut off; run the tests again, and let the runner finish")
	errEvent    = errors.New("this event is broken or cut off; send standard error to another file, and run the tests again")
	errListing  = errors.New("this is a list of tests, and holds no results; give the report of a run, as vitest run --reporter=json writes it")
	errVerdicts = errors.New("this file holds the verdicts that `provedby check --junit` wrote, and would prove itself; leave it out, or write it to another folder")
	errUnknown  = errors.New("this is no test report of a known format; give " + formats)
	errSize     = fmt.Errorf("the report is over the limit of %d MiB; split the run into several reports", MaxSize>>20)
	errValue    = fmt.Errorf("one line, tag or string is over the limit of %d MiB; have the runner leave out its captured output", MaxValue>>20)
	errTests    = fmt.Errorf("the report is over the limit of %d tests; split the run into several reports", MaxTests)
	errDepth    = fmt.Errorf("the report is nested over the limit of %d levels; flatten its suites", MaxDepth)
)

// Read reads one report of any known format. Its error is a trace.Diagnostics.
func Read(name string, r io.Reader) (*Report, error) {
	return gather(func(emit func(*trace.Test)) (*Report, error) { return Scan(name, r, emit) })
}

// Scan is Read for a caller that keeps less: it hands each test to emit, which
// must not keep the pointer, and leaves Tests empty. After an error, what was
// emitted counts for nothing.
func Scan(name string, r io.Reader, emit func(*trace.Test)) (*Report, error) {
	return (&reader{Report: &Report{Name: name}, emit: emit}).run(r)
}

// ReadCatalog reads the output of `playwright test --list --reporter=json` or of
// `vitest list --json`. Its tests have the titles of a real run, and no Status.
func ReadCatalog(name string, r io.Reader) (*Report, error) {
	return gather(func(emit func(*trace.Test)) (*Report, error) {
		return (&reader{Report: &Report{Name: name, Listing: true}, catalog: true, emit: func(t *trace.Test) {
			t.Status, t.Failure, t.Duration = "", "", 0
			emit(t)
		}}).run(r)
	})
}

// gather collects tests in blocks, since one growing slice of so large a struct
// would be copied many times over.
func gather(scan func(emit func(*trace.Test)) (*Report, error)) (*Report, error) {
	blocks := [][]trace.Test{nil}
	report, err := scan(func(t *trace.Test) {
		const size = 1024
		if len(blocks[len(blocks)-1]) == size {
			blocks = append(blocks, make([]trace.Test, 0, size))
		}
		blocks[len(blocks)-1] = append(blocks[len(blocks)-1], *t)
	})
	if err != nil {
		return nil, err
	}
	if report.verdicts {
		return nil, refusal(report.Name, errVerdicts)
	}
	report.Tests = slices.Concat(blocks...)
	return report, nil
}

// reader is the state that the formats share.
type reader struct {
	*Report
	in      *bufio.Reader
	line    int // the line ends that have been consumed
	long    []byte
	catalog bool
	// tier, if any, stands in for that of the format.
	tier      string
	emit      func(*trace.Test)
	test      trace.Test
	count     int
	documents int
	// err is the first fault that a format met while it added tests.
	err error
}

func (r *reader) run(source io.Reader) (*Report, error) {
	r.in = bufio.NewReaderSize(&capped{source, MaxSize}, bufferSize)
	if head, _ := r.in.Peek(1); len(head) == 1 && head[0] >= 0xEF {
		r.in = bufio.NewReaderSize(transform.NewReader(r.in, unicode.BOMOverride(transform.Nop)), bufferSize)
	}
	err := r.detect()
	if err == nil {
		err = r.err
	}
	if err != nil {
		return nil, refusal(r.Name, err)
	}
	return r.Report, nil
}

func refusal(name string, err error) trace.Diagnostics {
	var ds trace.Diagnostics
	code := "bad-report"
	if errors.Is(err, errCutOff) || errors.Is(err, errEvent) {
		code = CodeCutOff
	} else if errors.Is(err, errListing) {
		code = CodeListing
	}
	ds.Errorf(code, name, textfile.LineOf(err), "%v", err)
	return ds
}

// The codes of the refusals that a caller may act on.
const (
	CodeCutOff  = "report-cut-off"
	CodeListing = "report-is-listing"
)

// Refused reports whether err is a refusal with that code.
func Refused(err error, code string) bool {
	ds, _ := errors.AsType[trace.Diagnostics](err)
	return slices.ContainsFunc(ds, func(d trace.Diagnostic) bool { return d.Code == code })
}

// detect skips log lines, such as npm's banner, up to the first line that opens a
// known format, and reads from there. More JSON documents may follow a first one,
// as when the reports of shards are printed one after another.
func (r *reader) detect() error {
	golang := newGoTest(r)
	blank := true
	for {
		head, err := r.in.Peek(4 << 10)
		if len(head) == 0 {
			switch {
			case !errors.Is(err, io.EOF):
				return err
			case r.Format != "":
				return nil
			case blank:
				return errEmpty
			}
			return errUnknown
		}
		head = bytes.TrimLeft(head, " \t\r")
		first, _, _ := bytes.Cut(head, []byte{'\n'})
		switch {
		case isGoEvent(first) && !hasDocumentKey(first):
			return golang.read()
		case opensJSON(head, first):
			if err := r.readJSON(); err != nil {
				return err
			}
			blank = false
			continue
		case opensXML(first, blank):
			return r.readXML()
		case r.Format == "" && opensTAP(first):
			return r.readTAP()
		}
		line, err := r.readLine()
		if err != nil {
			return err
		}
		blank = blank && len(bytes.TrimSpace(line)) == 0
		golang.plain(line)
	}
}

// opensJSON tells a report from a log line that starts with a bracket, or that
// is a JSON object itself.
func opensJSON(head, first []byte) bool {
	if len(head) == 0 {
		return false
	}
	next := bytes.TrimSpace(head[1:])
	switch head[0] {
	case '[':
		return len(next) == 0 || next[0] == '{' || string(bytes.TrimSpace(first)) == "[]" || len(bytes.TrimSpace(first)) == 1 && next[0] == ']'
	case '{':
		if len(next) > 0 && next[0] != '"' {
			return false
		}
		return !jsontext.Value(first).IsValid() || hasDocumentKey(first)
	}
	return false
}

// readLine returns the next line with its line end, valid until the next call.
func (r *reader) readLine() ([]byte, error) {
	line, err := r.in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		r.long = append(r.long[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			if len(r.long) > MaxValue {
				return nil, r.at(errValue)
			}
			line, err = r.in.ReadSlice('\n')
			r.long = append(r.long, line...)
		}
		line = r.long
	}
	if err == nil {
		r.line++
	} else if errors.Is(err, io.EOF) && len(line) > 0 {
		err = nil
	}
	return line, err
}

// eachLine hands the rest of the input to do, until it returns false.
func (r *reader) eachLine(do func(line []byte) bool) error {
	for r.err == nil {
		line, err := r.readLine()
		if errors.Is(err, io.EOF) || err == nil && !do(line) {
			break
		} else if err != nil {
			return err
		}
	}
	return r.err
}

// at places err at the line that is being read.
func (r *reader) at(err error) error { return &textfile.LineError{Line: r.line + 1, Err: err} }

func (r *reader) refuse(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) begin(format, tier string) {
	if r.Format != "" && r.Format != format {
		r.refuse(fmt.Errorf("the file holds both a %s and a %s report; write each to a file of its own", r.Format, format))
	}
	r.Format, r.Tier = format, cmp.Or(r.tier, tier)
}

// checkCount refuses the report once a reader holds back more tests than it may have.
func (r *reader) checkCount(held int) {
	if held > MaxTests {
		r.refuse(errTests)
	}
}

func (r *reader) add(t trace.Test) {
	if r.count++; r.count > MaxTests {
		r.refuse(errTests)
		return
	}
	t.Tier, t.Title, t.File, t.Failure = r.Tier, plain(t.Title), slashed(t.File), failureText(t.Failure)
	if isEmptyFile(&t) {
		return
	}
	if t.Status == trace.Pass || t.Status == trace.Skip {
		t.Failure = ""
	}
	for _, names := range [][]string{t.Groups, t.Parts, t.Tags} {
		for i, name := range names {
			names[i] = plain(name)
		}
	}
	r.test = t
	r.emit(&r.test)
}

// broke records a failure outside any test.
func (r *reader) broke(file, group, message string) {
	if r.count++; r.count > MaxTests {
		r.refuse(errTests)
		return
	}
	if message = failureText(message); message == "" {
		message = "the runner reports a failure outside any test, and gives no reason"
	}
	r.Errors = append(r.Errors, Error{slashed(file), plain(group), message})
}

func (r *reader) version(tool, version string) {
	if tool == "" || version == "" {
		return
	}
	if r.Environment == nil {
		r.Environment = map[string]string{}
	}
	r.Environment[plain(tool)] = plain(version)
}

// goPackage notes that a File is an import path, and returns it.
func (r *reader) goPackage(path string) string {
	if r.packages == nil {
		r.packages = map[string]bool{}
	}
	r.packages[path] = true
	return path
}

// capped fails once more than its limit has been read, where io.LimitReader
// would end quietly.
type capped struct {
	io.Reader
	left int64
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if c.left -= int64(n); c.left < 0 {
		return 0, errSize
	}
	return n, err
}
