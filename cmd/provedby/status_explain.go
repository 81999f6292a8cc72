package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/provedby/provedby/generator/suggest"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// explain says why a requirement has its verdict.
func (a *app) explain(out printer, r *trace.Requirement, hints *suggest.Hints) {
	out.write(oneLine(r.ID), ": ", a.paint(string(r.Verdict), string(r.Verdict)), "\n")
	out.write(indented("  ", r.FullText()), "\n\n")
	printFacts(out, r)
	printLog(out, r.Log)
	a.printParents(out, r)
	for _, line := range view.FoldTraces(r.Traces) {
		a.explainTrace(out, line)
	}
	a.printTree(out, r)
	hint := hints.For(r)
	if hint.Remedy != "" {
		out.linef("  %s", hint.Remedy)
	}
	if len(hint.Candidates) > 0 {
		out.write("\n  Likely tests, unconfirmed:\n")
		a.printCandidates(out, hint.Candidates)
		out.linef("  If one would fail without it, link it: %s", hint.Candidates[0].LinkCommand(r.ID))
	}
	out.write("\n")
}

func printFacts(out printer, r *trace.Requirement) {
	field := func(name, value string) {
		if value != "" {
			out.linef("  %-14s %s", name+":", value)
		}
	}
	v := view.Of(r)
	field("Declared", view.Place(v.File, v.Line))
	field("Module", strings.Join(r.Modules, ", "))
	for _, c := range r.Columns {
		if !c.InStatement {
			field(c.Name, c.Value)
		}
	}
	field("Implemented in", strings.Join(view.Map(v.ImplementedIn, view.CodeLink.String), ", "))
	field("Changed", v.Changed.Marked())
	field("Accepted by", v.Acceptance.By)
	field("Accepted", v.Acceptance.Edit.Marked())
	field("Waived", v.Waiver.Terms())
	out.write("\n")
}

// printLog prints the entries that people signed, oldest first.
func printLog(out printer, log trace.Log) {
	signed := view.Signed(log)
	if len(signed) == 0 {
		return
	}
	out.write("  Acceptances:\n")
	for _, entry := range signed {
		line := cmp.Or(entry.Date, "no date") + " by " + entry.By
		if entry.Gone {
			line += ", to leave the count"
		}
		out.linef("    %s", view.Join(": ", line, entry.Reason))
	}
	out.write("\n")
}

func (a *app) explainTrace(out printer, line view.Line[trace.Trace]) {
	tr := line.Items[0]
	t := tr.Test
	how := "by " + string(tr.Via)
	if tr.Row != nil {
		how = "by the coverage row " + view.Place(tr.Row.File, tr.Row.Line)
	}
	note := t.Tier + ", " + view.Join(", ", how, view.Reviewed(t))
	if t.File != "" {
		note += ", in " + t.File
	}
	outcome := a.paint(string(t.Status), fmt.Sprintf("%-5s", t.Outcome()))
	out.write("  ", outcome, " ", oneLine(line.String()), "\n")
	out.linef("        %s", note)
	if t.Failure() != "" {
		out.write(indented("        | ", t.Failure()), "\n")
	}
}
