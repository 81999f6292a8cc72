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

// areas are the groups of measurements.
var areas = map[string]func(*bench){
	"agent":     benchAgent,
	"allure":    benchAllure,
	"browser":   benchBrowser,
	"claims":    benchClaims,
	"dashboard": benchDashboard,
	"evidence":  benchEvidence,
	"formats":   benchFormats,
	"gate":      benchGate,
	"levels":    benchLevels,
	"plan":      benchPlan,
	"preview":   benchPreview,
	"publish":   benchPublish,
	"service":   benchService,
	"shapes":    benchShapes,
	"site":      benchSite,
	"suggest":   benchSuggest,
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
	if err := b.attempt(runAreas); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func runAreas(b *bench) {
	b.binary = must(filepath.Abs(b.binary))
	b.shared = must(filepath.Abs(b.shared))
	if _, err := os.Stat(b.shared); err != nil {
		failf("the real projects and the generator are missing: %w", err)
	}
	b.scratch = must(os.MkdirTemp("", "provedby-bench-"))
	defer remove(b.scratch)
	all := slices.Sorted(maps.Keys(areas))
	names := flag.Args()
	if len(names) == 0 {
		names = all
	}
	fmt.Printf("%s/%s, %d cores, seed %d, median of up to %d runs\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.seed, b.runs)
	var faults []error
	for _, name := range names {
		if areas[name] == nil {
			failf("there is no area %s; choose from %v", name, all)
		}
		fmt.Printf("\n## %s\n\n| Work | Time | Memory | Target | |\n|---|--:|--:|--:|---|\n", name)
		if err := b.attempt(areas[name]); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", name, err))
		}
	}
	check(errors.Join(faults...))
}
