package policy

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/internal/textfile"
)

const workflowFolder = ".github/workflows"

// run is one GitHub workflow as it runs: dispatched, called, or set off by another.
type run struct {
	*resolver
	file  string
	root  *node
	scope *scope
	// lookup gives the conditions of its jobs their values.
	lookup func(name string) value
	depth  int
}

func (r *resolver) gitHub() {
	if r.trigger.File = r.findWorkflow(); r.trigger.File == "" {
		return
	}
	root := r.load(r.trigger.File)
	if root == nil {
		return
	}
	if !listensTo(root, "workflow_dispatch") {
		r.diags.Errorf(Code, r.trigger.File, cmp.Or(root.get("on"), root).line, "this workflow cannot be dispatched; add workflow_dispatch under `on:`")
		return
	}
	inputs := dispatchInputs(root)
	r.findParameters(inputs, "options")
	for name, input := range inputs.all {
		if input.get("required").value() == true && !input.has("default") && name != r.trigger.JobParameter && name != r.trigger.RequestParameter {
			r.diags.Warnf(Code, r.trigger.File, input.line, "GitHub refuses a dispatch without the required input %s; give it a default", name)
		}
	}
	s := &scope{names: choices(inputs, "inputs.", "choice", "options", &scope{})}
	maps.Copy(s.names, choices(inputs, "github.event.inputs.", "choice", "options", &scope{}))
	run{r, r.trigger.File, root, s, r.dispatchContext(inputs), 0}.jobs()
	r.requireStarted(root.get("jobs").has(r.trigger.Job))
	r.followers(r.trigger.File, root, map[string]bool{})
}

func listensTo(workflow *node, event string) bool {
	return workflow.get("on").has(event) || slices.Contains(workflow.get("on").texts(), event)
}

func dispatchInputs(workflow *node) *node {
	return workflow.get("on").get("workflow_dispatch").get("inputs")
}

// listeners lists the workflows that an event can start. A file that cannot be
// read is reported if it so much as names the event.
func (r *resolver) listeners(event string) []string {
	entries, _ := fs.ReadDir(r.files.fsys, workflowFolder) // with no folder, there are none
	var names []string
	for _, entry := range entries {
		name := path.Join(workflowFolder, entry.Name())
		if ext := path.Ext(name); ext != ".yml" && ext != ".yaml" {
			continue
		}
		if root, err := r.files.load(name); listensTo(root, event) {
			names = append(names, name)
		} else if err != nil {
			if data, err := textfile.Read(r.files.fsys, name); err != nil || strings.Contains(string(data), event) {
				r.load(name)
			}
		}
	}
	return names
}

// findWorkflow returns the configured workflow, else the one that has the job.
func (r *resolver) findWorkflow() string {
	if r.runner.Workflow != "" {
		return path.Join(workflowFolder, path.Base(r.runner.Workflow))
	}
	job, all := r.trigger.Job, r.listeners("workflow_dispatch")
	found := all
	for _, fits := range []func(*node) bool{
		func(w *node) bool { return w.get("jobs").has(job) },
		func(w *node) bool { return dispatchInputs(w).has(cmp.Or(r.runner.Parameters.Job, "qa_job")) },
	} {
		if fitting := slices.DeleteFunc(slices.Clone(found), func(name string) bool { return !fits(r.load(name)) }); len(fitting) > 0 {
			found = fitting
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	if r.diags.Err() == nil {
		r.diags.Errorf(Code, r.registry.File, r.jobLine(), "%d workflows in %s could be dispatched for job %s; give one a workflow_dispatch trigger, and name its file as runner.workflow", len(found), workflowFolder, job)
	}
	return ""
}

func (r *resolver) dispatchContext(inputs *node) func(string) value {
	return func(name string) value {
		if name == "github.event_name" {
			return "workflow_dispatch"
		}
		short, asText := strings.CutPrefix(name, "github.event.")
		input, ok := strings.CutPrefix(short, "inputs.")
		if !ok {
			return unknown
		}
		v := r.parameter(inputs, input)
		flag, isFlag := v.(bool)
		_, isText := v.(string)
		switch boolean := inputs.get(input).get("type").text() == "boolean"; {
		case boolean && isFlag && asText:
			return strconv.FormatBool(flag)
		case boolean && isFlag, !boolean && isText:
			return v
		default:
			return unknown
		}
	}
}

// followers checks the workflows that `workflow_run` starts after this one.
func (r *resolver) followers(file string, root *node, seen map[string]bool) {
	name := strings.ToLower(cmp.Or(root.get("name").text(), file))
	for _, follower := range r.listeners("workflow_run") {
		next := r.load(follower)
		patterns := next.get("on").get("workflow_run").get("workflows").texts()
		follows := len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
			pattern = strings.ToLower(pattern)
			return pattern == name || pattern == strings.ToLower(file) || strings.ContainsAny(pattern, "?+[!") ||
				doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, "/", " "), strings.ReplaceAll(name, "/", " "))
		})
		if !follows || seen[follower+"\x00"+file] {
			continue
		}
		seen[follower+"\x00"+file] = true
		cause := map[bool]string{true: "workflow_dispatch"}[file == r.trigger.File && !listensTo(root, "workflow_run")] // else it is unknown
		run{r, follower, next, &scope{}, func(name string) value {
			if event := map[string]string{"github.event_name": "workflow_run", "github.event.workflow_run.event": cause}[name]; event != "" {
				return event
			}
			return unknown
		}, 0}.jobs()
		r.followers(follower, next, seen)
	}
}

