package report

import (
	"cmp"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
)

// mochaRun is what Mocha's json reporter writes. Its list "tests" repeats these
// three, less the failed hooks and with no status.
type mochaRun struct {
	Passes   optionalStream[mochaTest] `json:"passes"`
	Pending  optionalStream[mochaTest] `json:"pending"`
	Failures optionalStream[mochaTest] `json:"failures"`
}

type mochaTest struct {
	Title     string `json:"title"`
	FullTitle string `json:"fullTitle"`
	File      string `json:"file"`
	Duration  number `json:"duration"`
	Retries   number `json:"currentRetry"`
	Error     struct {
		Message words `json:"message"`
		Stack   words `json:"stack"`
	} `json:"err"`
}

func (run *mochaRun) found() bool { return run.Passes.Found && run.Pending.Found && run.Failures.Found }

// mochaTests returns the function that adds each test of a list.
func (r *reader) mochaTests(status trace.Status) func(*mochaTest) error {
	return each(r, func(m *mochaTest) { r.mochaTest(m, status) })
}

func (r *reader) mochaTest(m *mochaTest, status trace.Status) {
	r.begin("mocha", trace.TierUnit)
	failure := paragraphs(m.Error.Message.String(), m.Error.Stack.String())
	if status == trace.Fail && r.mochaStandIn(m.File, cmp.Or(m.FullTitle, m.Title), "", failure) {
		return
	}
	if status == trace.Pass && m.Retries > 0 {
		status = trace.Flaky
	}
	t := trace.Test{
		Title: m.Title, File: m.File, Status: status,
		Duration: durationOf(m.Duration, time.Millisecond),
		Details:  trace.Details{Failure: failure}.OrNil(),
	}
	// One group holds all of the describes, as in Mocha's XML.
	describes := strings.TrimSpace(strings.TrimSuffix(m.FullTitle, m.Title))
	if describes != "" {
		t.Groups = []string{describes}
	}
	r.add(t)
}

// mochaStandIn records a failed test of Mocha's as a failure outside any test, if it
// stands for a hook or an uncaught error. class is the describe that title leaves out.
func (r *reader) mochaStandIn(file, title, class, failure string) bool {
	describe, isHook := cutMochaHook(title)
	describe = cmp.Or(describe, class)
	switch {
	case title == "Uncaught error outside test suite", isHook && isPlaceholder(describe):
		r.failOutside("", "", failure) // the hooks of the root run for every file
	case isHook && file != "":
		r.failOutside(file, "", failure)
	case isHook:
		r.failOutside("", describe, failure)
	default:
		return false
	}
	return true
}

// cutMochaHook returns what stands before a hook's name in a title of Mocha's.
func cutMochaHook(title string) (describe string, ok bool) {
	for _, hook := range []string{`"before all" hook`, `"after all" hook`, `"before each" hook`, `"after each" hook`} {
		if describe, _, ok := strings.Cut(title, hook); ok {
			return strings.TrimSpace(describe), true
		}
	}
	return "", false
}
