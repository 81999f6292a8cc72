package report

import (
	"cmp"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// jestRun is the JSON of Jest, which Vitest writes too.
type jestRun struct {
	Files       textfile.Stream[jestFile] `json:"testResults"`
	Success     *bool                     `json:"success"`
	Interrupted bool                      `json:"wasInterrupted"`

	// failed says that a test or a file has failed.
	failed bool
}

type jestFile struct {
	Name    string     `json:"name"`
	Status  string     `json:"status"`
	Message string     `json:"message"`
	Tests   []jestTest `json:"assertionResults"`
	// A custom reporter gets the same results under these keys.
	RawName    string     `json:"testFilePath"`
	RawMessage string     `json:"failureMessage"`
	RawTests   []jestTest `json:"testResults"`
}

type jestTest struct {
	Ancestors    []string         `json:"ancestorTitles"`
	Title        string           `json:"title"`
	FullName     string           `json:"fullName"`
	Status       string           `json:"status"`
	Duration     number           `json:"duration"`
	Failures     []string         `json:"failureMessages"`
	RetryReasons words            `json:"retryReasons"`
	Invocations  number           `json:"invocations"`
	Failing      bool             `json:"failing"`
	Tags         words            `json:"tags"`
	Meta         map[string]words `json:"meta"`
}

// jest ends a run whose files have been read.
func (r *reader) jest(run *jestRun) {
	r.begin("jest", trace.TierUnit)
	switch {
	case run.Interrupted:
		r.failOutside("", "", "the run was interrupted")
	case run.Success != nil && !*run.Success && !run.failed && r.count > 0:
		r.failOutside("", "", "the run failed, though none of its tests did")
	}
}

// jestFile adds the tests of one file.
func (r *reader) jestFile(run *jestRun, f *jestFile) {
	r.begin("jest", trace.TierUnit)
	file := cmp.Or(f.Name, f.RawName)
	if file == "" && f.Tests == nil {
		r.refuse(errUnknown)
	}
	var testFailed, isVitest bool
	for _, test := range append(f.Tests, f.RawTests...) {
		if test.Status == "error" && test.Title == "" {
			continue // jest-junit puts the file's own failure here
		}
		t := r.jestTest(&test)
		t.File = file
		testFailed = testFailed || t.Status == trace.Fail
		isVitest = isVitest || test.Meta != nil
		r.add(t)
	}
	message := cmp.Or(f.Message, f.RawMessage)
	fileFailed := f.Status == "failed" || f.RawMessage != ""
	if testFailed {
		// Jest's message repeats the failures of tests. Vitest's is the file's own.
		fileFailed = (isVitest && message != "") || strings.Contains(message, "Test suite failed to run")
	}
	if fileFailed {
		r.failOutside(file, "", message)
	}
	run.failed = run.failed || testFailed || fileFailed
}

func (r *reader) jestTest(j *jestTest) trace.Test {
	t := trace.Test{
		Title:    j.FullName,
		Duration: durationOf(j.Duration, time.Millisecond),
		Details: trace.Details{
			Tags: j.Tags.tags(), Annotations: labels(j.Meta), Failure: paragraphs(append(j.Failures, j.RetryReasons...)...),
		}.OrNil(),
	}
	// Older Vitest has an unnamed group around each file.
	parts := append(named(j.Ancestors), j.Title)
	if t.Title == "" {
		t.Title = strings.Join(parts, " ")
	}
	if len(parts) > 1 {
		t.SetParts(parts)
	}
	if r.catalog {
		return t
	}
	t.Status = r.knownStatus(j.Status, t.Title)
	switch {
	case t.Status != trace.Pass:
	case j.Failing: // it is expected to fail, and does
		t.Status = trace.Skip
	case j.Invocations > 1 || len(j.Failures) > 0 || len(j.RetryReasons) > 0:
		t.Status = trace.Flaky // Vitest keeps the errors of earlier tries
	}
	return t
}

// vitestListed adds an entry of `vitest list --json`, which joins with " > " what
// a run joins with a space.
func (r *reader) vitestListed(name, file string) {
	if !r.catalog {
		r.refuse(errListing)
		return
	}
	r.begin("jest", trace.TierUnit)
	r.add(trace.Test{Title: strings.ReplaceAll(name, " > ", " "), File: file, Details: trace.Details{
		Parts: split(name, " > "),
	}.OrNil()})
}
