// Command planmeasure measures `provedby plan` on a Go, Python, JavaScript or
// TypeScript repository. In a clone of the last commit it makes functions fail, one at
// a time, runs every test, and compares the tests that break with the plan for that change.
// A repository with no go.mod is tested by the suites of its registry.
//
//	go run ./tools/planmeasure [-n 20] [-seed 1] [-cached] [DIR]
//
// It prints a Markdown table, and exits 1 if a plan lacks a test that broke.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/trace"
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
	c := clone{options: o}
	c.root, err = os.MkdirTemp("", "planmeasure-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(c.root)) }()
	if err := c.create(ctx); err != nil {
		return err
	}
	functions, err := choose(ctx, c.root, o.count, o.seed)
	if err != nil {
		return err
	}
	if err := c.start(ctx); err != nil {
		return err
	}
	printf := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) }
	printf("| Function | Tests that broke | Selected | Share | In ranks 1 and 2 | Missing from the plan |\n")
	printf("|---|--:|--:|--:|---|---|\n")
	var shares float64
	var missed, noticed int
	for _, f := range functions {
		p, broke, err := c.try(ctx, f)
		if err != nil {
			return fmt.Errorf("break %s in %s: %w", f.name, f.file, err)
		}
		missing := missingFrom(p, broke)
		missed += len(missing)
		share := 100 * float64(len(p.Tests)) / float64(p.TotalTests)
		shares += share
		if len(broke) > 0 {
			noticed++
		}
		printf("| `%s` in %s | %d | %d of %d | %.0f%% | %s | %s |\n", f.name, f.file,
			len(broke), len(p.Tests), p.TotalTests, share, closest(p, broke), strings.Join(missing, ", "))
	}
	printf("\n%d of %d functions broke a test. The plans selected %.0f%% of the tests on average, "+
		"and missed %d that broke.\n", noticed, len(functions), shares/float64(len(functions)), missed)
	if missed > 0 {
		return errors.New("a plan lacks a test that broke")
	}
	return nil
}

// closest counts the tests of the first two ranks, and those of them that broke.
func closest(p *plan.Plan, broke []*trace.Test) string {
	isBroken := map[trace.Key]bool{}
	for _, t := range broke {
		isBroken[t.Key()] = true
	}
	var tests, broken int
	for _, w := range p.Tests {
		if w.Rank > plan.RankSibling {
			break
		}
		tests++
		if isBroken[w.Test.Key()] {
			broken++
		}
	}
	return fmt.Sprintf("%d, of which %d broke", tests, broken)
}

// missingFrom lists the broken tests that the plan lacks. A failure outside any
// test, such as a crash, counts as planned if its file or package is.
func missingFrom(p *plan.Plan, broke []*trace.Test) (missing []string) {
	planned := map[string]bool{}
	for _, w := range p.Tests {
		planned[w.ID] = true
		planned[w.Home()] = true
	}
	for _, t := range broke {
		if !planned[t.Key().ID()] && (!t.Outside || !planned[t.File]) {
			missing = append(missing, t.File+" "+t.Title)
		}
	}
	return missing
}
