// Command planmeasure measures `provedby plan` on a Go repository. In a clone of
// the last commit it makes functions panic, one at a time, runs every test, and
// compares the tests that break with the plan for that change.
//
//	go run ./tools/planmeasure [-n 20] [-seed 1] [-cached] [DIR]
//
// It prints a Markdown table, and exits 1 if a plan lacks a test that broke.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/git"
)

type options struct {
	dir    string
	count  int
	seed   uint64
	cached bool
}

func main() {
	var o options
	flag.IntVar(&o.count, "n", 20, "how many functions to break")
	flag.Uint64Var(&o.seed, "seed", 1, "which functions to break")
	flag.BoolVar(&o.cached, "cached", false, "let go test reuse the results of packages that it finds unchanged")
	flag.Parse()
	o.dir = filepath.Clean(flag.Arg(0))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := measure(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "planmeasure:", err)
		os.Exit(1)
	}
}

func measure(ctx context.Context, o options, out io.Writer) (err error) {
	scratch, err := os.MkdirTemp("", "planmeasure-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	b := bench{options: o, root: filepath.Join(scratch, "repository")}
	if _, err := git.Run(ctx, ".", "clone", "--quiet", "--", o.dir, b.root); err != nil {
		return err
	}
	// The browser tests need the npm packages, which git does not hold.
	packages, err := filepath.Abs(filepath.Join(o.dir, "node_modules"))
	if _, absent := os.Stat(packages); err == nil && absent == nil {
		err = os.Symlink(packages, filepath.Join(b.root, "node_modules"))
	}
	if err != nil {
		return err
	}
	functions, err := choose(ctx, b.root, o.count, o.seed)
	if err != nil {
		return err
	}
	if err := b.start(ctx); err != nil {
		return err
	}
	printf := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) }
	printf("| Function | Tests that broke | Selected | Share | Missing from the plan |\n|---|--:|--:|--:|---|\n")
	var shares float64
	missed, felt := 0, 0
	for _, f := range functions {
		p, broke, err := b.try(ctx, f)
		if err != nil {
			return fmt.Errorf("break %s in %s: %w", f.name, f.file, err)
		}
		missing := missingFrom(p, broke)
		share := 100 * float64(len(p.Tests)) / float64(p.TotalTests)
		shares, missed, felt = shares+share, missed+len(missing), felt+min(1, len(broke))
		printf("| `%s` in %s | %d | %d of %d | %.0f%% | %s |\n", f.name, f.file, len(broke), len(p.Tests), p.TotalTests, share, strings.Join(missing, ", "))
	}
	printf("\n%d of %d functions broke a test. The plans selected %.0f%% of the tests on average, and missed %d that broke.\n", felt, len(functions), shares/float64(len(functions)), missed)
	if missed > 0 {
		return errors.New("a plan lacks a test that broke")
	}
	return nil
}

// bench is the clone, with what its tests do when nothing is broken.
type bench struct {
	options
	root    string
	planner *plan.Planner
	index   *plan.Index
	// red holds the IDs of the tests that fail from the start.
	red map[string]bool
}

func (b *bench) start(ctx context.Context) error {
	p, err := b.test(ctx)
	if err != nil {
		return err
	}
	b.planner, b.red = plan.NewPlanner(b.root), map[string]bool{}
	b.index = plan.NewIndex(plan.Catalog{Registry: p.Registry, Requirements: p.Requirements, Tests: p.Tests})
	for _, t := range p.Tests {
		if t.Status == trace.Fail {
			b.red[t.Key().ID()] = true
			fmt.Fprintf(os.Stderr, "planmeasure: %s in %s fails from the start, and is not counted\n", t.Title, t.File)
		}
	}
	return nil
}

// test runs every test, and returns the project with those results alone.
func (b *bench) test(ctx context.Context) (*project.Project, error) {
	args := []string{"test", "-json", "-vet=off", "./..."}
	if !b.cached {
		args = append(args, "-count=1")
	}
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = b.root, os.Stderr
	out, err := cmd.Output()
	if _, failed := errors.AsType[*exec.ExitError](err); err != nil && !failed || ctx.Err() != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	r, err := report.Read("go test", bytes.NewReader(out))
	if err != nil {
		return nil, err
	}
	p, err := project.Open(b.root, project.Options{})
	if err != nil {
		return nil, err
	}
	return p.WithTests(p.Fresh([]*report.Report{r})), nil
}

// try breaks one function, and returns the plan and the tests that then fail.
func (b *bench) try(ctx context.Context, f function) (p *plan.Plan, broke []*trace.Test, err error) {
	restore, err := f.breakIn(b.root)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, restore()) }()
	if p, err = b.planner.Plan(ctx, b.index, plan.Request{Paths: []string{f.file}}); err != nil {
		return nil, nil, err
	}
	after, err := b.test(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, t := range after.Tests {
		if t.Status == trace.Fail && !b.red[t.Key().ID()] {
			broke = append(broke, t)
		}
	}
	return p, broke, nil
}

// missingFrom looks for a failure outside any test, such as a crash, by its package.
func missingFrom(p *plan.Plan, broke []*trace.Test) (missing []string) {
	planned := map[string]bool{}
	for _, w := range p.Tests {
		planned[w.ID], planned[w.File] = true, true
	}
	for _, t := range broke {
		if !planned[t.Key().ID()] && (!t.Outside || !planned[t.File]) {
			missing = append(missing, t.File+" "+t.Title)
		}
	}
	return missing
}
