package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/plan"
)

// shownOfAList is how much of a list is printed without --verbose.
const shownOfAList = 30

func (a *app) printPlan(out printer, p *plan.Plan) {
	out.linef("%d of %d tests%s", len(p.Tests), p.TotalTests, estimate(", ", p.EstimatedSeconds))
	var behaviours, suites, commands []string
	for _, b := range p.Behaviours {
		behaviours = append(behaviours, oneLine(fmt.Sprintf("%s (%s): %s", b.ID, b.Verdict, b.Reasons[0])))
	}
	for _, s := range p.Suites {
		line := s.ID + ": " + s.Reasons[0] + estimate("; ", s.EstimatedSeconds)
		if s.RunnerRequired && p.RunnerClass != "" {
			line += "; needs the runner " + p.RunnerClass
		}
		suites = append(suites, line)
	}
	for _, c := range p.Commands {
		commands = append(commands, c.Line)
	}
	printSection(out, "Everything is selected", p.Reasons, a.verbose)
	if !p.Everything || a.verbose {
		printTests(out, p.Tests, a.verbose)
		printSection(out, "Behaviours", behaviours, a.verbose)
	} else {
		isFar := func(t plan.Witness) bool { return t.Rank == plan.RankOther }
		closest := slices.DeleteFunc(slices.Clone(p.Tests), isFar)
		printSection(out, "Tests closest to the change", witnessLines(closest, true), false)
	}
	printSection(out, "Suites", suites, a.verbose)
	printSection(out, "Blocked", omissionLines(p.Blocked), a.verbose)
	printSection(out, "Skipped", omissionLines(p.Skipped), a.verbose)
	printSection(out, "Commands", commands, true)
}

// printTests shows the ranks where they differ.
func printTests(out printer, tests []plan.Witness, whole bool) {
	if len(tests) > 0 && tests[0].Rank != tests[len(tests)-1].Rank {
		printSection(out, "Tests, by rank", witnessLines(tests, true), whole)
	} else {
		printSection(out, "Tests", witnessLines(tests, false), whole)
	}
}

// printSection prints a list under its title, whole or only its start.
func printSection(out printer, title string, lines []string, whole bool) {
	if len(lines) > 0 {
		out.write("\n", title, "\n")
	}
	for i, line := range lines {
		if i == shownOfAList && !whole {
			out.linef("  and %d more; --verbose lists them", len(lines)-i)
			return
		}
		out.write(indented("  ", line), "\n")
	}
}

// estimate reads "about 1m30s" after a separator. It is empty for less than a second.
func estimate(separator string, seconds float64) string {
	if seconds < 1 {
		return ""
	}
	return separator + "about " + time.Duration(seconds*float64(time.Second)).Round(time.Second).String()
}

// witnessLines has one entry for the tests of a file that have the same rank and reasons.
func witnessLines(tests []plan.Witness, withRanks bool) (lines []string) {
	type group struct {
		file, tier, reasons string
		rank                plan.Rank
	}
	groupOf := func(t plan.Witness) group { return group{t.Home(), t.Tier, strings.Join(t.Reasons, "; "), t.Rank} }
	sizes := map[group]int{}
	for _, t := range tests {
		sizes[groupOf(t)]++
	}
	for _, t := range tests {
		g := groupOf(t)
		if sizes[g] == 0 {
			continue // an earlier test stood for the group
		}
		what := t.Title
		if sizes[g] > 1 {
			what = fmt.Sprintf("%d tests", sizes[g])
		}
		if !t.WholeFile {
			what = cmp.Or(t.Home(), t.Tier) + ": " + what
		}
		if withRanks {
			what = fmt.Sprintf("[%d] %s", t.Rank, what)
		}
		lines = append(lines, oneLine(what)+"\n    "+oneLine(g.reasons))
		delete(sizes, g)
	}
	return lines
}

func omissionLines(omissions []plan.Omission) (lines []string) {
	for _, o := range omissions {
		lines = append(lines, oneLine(o.ID+": "+o.Reason))
	}
	return lines
}
