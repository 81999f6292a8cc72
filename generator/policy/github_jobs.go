package policy

import (
	"path"
	"slices"
	"strings"
)

// maxCalls is GitHub's own limit on how deep workflows call one another.
const maxCalls = 10

// statusFunctions let a job run although one that it needs was skipped.
var statusFunctions = []string{"always", "cancelled", "failure", "success"}

// run is one GitHub workflow as it runs: dispatched, called, or set off by another.
type run struct {
	*resolver
	file string
	root *node
	// lookup gives the names in its jobs' conditions their values.
	lookup func(name string) value
	// depth counts the calls that led to it.
	depth int
}

// jobs checks each job that may start. s holds the workflow's inputs.
func (w run) jobs(s *scope) {
	skipped := map[string]bool{}
	for id, job := range w.root.get("jobs").all {
		if !w.step() || w.isSkipped(id, skipped) {
			continue
		}
		w.noteName(job.get("name").text())
		if w.depth == 0 && w.JobParameter != "" && job.mentions("inputs."+w.JobParameter) {
			w.intended = true
		}
		for _, values := range w.matrix(job.get("strategy", "matrix")) {
			job := bound{job, s.withMatrix(values)}
			if job.has("uses") {
				w.call(id, job)
			} else {
				labels, err := w.labels(job)
				w.startJob(id, strings.Join(labels, ", "), err)
			}
		}
	}
}

func (w run) startJob(id, labels string, fault error) {
	w.start(w.file, path.Base(w.file), id, labels, fault)
}

// isSkipped reports whether a job's `if` is false, or a job that it needs is
// skipped and its `if` does not ask how that one ended.
func (w run) isSkipped(id string, known map[string]bool) bool {
	if skipped, ok := known[id]; ok {
		return skipped
	}
	known[id] = false // so that a circle of needs ends
	job := w.root.get("jobs", id)
	condition := job.get("if").text()
	if !strings.Contains(condition, gitHubDelimiters.open) {
		condition = gitHubDelimiters.open + condition + gitHubDelimiters.close
	}
	isFalse := truth(valueOf(textNode(condition, 0), w.lookup)) == falsy
	asksStatus := slices.ContainsFunc(statusFunctions, func(name string) bool {
		return strings.Contains(strings.ToLower(condition), name)
	})
	needSkipped := func(need string) bool { return w.isSkipped(need, known) }
	known[id] = isFalse || !asksStatus && slices.ContainsFunc(job.get("needs").texts(), needSkipped)
	return known[id]
}

// valueOf evaluates a scalar. Text around an expression, even a line end, makes
// it text, which is how `if: ${{ a }} && b` comes to be always true.
func valueOf(n *node, lookup func(string) value) value {
	before, expression, after, found := gitHubDelimiters.cut(n.text())
	switch {
	case !found:
		return n.value()
	case before == "" && after == "":
		return evaluate(expression, true, lookup)
	default:
		return unknown
	}
}

// call checks a reusable workflow with the inputs that a job gives it.
func (w run) call(id string, job bound) {
	uses := job.get("uses")
	file, local := strings.CutPrefix(uses.text(), "./")
	if !local || w.depth >= maxCalls {
		w.startJob(id, "", faultf(uses.line, "calls %s, whose runners cannot be read here; "+
			"call a workflow of this repository, as ./%s/NAME.yml", uses.text(), workflowFolder))
		return
	}
	root := w.load(file)
	if root == nil || !w.step() {
		return
	}
	inputs, values := w.callInputs(root.get("on", "workflow_call", "inputs"), job.field("with"))
	lookup := func(name string) value {
		if strings.HasPrefix(name, "github.") {
			return w.lookup(name)
		}
		if v, known := values[name]; known {
			return v
		}
		return unknown
	}
	before := len(w.Starts)
	run{resolver: w.resolver, file: file, root: root, lookup: lookup, depth: w.depth + 1}.jobs(&scope{names: inputs})
	called := w.Starts[before:]
	if len(called) > 0 && !slices.ContainsFunc(called, func(s Start) bool { return !s.Approved }) {
		w.startJob(id, called[0].Class, nil)
	}
}

// callInputs returns a called workflow's inputs as they are written, and the values of those that are known.
func (w run) callInputs(declared *node, given bound) (bindings, map[string]value) {
	inputs := bindings{}
	values := map[string]value{}
	for name, input := range declared.all {
		var v value
		switch {
		case given.has(name):
			inputs["inputs."+name] = []bound{given.field(name)}
			v = valueOf(given.get(name), w.lookup)
		case input.has("default") && !given.hasInAnyCase(name): // GitHub ignores the case of an input's name
			inputs["inputs."+name] = []bound{{input.get("default"), &scope{}}}
			v = valueOf(input.get("default"), func(string) value { return unknown })
		default:
			continue
		}
		// GitHub converts a value that is not of the declared type.
		if _, isFlag := v.(bool); isFlag == (input.get("type").text() == "boolean") {
			values["inputs."+name] = v
		}
	}
	return inputs, values
}
