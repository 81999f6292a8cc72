package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
)

// jestRun is the JSON of Jest, which Vitest writes too.
type jestRun struct {
	Files       stream[jestFile] `json:"testResults"`
	Success     *bool            `json:"success"`
	Interrupted bool             `json:"wasInterrupted"`

	// red says that a test or a file has failed.
	red bool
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
		r.broke("", "", "the run was interrupted")
	case run.Success != nil && !*run.Success && !run.red && r.count > 0:
		r.broke("", "", "the run failed, though none of its tests did")
	}
}

// jestFile adds the tests of one file, and reports whether anything failed.
func (r *reader) jestFile(f *jestFile) bool {
	r.begin("jest", trace.TierUnit)
	file, message := cmp.Or(f.Name, f.RawName), cmp.Or(f.Message, f.RawMessage)
	if file == "" && f.Tests == nil {
		r.refuse(errUnknown)
	}
	failed, vitest := false, false
	for _, tests := range [][]jestTest{f.Tests, f.RawTests} {
		for i := range tests {
			if tests[i].Status == "error" && tests[i].Title == "" {
				continue // jest-junit plants the file's own failure here
			}
			t := r.jestTest(&tests[i])
			t.File = file
			failed, vitest = failed || t.Status == trace.Fail, vitest || tests[i].Meta != nil
			r.add(t)
		}
	}
	// Jest's message repeats the failures of tests. Vitest's is the file's own.
	broken := !failed && (f.Status == "failed" || f.RawMessage != "") ||
		failed && (vitest && message != "" || strings.Contains(message, "Test suite failed to run"))
	if broken {
		r.broke(file, "", message)
	}
	return failed || broken
}

func (r *reader) jestTest(j *jestTest) trace.Test {
	t := trace.Test{
		Title: j.FullName, Tags: j.Tags.tags(), Annotations: labels(j.Meta),
		Failure: paragraphs(append(j.Failures, j.RetryReasons...)...), Duration: span(j.Duration, time.Millisecond),
	}
	// Older Vitest has an unnamed group around each file.
	parts := append(slices.DeleteFunc(j.Ancestors, func(group string) bool { return group == "" }), j.Title)
	if t.Title == "" {
		t.Title = strings.Join(parts, " ")
	}
	if len(parts) > 1 {
		t.Parts = parts
	}
	if r.catalog {
		return t
	}
	switch t.Status = r.status(j.Status, t.Title); {
	case t.Status != trace.Pass:
	case j.Failing:
		t.Status = trace.Skip
	case j.Invocations > 1 || len(j.Failures) > 0 || len(j.RetryReasons) > 0: // Vitest keeps the errors of earlier tries
		t.Status = trace.Flaky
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
	r.add(trace.Test{Title: strings.ReplaceAll(name, " > ", " "), Parts: split(name, " > "), File: file})
}
