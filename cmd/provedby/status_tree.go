package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

const (
	// maxWholeTree is the most requirements of a tree that is printed with all that is verified.
	maxWholeTree = 100
	// maxIndent is the depth past which a line gives its depth as a number, and moves no further right.
	maxIndent = 12
	// decidingTests is how many tests of each requirement a tree shows.
	decidingTests = 3
)

// printParents lists the requirements that one helps to prove.
func (a *app) printParents(out printer, r *trace.Requirement) {
	if len(r.Parents) == 0 {
		return
	}
	out.write("  Parents:\n")
	for _, parent := range r.Parents {
		out.write("    ", a.headline(view.Node{Requirement: parent}), "\n")
	}
	out.write("\n")
}

// printTree prints the requirements below one, each with the tests that decide it.
func (a *app) printTree(out printer, r *trace.Requirement) {
	if len(r.Children) == 0 {
		return
	}
	whole := a.verbose || len(view.Reach(r.Children, view.Below)) <= maxWholeTree
	isOpen := func(r *trace.Requirement) bool { return whole || r.Gap() }
	branches := func(r *trace.Requirement) []*trace.Requirement {
		if !isOpen(r) {
			return nil
		}
		return view.Below(r)
	}
	if len(r.Traces) > 0 {
		out.write("\n")
	}
	out.write("  Children:\n")
	folded := false
	for node := range view.Walk(r.Children, branches, view.AnyDepth) {
		margin := strings.Repeat("  ", 2+min(node.Depth, maxIndent))
		out.write(margin, a.headline(node), "\n")
		if !isOpen(node.Requirement) {
			folded = true
		} else if !node.Repeated && view.Counts(node.Requirement) {
			a.printDeciding(out, margin+"  ", node.Requirement)
		}
	}
	if folded {
		out.write("  The tree is large, so only its gaps are opened; --verbose opens all.\n")
	}
	out.write("\n")
}

// headline is a requirement in one line.
func (a *app) headline(node view.Node) string {
	line := oneLine(node.ID) + ": " + a.paint(string(node.Verdict), string(node.Verdict))
	if node.Depth > maxIndent {
		line = fmt.Sprintf("[%d] %s", node.Depth+1, line)
	}
	if node.Waiver != nil {
		line += ", waived until " + view.WaiverOf(node.Waiver).Expires
	}
	if node.Repeated {
		return line + " (see above)"
	}
	text := oneLine(node.Text)
	short := fmt.Sprintf("%.80s", text)
	if short != text {
		short += "..."
	}
	return view.Join("  ", line, short)
}

// printDeciding prints a requirement's tests of the worst status, and why it is a gap if they do not say.
func (a *app) printDeciding(out printer, margin string, r *trace.Requirement) {
	worst := trace.Pass
	for _, tr := range r.Traces {
		if tr.Test.Status.WorseThan(worst) {
			worst = tr.Test.Status
		}
	}
	deciding := slices.DeleteFunc(slices.Clone(r.Traces), func(tr trace.Trace) bool { return tr.Test.Status != worst })
	deciding = deciding[:min(len(deciding), decidingTests)]
	for _, tr := range deciding {
		t := tr.Test
		note := "(" + view.Join(", in ", t.Tier, t.File) + ")"
		out.write(margin, a.paint(string(t.Status), t.Outcome()), " ", oneLine(t.FullTitle()+" "+note), "\n")
	}
	if len(r.Traces) > len(deciding) {
		out.linef("%sand %d more of its %d tests", margin, len(r.Traces)-len(deciding), len(r.Traces))
	}
	if r.OwnGap && (worst == trace.Pass || r.OwnVerdict() == trace.Suspect) {
		out.linef("%s%s", margin, r.Remedy())
	}
}
