package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"github.com/provedby/provedby/generator/trace"
)

// reader is the state that the formats share. A format calls begin, then add for
// each test and failOutside for each other failure, or refuse to give up.
type reader struct {
	*Report
	// catalog says that the input only lists tests.
	catalog bool
	// tier, if any, stands in for that of the format.
	tier string
	emit func(*trace.Test)

	in *bufio.Reader
	// line counts the line ends that have been read, and long holds a line that in cannot.
	line int
	long []byte
	// test is the one that emit gets, so that none is allocated.
	test trace.Test
	// count is of tests and other failures, and documents of JSON reports.
	count, documents int
	// err is the first reason to refuse the report.
	err error
}

func (r *reader) run(input io.Reader) (*Report, error) {
	r.in = openInput(input)
	err := r.detect()
	if err != nil || r.err != nil {
		return nil, refusal(r.Name, cmp.Or(err, r.err))
	}
	return r.Report, nil
}

func (r *reader) refuse(err error) { r.err = cmp.Or(r.err, err) }

// begin names the report's format, and the tier that its tests have by default.
func (r *reader) begin(format, tier string) {
	if r.Format != "" && r.Format != format {
		r.refuse(fmt.Errorf("the file holds both a %s and a %s report; write each to a file of its own",
			r.Format, format))
	}
	r.Format = format
	r.Tier = cmp.Or(r.tier, tier)
}

// checkCount refuses the report, and returns false, if that many tests are over the limit.
func (r *reader) checkCount(tests int) bool {
	if tests > MaxTests {
		r.refuse(errTests)
	}
	return tests <= MaxTests
}

// add cleans a test's texts, and hands it on.
func (r *reader) add(t trace.Test) {
	r.count++
	t.Tier = r.Tier
	t.Title = plain(t.Title)
	t.File = slashed(t.File)
	if !r.checkCount(r.count) || isEmptyFile(&t) {
		return
	}
	if r.catalog {
		t.Status = ""
		t.Duration = 0
	}
	if t.Status != trace.Fail && t.Status != trace.Flaky {
		t.SetFailure("")
	}
	t.SetFailure(failureText(t.Failure()))
	for _, names := range [][]string{t.Groups, t.Parts(), t.Tags()} {
		for i, name := range names {
			names[i] = plain(name)
		}
	}
	r.test = t
	r.emit(&r.test)
}

// failOutside records a failure outside any test. With no file and no group, it is the whole run's.
func (r *reader) failOutside(file, group, message string) {
	r.count++
	if r.checkCount(r.count) {
		message = cmp.Or(failureText(message), "the runner reports a failure outside any test, and gives no reason")
		r.Errors = append(r.Errors, Error{slashed(file), plain(group), message})
	}
}

func (r *reader) noteVersion(tool, version string) {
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