func (w run) jobs() {
	skipped := map[string]bool{}
	for id, job := range w.root.get("jobs").all {
		if !w.step() || w.isSkipped(id, skipped) {
			continue
		}
		w.named = w.named || job.get("name").text() == w.trigger.Job
		w.gated = w.gated || w.depth == 0 && w.trigger.JobParameter != "" && job.mentions("inputs."+w.trigger.JobParameter)
		for _, c := range w.matrix(job.get("strategy").get("matrix")) {
			s := w.scope.with(c.names(w.scope))
			if job.has("uses") {
				w.call(id, job, s)
			} else {
				labels, err := w.labels(job, s)
				w.start(w.file, path.Base(w.file), id, strings.Join(labels, ", "), err)
			}
		}
	}
}

func (n *node) mentions(text string) bool {
	mentions := func(n *node) bool { return n.mentions(text) }
	return strings.Contains(n.text(), text) || slices.ContainsFunc(n.items, mentions) || slices.ContainsFunc(slices.Collect(maps.Values(n.fields)), mentions)
}

// isSkipped reports whether a job's `if` is false, or a job that it needs is
// skipped and its `if` does not ask how that one ended.
func (w run) isSkipped(id string, known map[string]bool) bool {
	if skipped, ok := known[id]; ok {
		return skipped
	}
	known[id] = false // so that a circle of needs ends
	job := w.root.get("jobs").get(id)
	condition := job.get("if").text()
	asksStatus := slices.ContainsFunc([]string{"always", "cancelled", "failure", "success"}, func(name string) bool {
		return strings.Contains(strings.ToLower(condition), name)
	})
	if !strings.Contains(condition, gitHubDelimiters.open) {
		condition = gitHubDelimiters.open + condition + gitHubDelimiters.close
	}
	known[id] = truth(w.valueOf(textNode(condition, 0))) == falsy ||
		!asksStatus && slices.ContainsFunc(job.get("needs").texts(), func(need string) bool { return w.isSkipped(need, known) })
	return known[id]
}

// valueOf evaluates a scalar. Text around an expression, even a line end, makes
// it text, which is how `if: ${{ a }} && b` comes to be always true.
func (w run) valueOf(n *node) value {
	before, expression, after, found := gitHubDelimiters.cut(n.text())
	switch {
	case !found:
		return n.value()
	case before == "" && after == "":
		return evaluate(expression, true, w.lookup)
	default:
		return unknown
	}
}

// call checks a reusable workflow with the inputs that a job gives it.
func (w run) call(id string, job *node, caller *scope) {
	uses := job.get("uses")
	file, local := strings.CutPrefix(uses.text(), "./")
	if !local || w.depth >= 10 { // GitHub's own limit
		w.start(w.file, path.Base(w.file), id, "", faultf(uses.line, "calls %s, whose runners cannot be read here; call a workflow of this repository, as ./%s/NAME.yml", uses.text(), workflowFolder))
		return
	}
	root := w.load(file)
	if root == nil || !w.step() {
		return
	}
	s, values := &scope{names: map[string][]bound{}}, map[string]value{}
	for name, input := range root.get("on").get("workflow_call").get("inputs").all {
		if given := job.get("with").get(name); given != nil {
			s.names["inputs."+name], values["inputs."+name] = []bound{{given, caller}}, w.valueOf(given)
		} else if given = input.get("default"); given != nil && !job.get("with").hasFolded(name) {
			s.names["inputs."+name], values["inputs."+name] = []bound{{given, &scope{}}}, run{lookup: func(string) value { return unknown }}.valueOf(given)
		}
		if _, isFlag := values["inputs."+name].(bool); isFlag != (input.get("type").text() == "boolean") {
			delete(values, "inputs."+name) // GitHub converts it
		}
	}
	before := len(w.trigger.Starts)
	run{w.resolver, file, root, s, func(name string) value {
		if v, ok := values[name]; ok {
			return v
		} else if strings.HasPrefix(name, "github.") {
			return w.lookup(name)
		}
		return unknown
	}, w.depth + 1}.jobs()
	called := w.trigger.Starts[before:]
	if len(called) > 0 && !slices.ContainsFunc(called, func(s Start) bool { return !s.Approved }) {
		w.start(w.file, path.Base(w.file), id, called[0].Class, nil)
	}
}

// hasFolded is has in any letter case, as GitHub reads the names of inputs.
func (n *node) hasFolded(key string) bool {
	return n != nil && slices.ContainsFunc(n.keys, func(k string) bool { return strings.EqualFold(k, key) })
}
