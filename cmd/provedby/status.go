package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

func newStatus(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [ID...]",
		Short: "Print the verdicts per module, or explain those of some requirements",
		Long: `Print how many requirements of each module have each verdict. With IDs, explain
each: its text, where it is declared, its tests, and what would make it verified.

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
				for _, r := range chosen {
					a.explain(r)
				}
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
	var ids []string
	if p, err := a.open(); err == nil {
		for _, r := range p.Requirements {
			if strings.HasPrefix(r.ID, typed) {
				ids = append(ids, r.ID)
			}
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
		if r := p.Requirement(id); r != nil {
			chosen = append(chosen, r)
		} else if _, queued := p.Declared.Index(id); queued {
			faults = append(faults, fmt.Errorf("%s belongs to a planned module, and has no verdict; give the module a test, or make it available", id))
		} else {
			faults = append(faults, fmt.Errorf("no matrix declares %s; %s", id, p.Declared.Suggest(id)))
		}
	}
	return chosen, errors.Join(faults...)
}

func (a *app) printTotals(p *project.Project) {
	totals := trace.Tally(p.Requirements)
	width := len("module")
	for _, m := range p.Modules {
		width = max(width, len(m.Name))
	}
	line := func(name string, cell func(trace.Verdict) string, note string) {
		text := fmt.Sprintf("%-*s", width, name)
		for _, v := range trace.Verdicts {
			if totals[v] > 0 || v == trace.Verified {
				text += "  " + a.paint(string(v), fmt.Sprintf("%*s", max(len(v), 6), cell(v)))
			}
		}
		a.printf("%s%s\n", text, note)
	}
	counts := func(t trace.Totals) func(trace.Verdict) string {
		return func(v trace.Verdict) string { return strconv.Itoa(t[v]) }
	}
	line("module", func(v trace.Verdict) string { return string(v) }, "")
	for _, m := range p.Modules {
		if note := ""; m.Live {
			if m.Matrix == nil {
				note = fmt.Sprintf("  no matrix: %d IDs not counted", len(m.Undeclared))
			}
			line(m.Name, counts(trace.Tally(m.Requirements)), note)
		}
	}
	if len(p.Modules) > 1 {
		line("total", counts(totals), "")
	}
	failed := 0
	for _, t := range p.Tests {
		if t.Status == trace.Fail {
			failed++
		}
	}
	a.printf("\n%d of %d requirements verified; %d tests, %d failing (%s)\n",
		totals[trace.Verified], totals.Counted(), len(p.Tests), failed, p.ResultsFrom())
}
