package policy

import (
	"slices"
	"strings"
)

// conditions evaluates the `when`, `unless` and `filters` of one place.
type conditions struct {
	circle
	// readJob records that the job parameter had a say.
	readJob bool
}

// runs reports whether a dispatch can start a workflow.
func (c circle) runs(workflow *node) bool {
	triggers := workflow.get("triggers").list()
	if len(triggers) > 0 && !slices.ContainsFunc(triggers, func(t *node) bool { return !t.has("schedule") }) {
		return false
	}
	if c.root.get("version").text() != "2.1" {
		return true // conditions came with 2.1
	}
	return c.mayHold(workflow.get("when"), workflow.get("unless"))
}

// passesFilters reports whether a dispatch can start a job. It may name any branch, and no tag.
func (c circle) passesFilters(filters *node) bool {
	if filters.isScalar() {
		return c.mayHold(filters, nil)
	}
	branches := filters.get("branches")
	return branches.has("only") || !slices.Contains(branches.get("ignore").texts(), "/.*/")
}

// mayHold reports whether when may be true while unless is false. Either may be absent.
func (c circle) mayHold(when, unless *node) bool {
	w := conditions{circle: c}
	if truth(w.condition(when)) == falsy || truth(w.condition(unless)) == truthy {
		return false
	}
	c.intended = c.intended || w.readJob
	return true
}

// condition reads a logic statement, or the expression that may stand in for one.
func (w *conditions) condition(n *node) value {
	if text := n.text(); strings.Contains(text, "pipeline.") && !strings.Contains(text, circleDelimiters.open) {
		return evaluate(text, false, w.lookup)
	}
	return w.logic(n)
}

func (w *conditions) lookup(name string) value {
	name, ok := strings.CutPrefix(name, "pipeline.parameters.")
	if !ok {
		return unknown
	}
	w.readJob = w.readJob || name == w.JobParameter
	return w.parameter(w.root.get("parameters"), name)
}

// logic gives the truth of a logic statement.
func (w *conditions) logic(n *node) value {
	if !n.isMap() {
		return scalarTruth(w.operand(n))
	}
	if len(n.keys) != 1 {
		return unknown
	}
	operator := n.keys[0]
	operands := n.get(operator)
	items := operands.items
	switch {
	case operator == "not":
		return not(w.logic(operands))
	case operator == "matches":
		return matchesWhole(w.operand(operands.get("value")), w.operand(operands.get("pattern")))
	case operator == "and" && len(items) > 0:
		return w.combine(and, items)
	case operator == "or" && len(items) > 0:
		return w.combine(or, items)
	case operator == "equal" && len(items) > 1:
		var all value = true
		for _, item := range items[1:] {
			all = and(all, equal(w.operand(items[0]), w.operand(item)))
		}
		return all
	default:
		return unknown
	}
}

func (w *conditions) combine(operator func(a, b value) value, statements []*node) value {
	result := w.logic(statements[0])
	for _, statement := range statements[1:] {
		result = operator(result, w.logic(statement))
	}
	return result
}

// scalarTruth reads a scalar as a logic statement does, in which empty text and 0 are false.
func scalarTruth(v value) value {
	text, _ := v.(string)
	switch {
	case strings.ContainsAny(text, " \n") || strings.Contains(text, "pipeline."):
		return unknown // it may be read as an expression
	case v == "" || v == 0.0:
		return false
	default:
		return v
	}
}

// operand fills in a scalar. A lone reference keeps its parameter's type.
func (w *conditions) operand(n *node) value {
	before, reference, after, found := circleDelimiters.cut(n.text())
	if !found {
		return n.value()
	}
	v := evaluate(reference, false, w.lookup)
	text, isText := v.(string)
	switch {
	case strings.Contains(text+after, circleDelimiters.open) || strings.HasSuffix(before, `\`):
		return unknown
	case before == "" && after == "":
		return v
	case isText:
		return before + text + after
	default:
		return unknown
	}
}
