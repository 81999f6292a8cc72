package view

import "github.com/provedby/provedby/generator/trace"

// Trace is a test of a requirement, and how it traces to it.
type Trace struct {
	Result
	Via     trace.Via `json:"via"`
	Groups  []string  `json:"groups,omitempty"`
	File    string    `json:"file,omitempty"`
	Failure string    `json:"failure,omitempty"`
}

func traceOf(tr trace.Trace) Trace {
	t := tr.Test
	return Trace{Result: resultOf(t), Via: tr.Via, Groups: t.Groups, File: t.File, Failure: t.Failure()}
}

// TraceRef is a trace that points into a list of tests.
type TraceRef struct {
	Test int       `json:"test" jsonschema:"The test's place in tests, from 0."`
	Via  trace.Via `json:"via"`
	Row  string    `json:"row,omitempty" jsonschema:"The file and line of the coverage row that makes the trace."`
}

// TestIndex gives each test its place in a list.
type TestIndex map[*trace.Test]int

// Ref returns the TraceRef of a trace to one of the tests.
func (index TestIndex) Ref(tr trace.Trace) TraceRef {
	ref := TraceRef{Test: index[tr.Test], Via: tr.Via}
	if tr.Row != nil {
		ref.Row = Place(tr.Row.File, tr.Row.Line)
	}
	return ref
}
