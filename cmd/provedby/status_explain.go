package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
)

// explain says why a requirement has its verdict.
func (a *app) explain(r *trace.Requirement) {
	field := func(name, value string) {
		if value != "" {
			a.printf("  %-14s %s\n", oneLine(name+":"), oneLine(value))
		}
	}
	a.printf("%s: %s\n", oneLine(r.ID), a.paint(string(r.Verdict), string(r.Verdict)))
	a.printf("%s\n\n", indented("  ", r.FullText()))
	field("Declared", place(r.File, r.Line))
	field("Module", strings.Join(r.Modules, ", "))
	for _, c := range r.Columns {
		if !c.InStatement {
			field(c.Name, c.Value)
		}
	}
	if r.Reworded() {
		field("Changed", trace.MarkedDiff(r.Accepted.Text, r.Accepted.Current(r)))
	}
	if entry := r.Accepted; entry != nil && entry.By != "" {
		field("Accepted by", entry.By)
		if entry.Was != "" {
			field("Accepted", trace.MarkedDiff(entry.Was, entry.Text))
		}
	}
	if w := r.Waiver; w != nil {
		field("Waived", fmt.Sprintf("until %s by %s: %s", w.Expires.Format(time.DateOnly), w.Owner, w.Reason))
	}
	a.printf("\n")
	for _, tr := range r.Traces {
		t, how := tr.Test, "by "+string(tr.Via)
		if tr.Row != nil {
			how = "by the coverage row " + place(tr.Row.File, tr.Row.Line)
		}
		if t.Review != nil && t.Review.By != "" {
			how += strings.TrimSuffix(", reviewed by "+t.Review.By+" on "+t.Review.At, " on ")
		}
		if t.File != "" {
			how += ", in " + t.File
		}
		outcome := a.paint(string(t.Status), fmt.Sprintf("%-5s", t.Outcome()))
		a.printf("  %s %s\n        %s\n", outcome, oneLine(t.FullTitle()), oneLine(t.Tier+", "+how))
		if t.Failure != "" {
			a.printf("%s\n", indented("        | ", t.Failure))
		}
	}
	if remedy := r.Remedy(); remedy != "" {
		a.printf("  %s\n", oneLine(remedy))
	}
	a.printf("\n")
}

func place(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}
