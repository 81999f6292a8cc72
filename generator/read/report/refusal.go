package report

import (
	"errors"
	"fmt"
	"slices"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// The codes of the refusals that a caller may act on.
const (
	CodeCutOff  = "report-cut-off"
	CodeListing = "report-is-listing"
)

const formats = "JUnit XML, TRX, TAP, CTRF, Cucumber Messages, the XML of NUnit 3, xUnit.net or Robot Framework, " +
	"or the JSON of go test, Jest, Vitest, Mocha, Playwright, testthat or Cucumber"

// The reasons to refuse a report.
var (
	errEmpty  = errors.New("the report is empty; check that the runner ran, and that it writes its report here")
	errCutOff = errors.New("the report is cut off; run the tests again, and let the runner finish")
	errEvent  = errors.New("this event is broken or cut off; " +
		"send standard error to another file, and run the tests again")
	errLostMessage = errors.New("a message refers to one that the report lacks; " +
		"have the runner write its report to a file, where no other output mixes in")
	errListing = errors.New("this is a list of tests, and holds no results; " +
		"give the report of a run, as vitest run --reporter=json writes it")
	errVerdicts = errors.New("this file holds the verdicts that `provedby check --junit` wrote, " +
		"and would prove itself; leave it out, or write it to another folder")
	errUnknown = errors.New("this is no test report of a known format; give " + formats)

	errSize  = fmt.Errorf("the report is over the limit of %d MiB; split the run into several reports", MaxSize>>20)
	errTests = fmt.Errorf("the report is over the limit of %d tests; split the run into several reports", MaxTests)
	errDepth = fmt.Errorf("the report is nested over the limit of %d levels; flatten its suites", MaxDepth)
	errValue = fmt.Errorf("one line, tag or string is over the limit of %d MiB; "+
		"have the runner leave out its captured output", MaxValue>>20)
)

// refusal is the diagnostic for a report that cannot be used.
func refusal(name string, err error) (diags trace.Diagnostics) {
	code := "bad-report"
	if errors.Is(err, errCutOff) || errors.Is(err, errEvent) {
		code = CodeCutOff
	} else if errors.Is(err, errListing) {
		code = CodeListing
	}
	diags.Errorf(code, name, textfile.LineOf(err), "%v", err)
	return diags
}

// Refused reports whether err is a refusal with that code.
func Refused(err error, code string) bool {
	diags, _ := errors.AsType[trace.Diagnostics](err)
	return slices.ContainsFunc(diags, func(d trace.Diagnostic) bool { return d.Code == code })
}
