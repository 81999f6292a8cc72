package main

import (
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// statusJSON is what `status --json` prints.
type statusJSON struct {
	Requirements []view.Status `json:"requirements"`
	// Undeclared are the IDs that tests name and no matrix declares.
	Undeclared  []string          `json:"undeclared"`
	Totals      trace.Totals      `json:"totals"`
	Tests       int               `json:"tests"`
	Results     string            `json:"results"`
	Diagnostics trace.Diagnostics `json:"diagnostics"`
}

func statusOf(p *project.Project, chosen []*trace.Requirement) statusJSON {
	return statusJSON{
		Requirements: view.Map(chosen, view.StatusOf), Undeclared: view.Map(p.Undeclared, view.ID),
		Totals: trace.Tally(p.Requirements), Tests: len(p.Tests), Results: p.ResultsFrom(), Diagnostics: p.Diagnostics,
	}
}
