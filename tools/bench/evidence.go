package main

import (
	"fmt"
	"time"
)

// The files that evidence and coverage write.
const (
	evidenceSets   = "docs/evidence/*/evidence.json"
	coverageTables = "docs/*-coverage.md"
)

func benchEvidence(b *bench) {
	b.time("`report`, safety.viz", process{dir: b.real("safety.viz")}, "report", "reports/vitest.json")
	large := process{dir: b.dir(), target: figure{2 * time.Second, 300}}
	write(large.dir, "junit.xml", b.largeJUnit())
	b.time("`report`, 100 MB of JUnit", large, "report", "junit.xml")
	b.time("`report --json`, 100 MB of JUnit", large, "report", "--json", "junit.xml")

	b.writers("safety.viz", b.real("safety.viz"))
	for _, shape := range []struct{ modules, each int }{{100, 100}, {100, 1000}, {1, 10_000}, {2000, 5}} {
		name := fmt.Sprintf("%d × %d requirements", shape.modules, shape.each)
		b.writers(name, b.generated(shape.modules, shape.each))
	}
}

// largeJUnit is 100 MB of short test cases, which are the costliest bytes that a report can have.
func (b *bench) largeJUnit() []byte {
	junit := []byte("<testsuites>\n")
	for class := b.seed % 1000; len(junit) < 100e6; class++ {
		junit = fmt.Appendf(junit, "<testsuite name=\"com.shop.Cart%dTest\">\n", class)
		for i := range 100 {
			ending := "/>"
			if i == class%100 {
				ending = `><failure message="expected &lt;1&gt;">at Cart.add(Cart.java:7)</failure></testcase>`
			}
			const testCase = `<testcase classname="com.shop.Cart%dTest" name="testAddsItem%dOf%d" time="0.01"%s` + "\n"
			junit = fmt.Appendf(junit, testCase, class, i, class, ending)
		}
		junit = append(junit, "</testsuite>\n"...)
	}
	return append(junit, "</testsuites>\n"...)
}

// writers times each command that writes, with all of its files to write, and then its check.
func (b *bench) writers(name, source string) {
	dir := b.copyOf(source)
	measure := func(files string, args ...string) {
		b.time("`"+args[0]+"`, "+name, process{dir: dir, before: func() { remove(dir, files) }}, args...)
		b.time("`"+args[0]+" --check`, "+name, process{dir: dir}, append(args, "--check")...)
	}
	measure(evidenceSets, "evidence", "reports/vitest.json", "reports/playwright.json")
	measure("docs/requirements/*.json", "requirements")
	measure(coverageTables, "coverage")
}
