package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/xmlscan"
)

// trx reads the results of dotnet test and Visual Studio. Classes and categories
// are in definitions that may come before the results or after them.
type trx struct {
	*reader
	definitions map[string]*trxDefinition
	definition  *trxDefinition
	// running are the results that are open: a data-driven test, and its row.
	running, results []trxResult
	outcome          string
	inRunError       bool
	runErrors        []string
	// key is the name of the property whose value comes next.
	key string
}

type trxDefinition struct {
	class       string
	tags        []string
	annotations []trace.Annotation
}

type trxResult struct {
	id, title, failure string
	status             trace.Status
	duration           time.Duration
	// rows is the worst status of the inner results, if there are any.
	rows trace.Status
}

// asCategory gives a category of MSTest's, which loggers write as a property, the
// name that NUnit and xUnit use. That name lets it claim IDs.
func asCategory(property trace.Annotation) trace.Annotation {
	if property.Type == "TestCategory" {
		property.Type = "Category"
	}
	return property
}

func isTRXResult(parent string) bool { return parent == "Results" || parent == "InnerResults" }

func (x *trx) open(name, parent string, attrs xmlscan.Attributes) bool {
	switch {
	case isTRXResult(parent):
		x.running = append(x.running, x.result(attrs))
	case parent == "TestDefinitions":
		x.definition = &trxDefinition{}
		x.definitions[attrs.Get("id")] = x.definition
	case name == "Times":
		x.ranAt(parseTime(attrs.Get("start")))
	case name == "ResultSummary":
		if x.outcome == "" || x.outcome == "Completed" || x.outcome == "Passed" {
			x.outcome = attrs.Get("outcome")
		}
	case name == "RunInfo":
		x.inRunError = attrs.Get("outcome") == "Error"
	case name == "TestMethod" && x.definition != nil:
		x.definition.class, _, _ = strings.Cut(attrs.Get("className"), ",")
	case name == "TestCategoryItem" && x.definition != nil:
		x.definition.tags = append(x.definition.tags, attrs.Get("TestCategory"))
	}
	return parent == "ErrorInfo" || parent == "Property" || parent == "RunInfo"
}

func (x *trx) result(attrs xmlscan.Attributes) trxResult {
	result := trxResult{id: attrs.Get("testId"), title: attrs.Get("testName")}
	if x.Time.IsZero() {
		x.ranAt(parseTime(attrs.Get("startTime")))
	}
	// Error is the schema's default, so it is left out.
	switch outcome := cmp.Or(attrs.Get("outcome"), "Error"); outcome {
	case "PassedButRunAborted":
		result.status = trace.Pass
	case "Warning", "Completed":
		result.status = trace.Skip
	default:
		result.status = x.knownStatus(outcome, result.title)
	}
	// 01:02:03.5 becomes 01h02m03.5s.
	duration := strings.Replace(attrs.Get("duration"), ":", "h", 1)
	duration = strings.Replace(duration, ":", "m", 1) + "s"
	result.duration, _ = time.ParseDuration(duration)
	return result
}

func (x *trx) close(name, parent, text string) {
	last := len(x.running) - 1
	switch {
	case isTRXResult(parent):
		result := x.running[last]
		x.running = x.running[:last]
		if last > 0 {
			outer := &x.running[last-1]
			outer.rows = worst(outer.rows, worst(result.rows, result.status))
		}
		x.results = append(x.results, result)
		x.checkCount(len(x.results))
	case parent == "TestDefinitions":
		x.definition = nil
	case parent == "ErrorInfo" && last >= 0:
		x.running[last].failure = paragraphs(x.running[last].failure, text)
	case parent == "Property" && name == "Key":
		x.key = text
	case parent == "Property" && name == "Value" && x.definition != nil:
		property := asCategory(trace.Annotation{Type: x.key, Value: text})
		x.definition.annotations = append(x.definition.annotations, property)
	case parent == "RunInfo" && x.inRunError && !strings.Contains(text, "[FAIL]"):
		x.runErrors = append(x.runErrors, text) // with [FAIL], xUnit only repeats a failed test
	}
}

func (x *trx) end() {
	failed := false
	for _, result := range x.results {
		d := cmp.Or(x.definitions[result.id], &trxDefinition{})
		failed = failed || result.status == trace.Fail
		if result.rows != "" {
			if result.status == trace.Fail && result.rows != trace.Fail {
				x.failOutside("", cmp.Or(d.class, result.title), result.failure)
			}
			continue
		}
		t := trace.Test{
			Title: result.title, Status: result.status, Duration: max(0, result.duration),
			Details: trace.Details{
				Failure: result.failure, Tags: slices.Clip(d.tags), Annotations: slices.Clip(d.annotations),
			}.OrNil(),
		}
		if d.class != "" && !isWithin(t.Title, d.class) {
			t.Groups = []string{d.class}
		}
		x.add(t)
	}
	switch x.outcome {
	case "", "Completed", "Passed", "Warning", "Inconclusive", "NotExecuted":
	default:
		if x.outcome != "Failed" || !failed || len(x.runErrors) > 0 {
			x.failOutside("", "", cmp.Or(paragraphs(x.runErrors...), "the run ended with the outcome "+x.outcome))
		}
	}
}
