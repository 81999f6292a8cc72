package main

import (
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

// statusJSON is what `status --json` prints.
type statusJSON struct {
	Requirements []requirementJSON `json:"requirements"`
	// Undeclared are the IDs that tests name and no matrix declares.
	Undeclared  []string          `json:"undeclared"`
	Totals      trace.Totals      `json:"totals"`
	Tests       int               `json:"tests"`
	Results     string            `json:"results"`
	Diagnostics trace.Diagnostics `json:"diagnostics"`
}

type requirementJSON struct {
	ID     string `json:"id"`
	Module string `json:"module"`
	Text   string `json:"text"`
	// Statement is Text with the steps, where there are any.
	Statement string        `json:"statement,omitempty"`
	Verdict   trace.Verdict `json:"verdict"`
	File      string        `json:"file"`
	Line      int           `json:"line"`
	Waived    bool          `json:"waived"`
	Remedy    string        `json:"remedy,omitempty"`
	Tests     []traceJSON   `json:"tests"`
}

type traceJSON struct {
	Tier    string       `json:"tier"`
	Title   string       `json:"title"`
	Status  trace.Status `json:"status"`
	NotRun  bool         `json:"not_run,omitzero"`
	Via     trace.Via    `json:"via"`
	Groups  []string     `json:"groups,omitempty"`
	File    string       `json:"file,omitempty"`
	Failure string       `json:"failure,omitempty"`
}

func statusOf(p *project.Project, chosen []*trace.Requirement) statusJSON {
	status := statusJSON{
		Requirements: make([]requirementJSON, len(chosen)), Totals: trace.Tally(p.Requirements),
		Tests: len(p.Tests), Results: p.ResultsFrom(), Diagnostics: p.Diagnostics,
	}
	for i, r := range chosen {
		tests := make([]traceJSON, len(r.Traces))
		for n, tr := range r.Traces {
			t := tr.Test
			tests[n] = traceJSON{t.Tier, t.Title, t.Status, t.NotRun, tr.Via, t.Groups, t.File, t.Failure}
		}
		row := requirementJSON{
			ID: r.ID, Module: r.Modules[0], Text: r.FullText(), Verdict: r.Verdict, File: r.File, Line: r.Line,
			Waived: r.Waiver != nil, Remedy: r.Remedy(), Tests: tests,
		}
		if statement := r.Statement(); statement != row.Text {
			row.Statement = statement
		}
		status.Requirements[i] = row
	}
	for _, r := range p.Undeclared {
		status.Undeclared = append(status.Undeclared, r.ID)
	}
	return status
}
