package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/plan/runner"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/suite"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/git"
)

// clone is a copy of the repository, with what its tests do when nothing is broken.
type clone struct {
	options
	root    string
	planner *plan.Planner
	index   *plan.Index
	// red holds the IDs of the tests that fail from the start.
	red map[string]bool
}

// create clones the last commit into the empty folder root.
func (c *clone) create(ctx context.Context) error {
	if _, err := git.Run(ctx, c.dir, "clone", "--quiet", ".", c.root); err != nil {
		return err
	}
	// Tests may need the npm packages, which git does not hold.
	packages, err := filepath.Abs(filepath.Join(c.dir, "node_modules"))
	if _, absent := os.Stat(packages); absent != nil {
		return err
	}
	return os.Symlink(packages, filepath.Join(c.root, "node_modules"))
}

// start runs the tests with nothing broken, and makes them the planner's catalog.
func (c *clone) start(ctx context.Context) error {
	p, err := c.test(ctx)
	if err != nil {
		return err
	}
	c.planner = plan.NewPlanner(c.root)
	c.red = map[string]bool{}
	c.index = plan.NewIndex(plan.Catalog{Registry: p.Registry, Requirements: p.Requirements, Tests: p.Tests})
	for _, t := range p.Tests {
		if t.Status == trace.Fail {
			c.red[t.Key().ID()] = true
			fmt.Fprintf(os.Stderr, "planmeasure: %s in %s fails from the start, and is not counted\n", t.Title, t.File)
		}
	}
	return nil
}

// test runs every test, and returns the project with those results alone.
func (c *clone) test(ctx context.Context) (*project.Project, error) {
	p, err := project.Open(c.root, project.Options{})
	if err != nil {
		return nil, err
	}
	var reports []*report.Report
	for _, s := range c.suites(p) {
		var stderr strings.Builder
		// Python would take a cached module for one that is edited within the same second.
		job := suite.Job{Suite: &s, Root: c.root, Stderr: &stderr, Env: runner.Pytest.Env}
		job.Destination = filepath.Join(c.root, ".git", "report-"+s.ID)
		result, err := job.Execute(ctx, s.Run)
		if err != nil {
			return nil, err
		}
		read, err := result.Read()
		if len(read) == 0 {
			return nil, errors.Join(err, fmt.Errorf("the suite %s left no report that can be read:\n%s", s.ID, &stderr))
		}
		reports = append(reports, read...)
	}
	if reports == nil {
		return nil, errors.New("there is no go.mod, and no suite has a `run:`")
	}
	return p.WithTests(p.Fresh(reports)), nil
}

// suites are those of the registry that can run. A Go module has one of our own, since
// go vet would refuse the code after a panic.
func (c *clone) suites(p *project.Project) []registry.Suite {
	if _, err := os.Stat(filepath.Join(c.root, "go.mod")); err != nil {
		return slices.DeleteFunc(slices.Clone(p.Registry.Suites), func(s registry.Suite) bool {
			return s.Run == "" || s.Paid() || s.Disabled()
		})
	}
	run := "go test -json -vet=off ./... > " + suite.Placeholder
	if !c.cached {
		run += " -count=1"
	}
	return []registry.Suite{{ID: "go", Run: run}}
}

// try breaks one function, and returns the plan and the tests that then fail.
func (c *clone) try(ctx context.Context, f function) (p *plan.Plan, broke []*trace.Test, err error) {
	restore, err := f.breakIn(c.root)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, restore()) }()
	diff, err := git.Run(ctx, c.root, "diff", "--no-color", "--no-ext-diff", "--", f.file)
	if err != nil {
		return nil, nil, err
	}
	p, err = c.planner.Plan(ctx, c.index, plan.Request{Diff: diff})
	if err != nil {
		return nil, nil, err
	}
	after, err := c.test(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, t := range after.Tests {
		if t.Status == trace.Fail && !c.red[t.Key().ID()] {
			broke = append(broke, t)
		}
	}
	return p, broke, nil
}
