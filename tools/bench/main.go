// Command bench times provedby through the interfaces that users call, on small
// and large inputs with fresh seeds, and prints Markdown tables.
//
// Usage:
//
//	go run ./tools/bench -binary bin/provedby [-seed N] [-runs N] [AREA...]
//
// It needs ../shared, for the real projects and the project generator. It exits
// 1 if an area cannot run. A missed target is marked, and is no error.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// areas holds what each file of measurements registers.
var areas = map[string]func(*bench) error{}

// area adds a group of measurements. Its file calls it as `var _ = area("name", run)`.
func area(name string, run func(*bench) error) bool {
	areas[name] = run
	return true
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == childFlag {
		os.Exit(measureChild(os.Args[2:]))
	}
	b := &bench{projects: map[string]string{}}
	flag.StringVar(&b.binary, "binary", "bin/provedby", "the provedby to time")
	flag.StringVar(&b.shared, "shared", "../shared", "the folder of real projects and tools")
	flag.IntVar(&b.seed, "seed", rand.IntN(1_000_000), "the seed of the generated inputs")
	flag.IntVar(&b.runs, "runs", 5, "how often to run each command")
	flag.Parse()
	if err := b.runAreas(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) runAreas(names []string) (err error) {
	if b.binary, err = filepath.Abs(b.binary); err != nil {
		return err
	}
	if b.shared, err = filepath.Abs(b.shared); err != nil {
		return err
	}
	if _, err := os.Stat(b.shared); err != nil {
		return fmt.Errorf("the real projects and the generator are missing: %w", err)
	}
	if b.scratch, err = os.MkdirTemp("", "provedby-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(areas))
	}
	fmt.Printf("%s/%s, %d cores, seed %d, median of up to %d runs\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.seed, b.runs)
	for _, name := range names {
		run, ok := areas[name]
		if !ok {
			return fmt.Errorf("there is no area %s; choose from %v", name, slices.Sorted(maps.Keys(areas)))
		}
		fmt.Printf("\n## %s\n\n| Work | Time | Memory | Target | |\n|---|--:|--:|--:|---|\n", name)
		if fault := run(b); fault != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, fault))
		}
	}
	return err
}
