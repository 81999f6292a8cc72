package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/report"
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
	// The browser tests need the npm packages, which git does not hold.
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
	args := []string{"test", "-json", "-vet=off", "./..."}
	if !c.cached {
		args = append(args, "-count=1")
	}
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = c.root
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if _, failed := errors.AsType[*exec.ExitError](err); err != nil && !failed || ctx.Err() != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	r, err := report.Read("go test", bytes.NewReader(out))
	if err != nil {
		return nil, err
	}
	p, err := project.Open(c.root, project.Options{})
	if err != nil {
		return nil, err
	}
	return p.WithTests(p.Fresh([]*report.Report{r})), nil
}

// try breaks one function, and returns the plan and the tests that then fail.
func (c *clone) try(ctx context.Context, f function) (p *plan.Plan, broke []*trace.Test, err error) {
	restore, err := f.breakIn(c.root)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, restore()) }()
	p, err = c.planner.Plan(ctx, c.index, plan.Request{Paths: []string{f.file}})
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
