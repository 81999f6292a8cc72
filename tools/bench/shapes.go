package main

import (
	"bytes"
	"fmt"
	"path/filepath"
)

// benchShapes builds projects that are large in other ways than the usual one.
func benchShapes(b *bench) {
	measure := func(work string, modules, each int) {
		b.build("`build`, "+work, b.generated(modules, each, "--faults"), figure{})
	}
	measure("one module of 5,000 rows", 1, 5000)
	measure("one module of 50,000 rows, with 5,000 screenshots", 1, 50_000)
	measure("200 modules of 5", 200, 5)
	measure("2,000 modules of 5", 2000, 5)

	matrix := []byte("| ID | Requirement |\n|---|---|\n")
	var title []byte
	for n := range 1000 {
		matrix = fmt.Appendf(matrix, "| WIDE-ID-%04d | It shall do thing %d. |\n", n, b.seed+n)
		title = fmt.Appendf(title, "WIDE-ID-%04d ", n)
	}
	dir := b.dir()
	write(dir, "provedby.yaml", []byte("modules: [{module: app, matrix: app.md}]"))
	write(dir, "app.md", matrix)
	write(dir, "junit.xml", fmt.Appendf(nil, `<testsuite><testcase name="%s"/></testsuite>`, title))
	b.build("`build`, one test that names 1,000 IDs", dir, figure{}, "--report", "junit.xml")
}

// benchAllure makes a site from one JUnit file, with Allure and provedby in turns.
func benchAllure(b *bench) {
	dir := b.copyOf(b.generated(100, 100))
	// The report is the only source of results, and all of them are of one tier.
	remove(dir, evidenceSets)
	remove(dir, coverageTables)
	junit := read(dir, "reports/junit.xml")
	write(dir, "results/junit.xml", junit)
	run(dir, "npm", "install", "--prefix", "peer", "--ignore-scripts", "--no-audit", "allure@3.18.0")
	work := fmt.Sprintf("%d JUnit results to a site", bytes.Count(junit, []byte("<testcase ")))
	allure := process{
		program: filepath.Join(dir, "peer/node_modules/.bin/allure"),
		dir:     dir,
		before:  func() { remove(dir, "allure-report") },
	}
	provedby := process{dir: dir, before: func() { remove(dir, "_site") }}
	var theirs, ours []figure
	for range b.runs {
		theirs = append(theirs, b.once(work, allure, "generate", "results", "--output", "allure-report"))
		ours = append(ours, b.once(work, provedby, "build", "--out", "_site", "--report", "browser=results/junit.xml"))
	}
	peer := summary(theirs)
	row("Allure 3.18.0, "+work, peer, figure{})
	row("`build --report`, "+work, summary(ours), figure{time: (peer.time / 10).Round(millisecond)})
}
