package report

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/trace"
)

// messages reads Cucumber Messages. Its maps are by the IDs that the messages give, and
// hold one run. Another run may follow, as when the reports of shards are joined.
type messages struct {
	*reader
	// groups has the feature and any rule of each scenario.
	groups    map[string][]string
	pickles   map[string]*scenario
	cases     map[string]*plannedCase
	tries     map[string]*scenarioTry
	scenarios []*scenario

	hasMeta, started, hasParseError bool
	// explained says that some result is a reason for the run not to succeed.
	explained bool
}

// scenario is a pickle, and its tries in the order in which they started.
type scenario struct {
	*pickle
	isPlanned bool
	tries     []*scenarioTry
}

type scenarioTry struct {
	status   trace.Status
	failure  string
	duration time.Duration
	// stepsLeft counts the steps and hooks that have no result yet.
	stepsLeft int
	ended     bool
}

func newMessages(r *reader) *messages {
	return &messages{
		reader: r, groups: map[string][]string{}, pickles: map[string]*scenario{},
		cases: map[string]*plannedCase{}, tries: map[string]*scenarioTry{},
	}
}

func (r *reader) readMessages() error {
	r.begin("cucumber-messages", trace.TierUnit)
	m := newMessages(r)
	isWhole := false
	err := r.eachLine(func(line []byte) bool {
		e := m.decode(line)
		if e != (envelope{}) {
			m.note(&e)
			isWhole = e.RunFinished != nil
		}
		if e.RunFinished != nil {
			m = newMessages(r)
		}
		if r.err != nil {
			r.line -= bytes.Count(line, []byte{'\n'}) // its line end has been counted
			r.err = r.atLine(r.err)
		}
		return true
	})
	switch {
	case err != nil || isWhole:
		return err
	case m.hasParseError && !m.started: // cucumber-js stops there
		r.failOutside("", "", "no scenario ran, since a feature file does not parse")
		return nil
	}
	return r.atLine(errCutOff)
}

// decode returns the message of a line. It is empty for other output.
func (m *messages) decode(line []byte) envelope {
	text := bytes.TrimSpace(line)
	if !bytes.HasPrefix(text, []byte(`{"`)) {
		return envelope{}
	}
	var e envelope
	err := json.Unmarshal(text, &e, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		m.refuse(errEvent)
		return envelope{}
	}
	return e
}

func (m *messages) note(e *envelope) {
	isNewRun := (e.Meta != nil && m.hasMeta) || (e.RunStarted != nil && m.started)
	switch {
	case isNewRun: // and the one before it has not finished
		m.refuse(errCutOff)
	case e.Meta != nil:
		m.hasMeta = true
		m.noteVersion(e.Meta.Implementation.Name, e.Meta.Implementation.Version)
	case e.ParseError != nil:
		m.hasParseError = true
		m.failOutside(e.ParseError.Source.URI, "", e.ParseError.Message)
	case e.Document != nil:
		m.noteGroups(&e.Document.Feature, nil)
	case e.Pickle != nil:
		m.pickles[e.Pickle.ID] = &scenario{pickle: e.Pickle}
		m.checkCount(len(m.pickles))
	case e.RunStarted != nil:
		m.started = true
		m.ranAt(time.Unix(0, 0).Add(e.RunStarted.Timestamp.duration()).UTC())
	case e.Case != nil:
		m.plan(e.Case)
	case e.CaseStarted != nil:
		m.startTry(e.CaseStarted.ID, e.CaseStarted.Case)
	case e.StepFinished != nil:
		m.finishStep(m.try(e.StepFinished.Try), &e.StepFinished.Result)
	case e.CaseFinished != nil:
		m.try(e.CaseFinished.Try).ended = true
	case e.RunHookFinished != nil:
		m.finishRunHook(&e.RunHookFinished.Result)
	case e.RunFinished != nil:
		m.finishRun(e.RunFinished)
	}
}

// noteGroups notes the groups of the scenarios in a feature or a rule.
func (m *messages) noteGroups(node *gherkinNode, outer []string) {
	groups := named(slices.Concat(outer, []string{node.Name}))
	for _, child := range node.Children {
		if child.Scenario != nil {
			m.groups[child.Scenario.ID] = groups
		}
		if child.Rule != nil && outer == nil {
			m.noteGroups(child.Rule, groups)
		}
	}
}

// plan makes a pickle a test. The others were filtered out, as by --tags.
func (m *messages) plan(c *plannedCase) {
	s := m.pickles[c.Pickle]
	if s == nil {
		m.refuse(errLostMessage)
		return
	}
	m.cases[c.ID] = c
	if !s.isPlanned {
		s.isPlanned = true
		m.scenarios = append(m.scenarios, s)
	}
}

func (m *messages) startTry(id, caseID string) {
	c := m.cases[caseID]
	if c == nil {
		m.refuse(errLostMessage)
		return
	}
	try := &scenarioTry{stepsLeft: len(c.Steps)}
	m.tries[id] = try
	s := m.pickles[c.Pickle]
	s.tries = append(s.tries, try)
}

// try returns the try with that ID, and refuses the report if none has started.
func (m *messages) try(id string) *scenarioTry {
	try := m.tries[id]
	if try == nil {
		m.refuse(errLostMessage)
		return &scenarioTry{}
	}
	return try
}

func (m *messages) statusOf(result *stepResult) trace.Status {
	if result.Status == "UNKNOWN" {
		return trace.Skip
	}
	m.explained = m.explained || (result.Status != "PASSED" && result.Status != "SKIPPED")
	return m.knownStatus(result.Status, "a step or hook")
}

func (m *messages) finishStep(try *scenarioTry, result *stepResult) {
	status := m.statusOf(result)
	try.stepsLeft--
	try.status = worst(try.status, status)
	try.duration += result.Duration.duration()
	if status == trace.Fail {
		try.failure = paragraphs(try.failure, result.failure())
	}
}

func (m *messages) finishRunHook(result *stepResult) {
	if m.statusOf(result) == trace.Fail {
		m.failOutside("", "", result.failure())
	}
}

func (m *messages) finishRun(run *runFinished) {
	for _, s := range m.scenarios {
		t := s.test()
		t.Groups = m.groups[cmp.Or(s.Nodes...)]
		m.add(t)
	}
	failed := run.Success != nil && !*run.Success
	switch {
	case run.Exception != nil:
		m.failOutside("", "", cmp.Or(run.Message, run.Exception.Message))
	case failed && (run.Message != "" || !m.explained):
		m.failOutside("", "", run.Message)
	}
}

// test returns the scenario with the result of all its tries.
func (s *scenario) test() trace.Test {
	t := trace.Test{Title: s.Name, File: s.URI, Details: trace.Details{Tags: s.Tags.tags()}.OrNil()}
	for _, try := range s.tries {
		status := try.status
		switch {
		case !try.ended:
			status = trace.Fail
			try.failure = paragraphs(try.failure, "the scenario started and never ended")
		case try.stepsLeft > 0 || len(s.Steps) == 0 || status == "":
			status = worst(status, trace.Skip)
		}
		t.Status = afterRetry(t.Status, status)
		t.SetFailure(cmp.Or(try.failure, t.Failure()))
		t.Duration = try.duration
	}
	t.Status = cmp.Or(t.Status, trace.Skip)
	return t
}
