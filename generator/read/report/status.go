package report

import (
	"fmt"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// statusOf translates a runner's word for a result. It is empty for any other word.
func statusOf(word string) trace.Status {
	switch strings.ToLower(word) {
	case "pass", "passed", "success", "successful", "ok":
		return trace.Pass
	case "fail", "failed", "failure", "error", "errored", "broken", "ambiguous", "timeout", "timedout",
		"interrupted", "cancelled", "aborted", "panicked", "inprogress", "disconnected",
		"hook_error", "cleanup_error", "executing", "xpassed":
		return trace.Fail
	case "skip", "skipped", "pending", "todo", "disabled", "ignored", "undefined", "untested", "xfail", "xfailed",
		"notrun", "suppressed", "filtered", "unused", "notexecuted", "notrunnable", "inconclusive",
		"pending_warn", "untested_pending", "untested_undefined":
		return trace.Skip
	case "flaky":
		return trace.Flaky
	}
	return ""
}

// knownStatus translates a runner's word for a result, and refuses an unknown one.
func (r *reader) knownStatus(word, title string) trace.Status {
	status := statusOf(word)
	if status == "" {
		const format = "the test %q has the unknown status %q; give the report as the runner wrote it"
		r.refuse(fmt.Errorf(format, plain(title), word))
		return trace.Fail
	}
	return status
}

// worst returns the worse of two results, of which either may be none.
func worst(a, b trace.Status) trace.Status {
	if a == "" || (b != "" && b.WorseThan(a)) {
		return b
	}
	return a
}

// afterRetry returns the status of a test that had one result, or none, and was
// then tried again.
func afterRetry(before, retry trace.Status) trace.Status {
	if before == trace.Fail && (retry == trace.Pass || retry == trace.Flaky) {
		return trace.Flaky
	}
	return worst(before, retry)
}
