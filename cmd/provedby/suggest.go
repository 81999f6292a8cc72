package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/suggest"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/parallel"
)

// suggestion is a requirement with its candidates, as `suggest --json` prints it.
type suggestion struct {
	ID    string              `json:"id"`
	Tests []suggest.Candidate `json:"tests"`

	requirement *trace.Requirement
}

func newSuggest(a *app) *cobra.Command {
	var limit int
	var review bool
	cmd := &cobra.Command{
		Use:   "suggest [ID...]",
		Short: "Rank the tests that may prove a requirement",
		Long: `List the existing tests that are likeliest to prove each requirement, with a score
and the words that matched. With no ID, do so for every untested requirement. It
works offline, and a suggestion changes no verdict until you link it.

With --review, on a terminal, answer yes, no or skip to each. A yes links it.`,
		Example: `  provedby suggest
  provedby suggest REQ-7 --limit 10 --json
  provedby suggest --review`,
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, ids []string) error {
			if limit < 1 || limit > suggest.MaxLimit {
				return fmt.Errorf("--limit is %d; give a number from 1 to %d", limit, suggest.MaxLimit)
			}
			if review && !a.canAsk() {
				return errNoTerminal
			}
			p, err := a.load()
			if err != nil {
				return err
			}
			found, err := suggestionsFor(p, ids, limit)
			switch {
			case err != nil:
				return err
			case review:
				return a.review(cmd.Context(), p.Options, found)
			}
			return a.show(map[string]any{"requirements": found}, func(out printer) { a.printSuggestions(out, p, found) })
		},
	}
	cmd.Flags().IntVar(&limit, "limit", 5, "show at most `N` tests for each requirement")
	cmd.Flags().BoolVar(&review, "review", false, "ask about each suggestion, and link those that you confirm")
	a.addReportFlag(cmd)
	a.addJSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("review", "json")
	return cmd
}

// suggestionsFor ranks the tests for the requirements of the IDs, or for the untested ones.
func suggestionsFor(p *project.Project, ids []string, limit int) ([]suggestion, error) {
	chosen, err := choose(p, ids)
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		chosen = slices.DeleteFunc(slices.Clone(chosen), func(r *trace.Requirement) bool {
			return r.Verdict != trace.Untested
		})
	}
	if len(chosen) == 0 {
		return nil, nil
	}
	index := suggest.New(p)
	found := make([]suggestion, len(chosen))
	parallel.For(len(chosen), func(i int) {
		found[i] = suggestion{chosen[i].ID, index.For(chosen[i], limit), chosen[i]}
	})
	return found, nil
}

func (a *app) printSuggestions(out printer, p *project.Project, found []suggestion) {
	if len(found) == 0 {
		out.write("No requirement is untested. Give an ID to see more tests for it.\n")
		return
	}
	if len(p.Tests) == 0 {
		out.write("There are no tests to suggest. Store a run with `provedby evidence`, or give one with --report FILE.\n")
		return
	}
	example := ""
	matched := 0
	for _, s := range found {
		out.linef("%s: %s", s.ID, opening(s.requirement.Text))
		a.printCandidates(out, s.Tests)
		if len(s.Tests) == 0 {
			out.write("  No test is likely.\n")
		} else if matched++; matched == 1 {
			example = s.Tests[0].LinkCommand(s.ID)
		}
		out.write("\n")
	}
	out.linef("%d of %d requirements have likely tests, all unconfirmed.", matched, len(found))
	if example != "" {
		out.write("Go through them with `provedby suggest --review`, or link one:\n")
		out.linef("  %s", example)
	}
}

// opening returns the start of a text, on one line.
func opening(text string) string {
	const most = 160
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > most {
		return string(letters[:most]) + "…"
	}
	return string(letters)
}

// printCandidates prints each candidate with its score, and under it where it is and why it matched.
func (a *app) printCandidates(out printer, candidates []suggest.Candidate) {
	for _, c := range candidates {
		out.write(fmt.Sprintf("  %.2f  ", c.Score), oneLine(c.String()))
		if c.Status != trace.Pass && len(c.Failing) == 0 {
			out.write("  ", a.paint(string(c.Status), "("+string(c.Status)+")"))
		}
		out.write("\n")
		out.linef("        %s; words: %s", view.Join(", in ", c.Tier, c.File), strings.Join(c.Words, ", "))
		for _, t := range c.Tests {
			if c.Cases > 0 && t.Status.WorseThan(trace.Skip) {
				out.write("        ", a.paint(string(t.Status), string(t.Status)), " ", oneLine(t.Title), "\n")
			}
		}
	}
}
