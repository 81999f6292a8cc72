package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

var (
	_ = area("shapes", benchShapes)
	_ = area("allure", benchAllure)
)

// benchShapes builds projects that are large in other ways than the usual one.
func benchShapes(b *bench) error {
	for _, shape := range []struct {
		work          string
		modules, each int
	}{{"one module of 5,000 rows", 1, 5000}, {"one module of 50,000 rows, with 5,000 screenshots", 1, 50_000}, {"200 modules of 5", 200, 5}, {"2,000 modules of 5", 2000, 5}} {
		dir, err := b.generated(shape.modules, shape.each, "--faults")
		if err != nil {
			return err
		}
		if _, err := b.build("`build`, "+shape.work, dir, figure{}); err != nil {
			return err
		}
	}
	dir, err := b.dir()
	if err != nil {
		return err
	}
	var matrix, title strings.Builder
	for n := range 1000 {
		fmt.Fprintf(&matrix, "| WIDE-ID-%04d | It shall do thing %d. |\n", n, b.seed+n)
		fmt.Fprintf(&title, "WIDE-ID-%04d ", n)
	}
	for name, content := range map[string]string{
		"provedby.yaml": "modules: [{module: app, matrix: app.md}]",
		"app.md":        "| ID | Requirement |\n|---|---|\n" + matrix.String(),
		"junit.xml":     `<testsuite><testcase name="` + title.String() + `"/></testsuite>`,
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	if err == nil {
		_, err = b.build("`build`, one test that names 1,000 IDs", dir, figure{}, "--report", "junit.xml")
	}
	return err
}

// benchAllure turns one JUnit file into a site, with Allure and with provedby.
func benchAllure(b *bench) error {
	source, err := b.generated(100, 100)
	if err != nil {
		return err
	}
	dir, err := b.copyOf(source)
	if err != nil {
		return err
	}
	// The report is the only source of results, and all of them are of one tier.
	stored, _ := filepath.Glob(filepath.Join(dir, "docs", "evidence", "*", "evidence.json"))
	tables, _ := filepath.Glob(filepath.Join(dir, "docs", "*-coverage.md"))
	for _, name := range append(stored, tables...) {
		err = errors.Join(err, os.Remove(name))
	}
	junit, readErr := os.ReadFile(filepath.Join(dir, "reports", "junit.xml"))
	if err := errors.Join(err, readErr, os.Mkdir(filepath.Join(dir, "results"), 0o777), os.WriteFile(filepath.Join(dir, "results", "junit.xml"), junit, 0o666),
		run(dir, "npm", "install", "--prefix", "peer", "--ignore-scripts", "--no-audit", "allure@3.18.0")); err != nil {
		return err
	}
	work, out := fmt.Sprintf("%d JUnit results to a site", bytes.Count(junit, []byte("<testcase "))), filepath.Join(dir, "allure-report")
	peer, err := b.time("Allure 3.18.0, "+work, process{
		program: filepath.Join(dir, "peer", "node_modules", ".bin", "allure"), dir: dir, args: []string{"generate", "results", "--output", out},
		before: func() error { return os.RemoveAll(out) },
	}, figure{})
	if err != nil {
		return err
	}
	_, err = b.build("`build --report`, "+work, dir, figure{time: (peer.time / 10).Round(time.Millisecond)}, "--report", "browser=results/junit.xml")
	return err
}
