package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

var _ = area("evidence", benchEvidence)

func benchEvidence(b *bench) error {
	if err := benchReports(b); err != nil {
		return err
	}
	if err := benchWriters(b, "safety.viz", b.real("safety.viz")); err != nil {
		return err
	}
	for _, shape := range [][2]int{{100, 100}, {100, 1000}, {1, 10_000}, {2000, 5}} {
		dir, err := b.generated(shape[0], shape[1])
		if err != nil {
			return err
		}
		if err := benchWriters(b, fmt.Sprintf("%d × %d requirements", shape[0], shape[1]), dir); err != nil {
			return err
		}
	}
	return nil
}

func benchReports(b *bench) error {
	if _, err := b.time("`report`, safety.viz", process{dir: b.real("safety.viz"), args: []string{"report", "reports/vitest.json"}}, figure{}); err != nil {
		return err
	}
	dir, err := b.dir()
	if err != nil {
		return err
	}
	// Short test cases are the costliest bytes that a report can have.
	junit := bytes.NewBufferString("<testsuites>\n")
	for class := b.seed % 1000; junit.Len() < 100e6; class++ {
		fmt.Fprintf(junit, "<testsuite name=\"com.shop.Cart%dTest\">\n", class)
		for i := range 100 {
			fmt.Fprintf(junit, `<testcase classname="com.shop.Cart%dTest" name="testAddsItem%dOf%d" time="0.01"`, class, i, class)
			if i == class%100 {
				junit.WriteString(`><failure message="expected &lt;1&gt;">at Cart.add(Cart.java:7)</failure></testcase>` + "\n")
			} else {
				junit.WriteString("/>\n")
			}
		}
		junit.WriteString("</testsuite>\n")
	}
	junit.WriteString("</testsuites>\n")
	if err := os.WriteFile(filepath.Join(dir, "junit.xml"), junit.Bytes(), 0o666); err != nil {
		return err
	}
	target := figure{2 * time.Second, 300}
	if _, err := b.time("`report`, 100 MB of JUnit", process{dir: dir, args: []string{"report", "junit.xml"}}, target); err != nil {
		return err
	}
	_, err = b.time("`report --json`, 100 MB of JUnit", process{dir: dir, args: []string{"report", "--json", "junit.xml"}}, target)
	return err
}

// benchWriters times each writer with all of its files to write, and then its check.
func benchWriters(b *bench, name, source string) error {
	dir, err := b.copyOf(source)
	if err != nil {
		return err
	}
	reports := []string{"reports/vitest.json", "reports/playwright.json"}
	for _, writer := range []struct {
		command string
		args    []string
		writes  string
	}{
		{"evidence", reports, "docs/evidence/*/evidence.json"},
		{"requirements", nil, "docs/requirements/*.json"},
		{"coverage", nil, "docs/*-coverage.md"},
	} {
		remove := func() error {
			files, err := filepath.Glob(filepath.Join(dir, writer.writes))
			for _, file := range files {
				err = errors.Join(err, os.Remove(file))
			}
			return err
		}
		args := append([]string{writer.command}, writer.args...)
		if _, err := b.time("`"+writer.command+"`, "+name, process{dir: dir, args: args, before: remove}, figure{}); err != nil {
			return err
		}
		if _, err := b.time("`"+writer.command+" --check`, "+name, process{dir: dir, args: append(args, "--check")}, figure{}); err != nil {
			return err
		}
	}
	return nil
}
