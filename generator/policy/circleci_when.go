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

// runs reports whether a dispatch can start a workflow, and whether that is
// because of the job parameter.
func (c circle) runs(workflow *node) (runs, gated bool) {
	triggers := workflow.get("triggers").list()
	if len(triggers) > 0 && !slices.ContainsFunc(triggers, func(t *node) bool { return !t.has("schedule") }) {
		return false, false
	}
	if c.root.get("version").text() != "2.1" {
		return true, false // conditions came with 2.1
	}
	w := conditions{circle: c}
	runs = truth(w.condition(workflow.get("when"))) != falsy && truth(w.condition(workflow.get("unless"))) != truthy
	return runs, w.readJob
}

// passesFilters is runs for a job. A dispatch may name any branch, and no tag.
func (c circle) passesFilters(filters *node) (runs, gated bool) {
	if !filters.isScalar() {
		branches := filters.get("branches")
		return branches.has("only") || !slices.Contains(branches.get("ignore").texts(), "/.*/"), false
	}
	w := conditions{circle: c}
	runs = truth(w.condition(filters)) != falsy
	return runs, w.readJob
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
	w.readJob = w.readJob || name == w.trigger.JobParameter
	return w.parameter(w.root.get("parameters"), name)
}

// logic gives the truth of a logic statement, in which empty text and 0 are false.
func (w *conditions) logic(n *node) value {
	if !n.isMap() {
		v := w.operand(n)
		if text, isText := v.(string); isText && (strings.ContainsAny(text, " \n") || strings.Contains(text, "pipeline.")) {
			return unknown // it may be read as an expression
		}
		if v == "" || v == 0.0 {
			return false
		}
		return v
	}
	if len(n.keys) != 1 {
		return unknown
	}
	operator, operands := n.keys[0], n.get(n.keys[0])
	var result value = unknown
	switch operator {
	case "not":
		result = not(w.logic(operands))
	case "matches":
		result = matchesWhole(w.operand(operands.get("value")), w.operand(operands.get("pattern")))
	case "and", "or":
		decider := map[string]guess{"and": falsy, "or": truthy}[operator]
		for i, operand := range operands.items {
			if i == 0 {
				result = w.logic(operand)
			} else {
				result = connect(decider, result, w.logic(operand))
			}
		}
	case "equal":
		if len(operands.items) > 1 {
			result = true
			for _, operand := range operands.items[1:] {
				result = connect(falsy, result, equal(w.operand(operands.items[0]), w.operand(operand)))
			}
		}
	}
	return result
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
