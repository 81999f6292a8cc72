package policy

import (
	"cmp"
	"slices"
	"strings"
)

// circle walks a CircleCI configuration from its workflows to their jobs.
type circle struct {
	*resolver
	root *node
	top  *scope
}

func (r *resolver) circleCI() {
	r.trigger.File = cmp.Or(r.runner.Config, ".circleci/config.yml")
	root := r.load(r.trigger.File)
	if root == nil {
		return
	}
	if setup := root.get("setup"); setup != nil && setup.value() != false {
		r.diags.Errorf(Code, r.trigger.File, setup.line, "with `setup: true` the real configuration is made at run time, so no job is provably on %s; dispatch a pipeline definition with a fixed configuration, and name its file as runner.config", r.runner.Class)
		return
	}
	r.findParameters(root.get("parameters"), "enum")
	c := circle{r, root, &scope{namespace: root}}
	c.top.names = choices(root.get("parameters"), "pipeline.parameters.", "enum", "enum", &scope{namespace: root})
	workflows := 0
	for name, workflow := range root.get("workflows").all {
		if name != "version" || workflow.isMap() {
			workflows++
			c.workflow(name, workflow)
		}
	}
	if workflows == 0 && root.get("jobs").has("build") {
		c.entry("workflow", textNode("build", root.get("jobs").line), 0)
	}
	r.requireStarted(root.get("jobs").has(r.trigger.Job))
}

func (c circle) workflow(name string, workflow *node) {
	runs, gated := c.runs(workflow)
	if !runs {
		return
	}
	if !workflow.has("jobs") {
		c.diags.Errorf(Code, c.trigger.File, workflow.line, "workflow %s lists no jobs; list them under `jobs:`", name)
	}
	c.gated = c.gated || gated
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
		c.diags.Errorf(Code, c.trigger.File, entry.line, "workflow %s has a list where a job belongs; name one job in each item", workflow)
	}
	for job, settings := range entry.all {
		c.invocation(workflow, job, settings, depth)
	}
}

