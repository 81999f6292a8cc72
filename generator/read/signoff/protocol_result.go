package signoff

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/width"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// statusOfResult gives each word of a Result cell its status, by trace.Fold. A row that is not run has none.
var statusOfResult = map[string]trace.Status{
	"pass": trace.Pass, "passed": trace.Pass, "ok": trace.Pass,
	"fail": trace.Fail, "failed": trace.Fail, "nok": trace.Fail, "notok": trace.Fail,
	"skip": trace.Skip, "skipped": trace.Skip, "blocked": trace.Skip, "na": trace.Skip, "notapplicable": trace.Skip,
	"notrun": "", "nottested": "", "notexecuted": "", "untested": "", "pending": "", "tbd": "", "todo": "",
}

// The marks that people put in a Result cell, alone or beside its word.
const (
	passMarks = "✓✔✅☑"
	failMarks = "✗✘✖❌❎☒"
)

// readResult returns the status that a Result cell gives, and whether it is beyond doubt.
func readResult(cell string) (status trace.Status, known bool) {
	if strings.Trim(cell, "-— ") == "" {
		return "", true
	}
	passes := strings.ContainsAny(cell, passMarks)
	fails := strings.ContainsAny(cell, failMarks)
	word := trace.Fold(cell)
	switch {
	case word == "" && passes:
		word = "pass"
	case word == "" && fails:
		word = "fail"
	}
	status, known = statusOfResult[word]
	contradicted := (fails && status != trace.Fail) || (passes && status != trace.Pass)
	return status, known && !contradicted && trace.Affirms(cell)
}

// setResult reads the result and the date, as they were written. After an error, the row fails.
func (r *protocolRow) setResult(result, date string) error {
	r.Status = trace.Fail
	status, known := readResult(width.Fold.String(result))
	if !known {
		return fmt.Errorf("%.120q is no result of a manual test; "+
			"write pass, fail, blocked or skipped, or leave it empty until the test is run", result)
	}
	if !isBlank(date) {
		day, err := table.Date(date)
		if err != nil {
			return err
		}
		r.Date = day.Format(time.DateOnly)
	}
	if status == trace.Pass && (r.Tester == "" || r.Date == "") {
		return errors.New("this pass lacks its tester or its date; fill in both")
	}
	r.Status = status
	return nil
}
