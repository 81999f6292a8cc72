package report

import (
	"errors"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// testthatRun has one record for each test_that block.
type testthatRun struct {
	Records     textfile.Stream[testthatRecord] `json:"records"`
	Environment map[string]words                `json:"environment"`
	// Module is a key of evidence sets, which have records too.
	Module string `json:"module"`
}

type testthatRecord struct {
	File     string `json:"file"`
	Test     string `json:"test"`
	Status   string `json:"status"`
	Message  words  `json:"message"`
	Duration number `json:"duration"`
}

// testthat ends a run whose records have been read.
func (r *reader) testthat(run *testthatRun) {
	if run.Module != "" {
		r.refuse(errors.New("this is a stored evidence set, not a runner's report; give the report of a run"))
		return
	}
	r.begin("testthat", trace.TierRUnit)
	for tool, version := range run.Environment {
		r.noteVersion(tool, version.String())
	}
}

func (r *reader) testthatRecord(record *testthatRecord) {
	r.begin("testthat", trace.TierRUnit)
	status := trace.Pass // a warning does not fail a test
	if record.Status != "warning" {
		status = r.knownStatus(record.Status, record.Test)
	}
	message := paragraphs(record.Message...)
	if status == trace.Fail && (record.Test == "" || strings.Contains(record.Test, "code run outside of")) {
		r.failOutside(record.File, "", message)
		return
	}
	duration := durationOf(record.Duration, time.Second)
	r.add(trace.Test{Title: record.Test, File: record.File, Status: status, Duration: duration, Details: trace.Details{
		Failure: message,
	}.OrNil()})
}
