package policy

import (
	"cmp"
	"strings"
)

// findDefinition finds a job or an executor by its name, through inline orbs and aliases.
func findDefinition(name bound, section string) (bound, error) {
	text := name.text()
	s := name.scope
	for range maxDepth {
		orbName, inOrb, _ := strings.Cut(text, "/")
		found := s.namespace.get(section, text)
		orb := s.namespace.get("orbs", orbName)
		switch {
		case found.isMap():
			return bound{found, s}, nil
		case found.text() != "":
			text = found.text()
		case orb.isMap() && inOrb != "":
			text = inOrb
			s = &scope{namespace: orb} // an orb sees no pipeline parameter
		case orb != nil && inOrb != "":
			return bound{}, faultf(name.line, "uses %s from the orb %s, whose resource class cannot be read here; "+
				"define it in this file", name.text(), orb.text())
		default:
			return bound{}, faultf(name.line, "uses %q, which is not defined under `%s:`; define it",
				name.text(), section)
		}
	}
	return bound{}, faultf(name.line, "uses %q, which is defined as itself; define it", name.text())
}

// withArguments gives a job or an executor a scope that holds its parameters.
// The parameters of its caller do not reach into that scope.
func (c circle) withArguments(definition bound, argument func(name string) bound) bound {
	outer := &scope{namespace: definition.scope.namespace}
	if outer.namespace == c.root {
		outer = c.top
	}
	parameters := bindings{}
	for name, parameter := range definition.get("parameters").all {
		given := argument(name).or(bound{parameter.get("default"), outer})
		if given.node != nil {
			parameters["parameters."+name] = []bound{given}
		}
	}
	return bound{definition.node, outer.with(parameters)}
}

// class returns the job's resource class, or the first that is not the approved one.
func (c circle) class(job bound) (string, error) {
	if !job.has("executor") {
		return c.classOn(job, bound{})
	}
	references, err := c.expand(job.field("executor"))
	if err != nil {
		return "", err
	}
	for _, reference := range references {
		names, err := c.executorNames(job, reference)
		if err != nil {
			return "", err
		}
		for _, name := range names {
			executor, err := findDefinition(name, "executors")
			if err != nil {
				return "", err
			}
			class, err := c.classOn(job, c.withArguments(executor, reference.field))
			if err != nil || !c.step() {
				return class, err
			}
		}
	}
	return c.runner.Class, nil
}

// executorNames lists what a job's `executor:` may name, each with the scope in which to look for it.
// The reference is a name, or a mapping that has the name beside the arguments.
func (c circle) executorNames(job, reference bound) ([]bound, error) {
	names, err := c.expand(bound{cmp.Or(reference.get("name"), reference.node), reference.scope})
	for i, name := range names {
		if !reference.isScalar() {
			names[i].scope = reference.scope // the name is looked up where the mapping stands
		}
		// An orb's job and its caller may each have an executor of that name.
		own := job.scope.namespace
		if names[i].scope.namespace != own && own.get("executors").has(name.text()) {
			names = append(names, bound{name.node, job.scope})
		}
	}
	return names, err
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
	// The class can be set at the top, and under `machine:`. Each of the two must be the approved one.
	top := job.field("resource_class").or(executor.field("resource_class"))
	machine := job.field("machine").or(executor.field("machine"))
	nested := machine.field("resource_class")
	if top.node == nil && nested.node == nil {
		return "", faultf(job.line, "names no resource class, so it runs in CircleCI's cloud; "+
			"set `resource_class: %s`", c.runner.Class)
	}
	if machine.isMap() {
		// Two `machine:` mappings may be merged rather than replaced.
		nested = nested.or(executor.field("machine").field("resource_class"))
	}
	for _, setting := range []bound{top, nested} {
		classes, err := c.expand(setting)
		if err != nil {
			return "", err
		}
		for _, class := range classes {
			if class.node != nil && class.text() != c.runner.Class {
				return class.text(), faultf(class.line, "runs on resource class %q; set `resource_class: %s`",
					class.text(), c.runner.Class)
			}
		}
	}
	return c.runner.Class, nil
}
