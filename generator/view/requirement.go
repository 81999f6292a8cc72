// Package view says what a requirement, its tests and its sign-offs look like
// from outside. The terminal, the JSON outputs, the spreadsheets and the site all
// take their facts from here, so that they cannot disagree. It decides no verdict,
// and writes no markup.
//
// To show a new fact of a requirement, give Requirement a field and set it in Of.
// With a JSON key, it is then in `status --json`, `export json` and the schema.
package view

import (
	"strconv"

	"github.com/provedby/provedby/generator/trace"
)

// Requirement is what every output knows of a requirement. The jsonschema tags
// in this package are the descriptions in the schema of `export json`.
//
// Two released outputs differ in four keys. Only a Status has Module and
// Statement, and only an Export has Modules and Columns.
type Requirement struct {
	ID     string `json:"id"`
	Module string `json:"module,omitzero"`
	Text   string `json:"text" jsonschema:"Its statement in Markdown, less the steps, which are the columns Given, When and Then."`
	// Statement is Text with the steps, where there are any.
	Statement string            `json:"statement,omitzero"`
	Verdict   trace.Verdict     `json:"verdict"`
	Modules   []string          `json:"modules,omitzero"`
	File      string            `json:"file"`
	Line      int               `json:"line" jsonschema:"0 in an extract."`
	Columns   map[string]string `json:"columns,omitzero" jsonschema:"The cells of its row but for its ID and main text, by header."`
	Waived    bool              `json:"waived" jsonschema:"Whether it has a waiver, expired or not."`
	Parents   []string          `json:"parents" jsonschema:"The IDs of the requirements that it helps to prove."`
	Children  []string          `json:"children" jsonschema:"The IDs of the requirements that have it as a parent."`

	ImplementedIn []CodeLink `json:"implemented_in,omitempty" jsonschema:"The places in the code that claim it. They prove nothing."`

	Waiver *Waiver `json:"-"`
	// Changed is how the statement changed after it was proved.
	Changed    *Rewording `json:"-"`
	Acceptance Acceptance `json:"-"`
}

// Of returns the view of a requirement.
func Of(r *trace.Requirement) Requirement {
	return Requirement{
		ID: r.ID, Text: r.FullText(), Verdict: r.Verdict, File: r.File, Line: r.Line,
		Waived: r.Waiver != nil, Waiver: WaiverOf(r.Waiver),
		Parents: Map(r.Parents, ID), Children: Map(r.Children, ID),
		ImplementedIn: Map(r.ImplementedIn, codeLinkOf),
		Changed:       changeOf(r), Acceptance: acceptanceOf(r.Accepted),
	}
}

// Status is a requirement as `status --json` prints it, with its tests inside.
type Status struct {
	Requirement
	Remedy string  `json:"remedy,omitzero"`
	Tests  []Trace `json:"tests"`
}

// StatusOf returns the Status of a requirement.
func StatusOf(r *trace.Requirement) Status {
	status := Status{Requirement: Of(r), Remedy: r.Remedy(), Tests: Map(r.Traces, traceOf)}
	status.Module = r.Modules[0]
	if statement := r.Statement(); statement != status.Text {
		status.Statement = statement
	}
	return status
}

// Export is a requirement as `export json` writes it, beside a list of all tests.
type Export struct {
	Requirement
	Remedy string     `json:"remedy" jsonschema:"What would make it verified."`
	Traces []TraceRef `json:"traces"`
}

// Export returns the Export of a requirement whose tests are in the index.
func (index TestIndex) Export(r *trace.Requirement) Export {
	export := Export{Requirement: Of(r), Remedy: r.Remedy(), Traces: Map(r.Traces, index.Ref)}
	export.Modules = r.Modules
	export.Columns = make(map[string]string, len(r.Columns))
	for _, c := range r.Columns {
		export.Columns[c.Name] = c.Value
	}
	return export
}

// ID returns the ID of a requirement.
func ID(r *trace.Requirement) string { return r.ID }

// Place writes a file with its line, where it has one.
func Place(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// Map returns the view of each thing in a list, or nil for an empty list.
func Map[T, V any](list []T, viewOf func(T) V) []V {
	if len(list) == 0 {
		return nil
	}
	views := make([]V, len(list))
	for i, thing := range list {
		views[i] = viewOf(thing)
	}
	return views
}
