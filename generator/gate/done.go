package gate

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/spell"
)

// Checklist is a module's definition of done.
type Checklist struct {
	Module string `json:"module"`
	Steps  []Step `json:"steps"`
}

// Step is one line of a checklist.
type Step struct {
	// Name is "requirements", or one that the registry lists under done.
	Name   string `json:"name"`
	Done   bool   `json:"done"`
	Detail string `json:"detail"`
}

func (c *checker) done() error {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(c.Options.Done))) {
		m := c.p.Module(name)
		if m == nil {
			var names []string
			for _, m := range c.p.Modules {
				names = append(names, m.Name)
			}
			return fmt.Errorf("%s lists no module %q; did you mean %q?", c.p.Registry.File, name, spell.Nearest(name, names))
		}
		list := Checklist{name, []Step{c.requirementsDone(m)}}
		for _, page := range c.p.Registry.Done {
			step := c.pageDone(m, page)
			if list.Steps = append(list.Steps, step); !step.Done {
				c.undone(m, step)
			}
		}
		c.Result.Done = append(c.Result.Done, list)
	}
	return nil
}

func (c *checker) undone(m *project.Module, step Step) {
	c.add(false, Finding{Rule: NotDone, Subject: m.Name, File: c.p.Registry.File, Line: m.Line, Message: step.Detail})
}

func (c *checker) requirementsDone(m *project.Module) Step {
	step, totals := Step{Name: "requirements"}, trace.Tally(m.Requirements)
	switch {
	case m.Matrix == nil:
		step.Detail = "It has no matrix, so nothing is proved. Write one, and name it under `matrix:`."
	case !m.Live:
		step.Detail = "It is planned, and has no tests. Write them, then run `provedby evidence`."
	case totals.Counted() == 0:
		step.Detail = "None of its requirements counts, so nothing is proved. Add one to " + m.Matrix.Name + "."
	}
	if step.Detail != "" {
		c.undone(m, step)
		return step
	}
	waived := 0
	for _, r := range m.Requirements {
		if r.Gap() {
			if c.gap(NotDone, r, m.Name+" needs it, and it is"); c.waived(r) {
				waived++
			}
		}
	}
	step.Done = totals[trace.Verified]+waived == totals.Counted()
	if step.Detail = fmt.Sprintf("%d of %d verified", totals[trace.Verified], totals.Counted()); waived > 0 {
		step.Detail += fmt.Sprintf(", %d waived", waived)
	}
	return step
}

func (c *checker) pageDone(m *project.Module, page string) Step {
	missing := func(format string, args ...any) Step { return Step{page, false, fmt.Sprintf(format, args...)} }
	switch page {
	case "hero":
		file, found := c.p.Hero(m)
		if file == "" {
			return missing("It has no picture for its card. Name a screenshot under `hero:`, or a file under `heroAsset:`.")
		} else if !found {
			return missing("Its picture %s is missing. Add the file, or name another.", file)
		}
		return Step{page, true, file}
	case "demo":
		demo := c.p.Demo(m)
		if demo == nil {
			return missing("It has no demo. Write %s, or list its files under `demo:`.", c.p.Registry.DemoFile(m.Name))
		}
		for _, file := range slices.Concat(demo.Scripts, demo.Styles, demo.Data) {
			if _, err := fs.Stat(c.p.FS, file); err != nil {
				return missing("Its demo needs %s, which is missing. Add the file, or correct its name.", file)
			}
		}
		return Step{page, true, "its files are in place"}
	default:
		api, diags := c.p.API(m)
		if api != nil {
			diags = append(diags, api.Undocumented()...)
		}
		if i := slices.IndexFunc(diags, func(d trace.Diagnostic) bool { return d.Severity == trace.Error }); i >= 0 {
			return missing("Its API page cannot be built: %s", diags[i].Message)
		} else if api == nil {
			return missing("It has no API page. Write %s, or name its source under `api:`.", c.p.Registry.APIFile(m.Module))
		}
		return Step{page, true, "every item is documented"}
	}
}
