package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"time"
)

// claimLayouts lay out a test file in each language. The verbs are the file's number, the test's, and an ID.
var claimLayouts = []struct{ file, head, test, tail, result string }{
	{
		"tests/p%[2]d/test_c%[1]d.py", "import pytest\n",
		"\ndef test_a%[2]d(cart):\n    \"\"\"Validates: %[3]s\"\"\"\n    # One item is enough.\n" +
			"    cart.add(\"pear # 1\", price=%[1]d)\n    assert cart.total() == %[1]d\n", "",
		`classname="tests.p%[3]d.test_c%[1]d" name="test_a%[2]d"`,
	},
	{
		"tests/p%[2]d/c%[1]d.test.js", "import { cart } from 'shop';\ndescribe('cart', () => {\n",
		"\n  // Covers %[3]s\n  it('adds %[2]d', () => {\n    // One item is enough.\n" +
			"    cart.add(`pear ${1}`, { price: %[1]d });\n    expect(cart.total()).toMatch(/%[1]d/);\n  });\n", "});\n",
		`file="tests/p%[3]d/c%[1]d.test.js" name="cart adds %[2]d"`,
	},
	{
		"tests/p%[2]d/C%[1]dTest.java", "package shop;\nclass C%dTest {\n",
		"\n  /** Verifies %[3]s. */\n  @Test\n  void adds%[2]d() {\n    // One item is enough.\n" +
			"    cart.add(\"pear // 1\", %[1]d);\n    assertEquals(%[1]d, cart.total());\n  }\n", "}\n",
		`classname="shop.C%[1]dTest" name="adds%[2]d"`,
	},
}

// benchClaims joins the claims in 10,000 files of 10 tests to their results.
func benchClaims(b *bench) {
	const (
		files        = 10_000
		testsInAFile = 10
		folders      = 100
	)
	dir := b.dir()
	matrix := []byte("ID,Requirement\n")
	results := []byte("<testsuite>\n")
	for n := range files {
		id := fmt.Sprint("REQ-", n)
		matrix = fmt.Appendf(matrix, "%s,The cart shall hold %d items.\n", id, b.seed+n)
		layout := claimLayouts[n%len(claimLayouts)]
		text := bytes.Replace([]byte(layout.head), []byte("%d"), fmt.Append(nil, n), 1)
		for test := range testsInAFile {
			text = fmt.Appendf(text, layout.test, n, test, id)
			results = fmt.Appendf(results, "<testcase "+layout.result+"/>\n", n, test, n%folders)
		}
		write(dir, fmt.Sprintf(layout.file, n, n%folders), append(text, layout.tail...))
	}
	write(dir, "a.csv", matrix)
	write(dir, "run.xml", append(results, "</testsuite>"...))
	const registry = "modules: [{module: app, matrix: a.csv}]\n"
	write(dir, "provedby.yaml", []byte(registry))
	b.time("`status --report`, 100,000 tests, with no `comments`", process{dir: dir}, "status", "--report", "run.xml")

	write(dir, "provedby.yaml", []byte(registry+"comments: {tests: [tests/**]}"))
	status := exec.Command(b.binary, "status", "--report", "run.xml")
	status.Dir = dir
	if out := must(status.Output()); !bytes.Contains(out, fmt.Append(nil, files, " of ", files)) {
		failf("not every claim was joined: %.300s", out)
	}
	within := process{dir: dir, target: figure{time: 2 * time.Second}}
	b.time("The same, with their claims in 10,000 files", within, "status", "--report", "run.xml")
	run(dir, b.binary, "evidence", "run.xml")
	b.time("`status`, with those results stored", within, "status")
}
