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
			return fmt.Errorf("%s lists no module %q; did you mean %q?",
				c.p.Registry.File, name, spell.Nearest(name, names))
		}
		steps := []Step{c.requirementsDone(m)}
		for _, page := range c.p.Registry.Done {
			step := Step{Name: page}
			step.Detail, step.Done = c.pageDone(m, page)
			if !step.Done {
				c.undone(m, step)
			}
			steps = append(steps, step)
		}
		c.Result.Done = append(c.Result.Done, Checklist{name, steps})
	}
	return nil
}

func (c *checker) undone(m *project.Module, step Step) {
	c.fail(Finding{Rule: NotDone, Subject: m.Name, File: c.p.Registry.File, Line: m.Line, Message: step.Detail})
}

func (c *checker) requirementsDone(m *project.Module) Step {
	step := Step{Name: "requirements"}
	totals := trace.Tally(m.Requirements)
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
	for _, r := range c.p.BottomUp() {
		if !r.Gap() || !slices.Contains(r.Modules, m.Name) {
			continue
		}
		c.causesOf(NotDone, r, m.Name+" needs it, and it is", m.Name+" needs it for "+r.ID+", and it is")
		if c.excused(r) {
			waived++
		}
	}
	step.Done = totals[trace.Verified]+waived == totals.Counted()
	step.Detail = fmt.Sprintf("%d of %d verified", totals[trace.Verified], totals.Counted())
	if waived > 0 {
		step.Detail += fmt.Sprintf(", %d waived", waived)
	}
	return step
}

// pageDone checks one of the pages that the registry lists under done.
func (c *checker) pageDone(m *project.Module, page string) (detail string, done bool) {
	switch page {
	case "hero":
		return c.heroDone(m)
	case "demo":
		return c.demoDone(m)
	default:
		return c.apiDone(m)
	}
}

func (c *checker) heroDone(m *project.Module) (detail string, done bool) {
	file, found := c.p.Hero(m)
	if file == "" {
		return "It has no picture for its card. Name a screenshot under `hero:`, or a file under `heroAsset:`.", false
	}
	if !found {
		return "Its picture " + file + " is missing. Add the file, or name another.", false
	}
	return file, true
}

func (c *checker) demoDone(m *project.Module) (detail string, done bool) {
	demo := c.p.Demo(m)
	if demo == nil {
		return "It has no demo. Write " + c.p.Registry.DemoFile(m.Name) + ", or list its files under `demo:`.", false
	}
	for _, file := range slices.Concat(demo.Scripts, demo.Styles, demo.Data) {
		if _, err := fs.Stat(c.p.FS, file); err != nil {
			return "Its demo needs " + file + ", which is missing. Add the file, or correct its name.", false
		}
	}
	return "its files are in place", true
}

func (c *checker) apiDone(m *project.Module) (detail string, done bool) {
	api, diags := c.p.API(m)
	if api != nil {
		diags = append(diags, api.Undocumented()...)
	}
	for _, d := range diags {
		if d.Severity == trace.Error {
			return "Its API page cannot be built: " + d.Message, false
		}
	}
	if api == nil {
		file := c.p.Registry.APIFile(m.Module)
		return "It has no API page. Write " + file + ", or name its source under `api:`.", false
	}
	return "every item is documented", true
}
