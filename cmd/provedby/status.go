package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/suggest"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

func newStatus(a *app) *cobra.Command {
	var untraced bool
	cmd := &cobra.Command{
		Use:   "status [ID...]",
		Short: "Print the verdicts per module, or explain those of some requirements",
		Long: `Print how many requirements of each module have each verdict. With IDs, explain
each: its text, where it is declared, its acceptances, its parents, its tests,
the tree below it, and what would make it verified. One that lacks a test shows
the likeliest ones. With --untraced, list the tests that prove nothing, by file.

The exit code is 0 whatever the verdicts are; use check to fail on them.`,
		Example: `  provedby status
  provedby status REQ-7
  provedby status --untraced
  provedby status --report junit.xml --json`,
		ValidArgsFunction: a.completeIDs,
		RunE: func(_ *cobra.Command, ids []string) error {
			if untraced && len(ids) > 0 {
				return errors.New("--untraced lists the tests of no requirement; give it no ID")
			}
			p, err := a.load()
			if err != nil {
				return err
			}
			chosen, err := choose(p, ids)
			switch {
			case err != nil:
				return err
			case untraced:
				return a.showUntraced(p)
			case a.json:
				return a.printJSON(statusOf(p, chosen))
			case len(ids) == 0:
				a.printTotals(p)
			default:
				out := a.newPrinter()
				hints := suggest.NewHints(p)
				for _, r := range chosen {
					a.explain(out, r, hints)
				}
				return out.Flush()
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&untraced, "untraced", false, "list the tests that prove no requirement, by file")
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
		r, err := view.Find(p.Model, p.Accepted, id)
		if err != nil {
			faults = append(faults, err)
			continue
		}
		chosen = append(chosen, r)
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