func (c circle) invocation(workflow, job string, settings *node, depth int) {
	runs, gated := c.passesFilters(settings.get("filters"))
	if !runs {
		return
	}
	c.gated = c.gated || gated
	c.named = c.named || settings.get("name").text() == c.trigger.Job
	group := c.root.get("job-groups").get(job)
	if group != nil && depth < maxDepth {
		c.named = c.named || job == c.trigger.Job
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
	if override := settings.get("override-with"); override != nil {
		c.start(c.trigger.File, workflow, job, "", faultf(override.line, "is replaced by the orb job %s, whose resource class cannot be read here; remove override-with", override.text()))
		return
	}
	definition, err := lookup(bound{textNode(job, settings.line), c.top}, "jobs")
	if err != nil {
		c.start(c.trigger.File, workflow, job, "", err)
		return
	}
	if slices.Contains([]string{"approval", "no-op", "release"}, definition.get("type").text()) {
		return // it has no executor
	}
	for _, combination := range c.matrix(settings.get("matrix")) {
		caller := c.top.with(combination.names(c.top))
		class, err := c.class(bound{definition.node, c.bind(definition, func(name string) bound {
			return bound{cmp.Or(combination[name], settings.get(name)), caller}
		})})
		c.named = c.named || c.isNamed(bound{settings.get("name"), caller})
		c.start(c.trigger.File, workflow, job, class, err)
	}
}

func (c circle) isNamed(name bound) bool {
	names, _ := c.expand(circleDelimiters, name, 0) // a name that cannot be told is not the job's
	return slices.ContainsFunc(names, func(b bound) bool { return b.text() == c.trigger.Job })
}

// matrix lists the invocations of an entry: one, where it has no matrix.
func (c circle) matrix(matrix *node) []combination {
	var names []string
	for name, values := range matrix.get("parameters").all {
		if len(values.list()) > 0 {
			names = append(names, name)
		}
	}
	all := c.product(matrix.get("parameters"), names)
	for _, excluded := range matrix.get("exclude").list() {
		// Only an entry that names every parameter is documented to exclude.
		all = slices.DeleteFunc(all, func(one combination) bool {
			return !c.step() || len(excluded.keys) == len(one) && one.fits(excluded)
		})
	}
	return all
}

// lookup finds a job or an executor by its name, through inline orbs and aliases.
func lookup(name bound, section string) (bound, error) {
	text, s := name.text(), name.scope
	for range maxDepth {
		orbName, rest, _ := strings.Cut(text, "/")
		found, orb := s.namespace.get(section).get(text), s.namespace.get("orbs").get(orbName)
		switch {
		case found.isMap():
			return bound{found, s}, nil
		case found.text() != "":
			text = found.text()
		case orb.isMap() && rest != "":
			text, s = rest, &scope{namespace: orb} // an orb sees no pipeline parameter
		case orb != nil && rest != "":
			return bound{}, faultf(name.line, "uses %s from the orb %s, whose resource class cannot be read here; define it in this file", name.text(), orb.text())
		default:
			return bound{}, faultf(name.line, "uses %q, which is not defined under `%s:`; define it", name.text(), section)
		}
	}
	return bound{}, faultf(name.line, "uses %q, which is defined as itself; define it", name.text())
}

// bind makes the scope of a job or an executor from its caller's arguments.
func (c circle) bind(definition bound, argument func(name string) bound) *scope {
	outer := definition.scope
	if outer.namespace == c.root {
		outer = c.top // the caller's own parameters do not reach in
	} else {
		outer = &scope{namespace: outer.namespace}
	}
	names := map[string][]bound{}
	for name, parameter := range definition.get("parameters").all {
		if given := argument(name); given.node != nil {
			names["parameters."+name] = []bound{given}
		} else if parameter.has("default") {
			names["parameters."+name] = []bound{{parameter.get("default"), outer}}
		}
	}
	return outer.with(names)
}

// class returns the job's resource class, or the first that is not the approved one.
func (c circle) class(job bound) (string, error) {
	if !job.has("executor") {
		return c.classOn(job, bound{})
	}
	references, err := c.expand(circleDelimiters, bound{job.get("executor"), job.scope}, 0)
	if err != nil {
		return "", err
	}
	for _, reference := range references {
		names, err := c.expand(circleDelimiters, bound{cmp.Or(reference.get("name"), reference.node), reference.scope}, 0)
		if err != nil {
			return "", err
		}
		for i, name := range names {
			if !reference.isScalar() {
				names[i].scope = reference.scope // text is looked up where it is used as a name
			}
			// An orb's job and its caller may each have an executor of that name.
			if names[i].scope.namespace != job.scope.namespace && job.scope.namespace.get("executors").has(name.text()) {
				names = append(names, bound{name.node, job.scope})
			}
		}
		for _, name := range names {
			executor, err := lookup(name, "executors")
			if err != nil {
				return "", err
			}
			executor.scope = c.bind(executor, func(name string) bound { return bound{reference.get(name), reference.scope} })
			if class, err := c.classOn(job, executor); err != nil || !c.step() {
				return class, err
			}
		}
	}
	return c.runner.Class, nil
}

// classOn combines a job's keys with those of one executor, which may be absent.
func (c circle) classOn(job, executor bound) (string, error) {
	for _, holder := range []*node{job.node, executor.node, job.get("machine"), executor.get("machine")} {
		for key, v := range holder.all {
			if strings.Contains(key, circleDelimiters.open) {
				return "", faultf(v.line, "has the key %q, which could set its resource class; write the key out", key)
			}
		}
	}
	own := func(key string) bound {
		if job.has(key) {
			return bound{job.get(key), job.scope}
		}
		return bound{executor.get(key), executor.scope}
	}
	machine := own("machine")
	settings := []bound{own("resource_class"), {machine.get("resource_class"), machine.scope}}
	if settings[0].node == nil && settings[1].node == nil {
		return "", faultf(job.line, "names no resource class, so it runs in CircleCI's cloud; set `resource_class: %s`", c.runner.Class)
	}
	if machine.isMap() && settings[1].node == nil {
		// Two `machine:` mappings may be merged rather than replaced.
		settings[1] = bound{executor.get("machine").get("resource_class"), executor.scope}
	}
	for _, setting := range settings {
		if setting.node == nil {
			continue
		}
		classes, err := c.expand(circleDelimiters, setting, 0)
		if err != nil {
			return "", err
		}
		for _, class := range classes {
			if class.text() != c.runner.Class {
				return class.text(), faultf(class.line, "runs on resource class %q; set `resource_class: %s`", class.text(), c.runner.Class)
			}
		}
	}
	return c.runner.Class, nil
}
