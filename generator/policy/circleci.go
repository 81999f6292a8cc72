package policy

import (
	"cmp"
	"slices"
)

// circle walks a CircleCI configuration from its workflows to their jobs.
type circle struct {
	*resolver
	root *node
	// top is the scope of the pipeline's parameters.
	top *scope
}

func (r *resolver) circleCI() {
	r.File = cmp.Or(r.runner.Config, ".circleci/config.yml")
	root := r.load(r.File)
	if root == nil {
		return
	}
	if setup := root.get("setup"); setup != nil && setup.value() != false {
		r.errorf(setup.line, "with `setup: true` the real configuration is made at run time, "+
			"so no job is provably on %s; dispatch a pipeline definition with a fixed configuration, "+
			"and name its file as runner.config", r.runner.Class)
		return
	}
	parameters := root.get("parameters")
	r.findParameters(parameters, "enum")
	bare := &scope{namespace: root}
	c := circle{r, root, bare.with(bare.choices(parameters, "pipeline.parameters.", "enum", "enum"))}
	hasWorkflows := false
	for name, workflow := range root.get("workflows").all {
		if name != "version" || workflow.isMap() {
			hasWorkflows = true
			c.workflow(name, workflow)
		}
	}
	if jobs := root.get("jobs"); !hasWorkflows && jobs.has("build") {
		c.entry("workflow", textNode("build", jobs.line), 0) // CircleCI runs this one by default
	}
	r.requireStarted(root)
}

func (c circle) workflow(name string, workflow *node) {
	if !c.runs(workflow) {
		return
	}
	if !workflow.has("jobs") {
		c.errorf(workflow.line, "workflow %s lists no jobs; list them under `jobs:`", name)
	}
	for _, entry := range workflow.get("jobs").list() {
		c.entry(name, entry, 0)
	}
}

// entry checks one item of a workflow's or a job group's list of jobs.
func (c circle) entry(workflow string, entry *node, depth int) {
	if !c.step() {
		return
	}
	if entry.isScalar() {
		c.invocation(workflow, entry.text(), &node{line: entry.line}, depth)
	} else if !entry.isMap() {
		c.errorf(entry.line, "workflow %s has a list where a job belongs; name one job in each item", workflow)
	}
	for job, settings := range entry.all {
		c.invocation(workflow, job, settings, depth)
	}
}

// invocation checks a job or a job group, with the settings that a workflow gives it.
func (c circle) invocation(workflow, job string, settings *node, depth int) {
	if !c.passesFilters(settings.get("filters")) {
		return
	}
	c.noteName(settings.get("name").text())
	if group := c.root.get("job-groups", job); group != nil && depth < maxDepth {
		c.noteName(job)
		for _, entry := range group.get("jobs").list() {
			c.entry(workflow, entry, depth+1)
		}
		if !c.root.get("jobs").has(job) {
			return
		}
	}
	if settings.get("type").text() == "approval" {
		return
	}
	definition, err := findDefinition(bound{textNode(job, settings.line), c.top}, "jobs")
	if override := settings.get("override-with"); override != nil {
		err = faultf(override.line, "is replaced by the orb job %s, whose resource class cannot be read here; "+
			"remove override-with", override.text())
	}
	if err != nil {
		c.start(c.File, workflow, job, "", err)
		return
	}
	kind := definition.get("type").text()
	isLockWithSteps := (kind == "lock" || kind == "unlock") && definition.has("steps")
	if NeedsNoMachine(kind) && !isLockWithSteps {
		return // it has no executor
	}
	for _, values := range c.matrix(settings.get("matrix")) {
		caller := c.top.withMatrix(values)
		argument := func(name string) bound { return bound{cmp.Or(values[name], settings.get(name)), caller} }
		class, err := c.class(c.withArguments(definition, argument))
		c.start(c.File, workflow, job, class, err)
		// A name that cannot be worked out is not the job's.
		names, _ := c.expand(bound{settings.get("name"), caller})
		for _, name := range names {
			c.noteName(name.text())
		}
	}
}

// NeedsNoMachine reports whether CircleCI runs a type of job without an executor.
// A serial-group adds a lock and an unlock.
func NeedsNoMachine(jobType string) bool {
	return slices.Contains([]string{"approval", "no-op", "release", "lock", "unlock"}, jobType)
}

// matrix lists the combinations of an entry. It has one, with no values, where it has no matrix.
func (c circle) matrix(matrix *node) []combination {
	var axes []string
	for name, values := range matrix.get("parameters").all {
		if len(values.list()) > 0 {
			axes = append(axes, name)
		}
	}
	all := c.product(matrix.get("parameters"), axes)
	for _, excluded := range matrix.get("exclude").list() {
		// Only an entry that names every parameter is documented to exclude.
		all = slices.DeleteFunc(all, func(one combination) bool {
			return !c.step() || len(excluded.keys) == len(one) && one.fits(excluded)
		})
	}
	return all
}

func (c circle) expand(b bound) ([]bound, error) { return c.resolver.expand(circleDelimiters, b, 0) }
