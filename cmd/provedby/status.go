package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

func newStatus(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [ID...]",
		Short: "Print the verdicts per module, or explain those of some requirements",
		Long: `Print how many requirements of each module have each verdict. With IDs, explain
each: its text, where it is declared, its acceptances, its parents, its tests,
the tree below it, and what would make it verified.

The exit code is 0 whatever the verdicts are; use check to fail on them.`,
		Example: `  provedby status
  provedby status REQ-7
  provedby status --report junit.xml --json`,
		ValidArgsFunction: a.completeIDs,
		RunE: func(_ *cobra.Command, ids []string) error {
			p, err := a.load()
			if err != nil {
				return err
			}
			chosen, err := choose(p, ids)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(statusOf(p, chosen))
			case len(ids) == 0:
				a.printTotals(p)
			default:
				out := a.newPrinter()
				for _, r := range chosen {
					a.explain(out, r)
				}
				return out.Flush()
			}
			return nil
		},
	}
	a.addReportFlag(cmd)
	a.addJSONFlag(cmd)
	return cmd
}

// completeIDs offers the project's IDs to a shell.
func (a *app) completeIDs(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	p, err := a.open()
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var ids []string
	for _, r := range p.Requirements {
		if strings.HasPrefix(r.ID, typed) {
			ids = append(ids, r.ID)
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

// choose returns the requirements of the IDs, or all of them for no IDs.
func choose(p *project.Project, ids []string) ([]*trace.Requirement, error) {
	if len(ids) == 0 {
		return p.Requirements, nil
	}
	var chosen []*trace.Requirement
	var faults []error
	for _, id := range ids {
		isClear := true
		if p.Requirement(id) == nil {
			id, isClear = p.Declared.Resolve(id, nil, "")
		}
		r := p.Requirement(id)
		_, declared := p.Declared.Index(id)
		switch {
		case r != nil:
			chosen = append(chosen, r)
		case !isClear:
			faults = append(faults, fmt.Errorf("several modules declare %s; %s", id, p.Declared.Suggest(id)))
		case declared:
			faults = append(faults, fmt.Errorf("%s belongs to a planned module, and has no verdict; "+
				"give the module a test, or make it available", id))
		case p.Accepted.Requirements[id].Gone:
			removal := p.Accepted.Requirements[id]
			faults = append(faults, fmt.Errorf("no matrix declares %s; its removal was accepted by %s", id,
				view.Join(": ", view.Join(" on ", removal.By, removal.Date), removal.Reason)))
		default:
			faults = append(faults, fmt.Errorf("no matrix declares %s; %s", id, p.Declared.Suggest(id)))
		}
	}
	return chosen, errors.Join(faults...)
}

// printTotals prints a table with a row for each module, and a column for each verdict that occurs.
func (a *app) printTotals(p *project.Project) {
	totals := trace.Tally(p.Requirements)
	width := len("module")
	for _, m := range p.Modules {
		width = max(width, len(m.Name))
	}
	// With no counts, it prints the header.
	printRow := func(name string, counts trace.Totals, note string) {
		row := fmt.Sprintf("%-*s", width, name)
		for _, v := range trace.Verdicts {
			if totals[v] == 0 && v != trace.Verified {
				continue
			}
			cell := string(v)
			if counts != nil {
				cell = strconv.Itoa(counts[v])
			}
			row += "  " + a.paint(string(v), fmt.Sprintf("%*s", max(len(v), 6), cell))
		}
		a.printf("%s%s\n", row, note)
	}
	printRow("module", nil, "")
	for _, m := range p.Modules {
		if !m.Live {
			continue
		}
		note := ""
		if m.Matrix == nil {
			note = fmt.Sprintf("  no matrix: %d IDs not counted", len(m.Undeclared))
		}
		printRow(m.Name, trace.Tally(m.Requirements), note)
	}
	if len(p.Modules) > 1 {
		printRow("total", totals, "")
	}
	a.printf("\n%d of %d requirements verified; %d tests, %d failing (%s)\n",
		totals[trace.Verified], totals.Counted(), len(p.Tests), len(view.Failing(p.Tests)), p.ResultsFrom())
}
