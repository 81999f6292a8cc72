package policy

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/internal/textfile"
)

const (
	workflowFolder = ".github/workflows"
	// The events of a dispatch, and of another workflow's run.
	dispatchEvent = "workflow_dispatch"
	runEvent      = "workflow_run"
)

// gitHub checks the workflow that is dispatched, and those that follow it.
func (r *resolver) gitHub() {
	r.File = r.findWorkflow()
	if r.File == "" {
		return
	}
	root := r.load(r.File)
	if root == nil {
		return
	}
	if !listensTo(root, dispatchEvent) {
		r.errorf(cmp.Or(root.get("on"), root).line,
			"this workflow cannot be dispatched; add workflow_dispatch under `on:`")
		return
	}
	inputs := dispatchInputs(root)
	r.findParameters(inputs, "options")
	for name, input := range inputs.all {
		isSent := name == r.JobParameter || name == r.RequestParameter
		if input.get("required").value() == true && !input.has("default") && !isSent {
			r.diags.Warnf(Code, r.File, input.line,
				"GitHub refuses a dispatch without the required input %s; give it a default", name)
		}
	}
	bare := &scope{}
	s := bare.with(bare.choices(inputs, "inputs.", "choice", "options"))
	s = s.with(bare.choices(inputs, "github.event.inputs.", "choice", "options"))
	lookup := func(name string) value { return r.dispatchValue(inputs, name) }
	run{resolver: r, file: r.File, root: root, lookup: lookup}.jobs(s)
	r.requireStarted(root)
	r.followers(r.File, root, map[succession]bool{})
}

func listensTo(workflow *node, event string) bool {
	return workflow.get("on").has(event) || slices.Contains(workflow.get("on").texts(), event)
}

func dispatchInputs(workflow *node) *node { return workflow.get("on", dispatchEvent, "inputs") }

// listeners lists the workflows that an event can start. A file that cannot be
// parsed is reported if it so much as names the event.
func (r *resolver) listeners(event string) (names []string) {
	entries, _ := fs.ReadDir(r.files.fsys, workflowFolder) // with no folder, there are none
	for _, entry := range entries {
		name := path.Join(workflowFolder, entry.Name())
		if ext := path.Ext(name); ext != ".yml" && ext != ".yaml" {
			continue
		}
		root, err := r.files.load(name)
		if listensTo(root, event) {
			names = append(names, name)
		} else if err != nil {
			data, err := textfile.Read(r.files.fsys, name)
			if err != nil || strings.Contains(string(data), event) {
				r.load(name)
			}
		}
	}
	return names
}

// findWorkflow returns the configured workflow. Else it looks among those that can be
// dispatched, and prefers one that has the job, and then one that has the job parameter.
func (r *resolver) findWorkflow() string {
	if r.runner.Workflow != "" {
		return path.Join(workflowFolder, path.Base(r.runner.Workflow))
	}
	found := r.listeners(dispatchEvent)
	prefer := func(keys ...string) {
		fitting := slices.DeleteFunc(slices.Clone(found), func(name string) bool { return r.load(name).get(keys...) == nil })
		if len(fitting) > 0 {
			found = fitting
		}
	}
	prefer("jobs", r.Job)
	prefer("on", dispatchEvent, "inputs", cmp.Or(r.runner.Parameters.Job, "qa_job"))
	if len(found) == 1 {
		return found[0]
	}
	if r.diags.Err() == nil {
		r.registryErrorf(r.jobKey(), "%d workflows in %s could be dispatched for job %s; give one a "+
			"workflow_dispatch trigger, and name its file as runner.workflow", len(found), workflowFolder, r.Job)
	}
	return ""
}

// dispatchValue is the value of a name in the conditions of the dispatched workflow.
func (r *resolver) dispatchValue(inputs *node, name string) value {
	if name == "github.event_name" {
		return dispatchEvent
	}
	name, asText := strings.CutPrefix(name, "github.event.") // there a boolean is text
	name, isInput := strings.CutPrefix(name, "inputs.")
	if !isInput {
		return unknown
	}
	v := r.parameter(inputs, name)
	flag, isFlag := v.(bool)
	_, isText := v.(string)
	switch boolean := inputs.get(name, "type").text() == "boolean"; {
	case boolean && isFlag && asText:
		return strconv.FormatBool(flag)
	case boolean && isFlag, !boolean && isText:
		return v
	default:
		return unknown
	}
}

// succession is a workflow's file with that of one which it sets off.
type succession struct{ first, follower string }

// followers checks the workflows that `workflow_run` starts after this one.
func (r *resolver) followers(file string, root *node, seen map[succession]bool) {
	// What started this workflow is known only if nothing but the dispatch can have.
	onlyDispatched := file == r.File && !listensTo(root, runEvent)
	lookup := func(name string) value {
		switch {
		case name == "github.event_name":
			return runEvent
		case name == "github.event.workflow_run.event" && onlyDispatched:
			return dispatchEvent
		default:
			return unknown
		}
	}
	for _, follower := range r.listeners(runEvent) {
		next := r.load(follower)
		pair := succession{file, follower}
		if !seen[pair] && follows(next, file, cmp.Or(root.get("name").text(), file)) {
			seen[pair] = true
			run{resolver: r, file: follower, root: next, lookup: lookup}.jobs(&scope{})
			r.followers(follower, next, seen)
		}
	}
}

// follows reports whether a workflow may start after the one of that file and name.
func follows(workflow *node, file, name string) bool {
	// A slash means nothing special in a workflow's name.
	plain := func(text string) string { return strings.ReplaceAll(strings.ToLower(text), "/", " ") }
	patterns := workflow.get("on", runEvent, "workflows").texts()
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		unreadable := strings.ContainsAny(pattern, "?+[!")
		return unreadable || plain(pattern) == plain(name) || strings.EqualFold(pattern, file) ||
			doublestar.MatchUnvalidated(plain(pattern), plain(name))
	})
}
