package main

import (
	"fmt"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// explain says why a requirement has its verdict.
func (a *app) explain(r *trace.Requirement) {
	field := func(name, value string) {
		if value != "" {
			a.printf("  %-14s %s\n", oneLine(name+":"), oneLine(value))
		}
	}
	v := view.Of(r)
	a.printf("%s: %s\n", oneLine(v.ID), a.paint(string(v.Verdict), string(v.Verdict)))
	a.printf("%s\n\n", indented("  ", v.Text))
	field("Declared", view.Place(v.File, v.Line))
	field("Module", strings.Join(r.Modules, ", "))
	for _, c := range r.Columns {
		if !c.InStatement {
			field(c.Name, c.Value)
		}
	}
	field("Changed", v.Changed.Marked())
	field("Accepted by", v.Acceptance.By)
	field("Accepted", v.Acceptance.Edit.Marked())
	field("Waived", v.Waiver.Terms())
	a.printf("\n")
	for _, tr := range r.Traces {
		a.explainTrace(tr)
	}
	if remedy := r.Remedy(); remedy != "" {
		a.printf("  %s\n", oneLine(remedy))
	}
	a.printf("\n")
}

func (a *app) explainTrace(tr trace.Trace) {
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
	a.printf("  %s %s\n        %s\n", outcome, oneLine(t.FullTitle()), oneLine(note))
	if t.Failure != "" {
		a.printf("%s\n", indented("        | ", t.Failure))
	}
}
