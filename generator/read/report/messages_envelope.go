package report

import (
	"bytes"
	"cmp"
	"time"
)

// opensMessages reports whether a line starts a stream of Cucumber Messages. The line
// may be only the start of a longer one.
func opensMessages(line []byte) bool {
	rest, isObject := bytes.CutPrefix(line, []byte(`{"`))
	key, value, _ := bytes.Cut(rest, []byte(`"`))
	if !isObject {
		return false
	}
	holds := func(inner string) bool { return bytes.Contains(value, []byte(inner)) }
	switch string(key) {
	case "gherkinDocument", "testRunStarted":
		return true
	case "meta":
		return holds(`"protocolVersion"`)
	case "source":
		return holds("Feature:") || holds("text/x.cucumber.gherkin")
	case "pickle":
		return holds(`"uri"`)
	}
	return false
}

// envelope is one line of Cucumber Messages, which has one of these keys. Other
// messages, such as attachments, say nothing of results.
type envelope struct {
	Meta *struct {
		Implementation struct {
			Name    string `json:"name"`
			Version string `json:"version"`
		} `json:"implementation"`
	} `json:"meta"`
	ParseError *struct {
		Message string `json:"message"`
		Source  struct {
			URI string `json:"uri"`
		} `json:"source"`
	} `json:"parseError"`
	Document   *gherkinDocument `json:"gherkinDocument"`
	Pickle     *pickle          `json:"pickle"`
	Case       *plannedCase     `json:"testCase"`
	RunStarted *struct {
		Timestamp span `json:"timestamp"`
	} `json:"testRunStarted"`
	CaseStarted *struct {
		ID   string `json:"id"`
		Case string `json:"testCaseId"`
	} `json:"testCaseStarted"`
	StepFinished *struct {
		Try    string     `json:"testCaseStartedId"`
		Result stepResult `json:"testStepResult"`
	} `json:"testStepFinished"`
	CaseFinished *struct {
		Try string `json:"testCaseStartedId"`
	} `json:"testCaseFinished"`
	RunHookFinished *struct {
		Result stepResult `json:"result"`
	} `json:"testRunHookFinished"`
	RunFinished *runFinished `json:"testRunFinished"`
}

type gherkinDocument struct {
	URI     string      `json:"uri"`
	Feature gherkinNode `json:"feature"`
}

// gherkinNode is a feature, a rule or a scenario.
type gherkinNode struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Children []struct {
		Rule     *gherkinNode `json:"rule"`
		Scenario *gherkinNode `json:"scenario"`
	} `json:"children"`
}

// pickle is a scenario, or one row of an outline, with all the tags that it inherits.
type pickle struct {
	ID    string     `json:"id"`
	URI   string     `json:"uri"`
	Name  string     `json:"name"`
	Tags  words      `json:"tags"`
	Steps []struct{} `json:"steps"`
	// Nodes opens with the ID of its scenario.
	Nodes []string `json:"astNodeIds"`
}

// plannedCase is a pickle that the run has chosen. Its steps include hooks.
type plannedCase struct {
	ID     string     `json:"id"`
	Pickle string     `json:"pickleId"`
	Steps  []struct{} `json:"testSteps"`
}

type stepResult struct {
	Status    string    `json:"status"`
	Duration  span      `json:"duration"`
	Message   string    `json:"message"`
	Exception exception `json:"exception"`
}

func (s *stepResult) failure() string {
	return cmp.Or(s.Message, s.Exception.Message, "a step or hook ended as "+s.Status)
}

type runFinished struct {
	// Success is absent from the oldest streams.
	Success   *bool      `json:"success"`
	Message   string     `json:"message"`
	Exception *exception `json:"exception"`
}

type exception struct {
	Message string `json:"message"`
}

// span is a duration, or a time as the duration since 1970.
type span struct {
	Seconds number `json:"seconds"`
	Nanos   number `json:"nanos"`
}

func (s span) duration() time.Duration {
	return durationOf(s.Seconds, time.Second) + durationOf(s.Nanos, time.Nanosecond)
}
