package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

const testToLink = "the one to link"

// writeUnlinkedProject writes ten modules with 1,000 requirements in all, and a report of 100,000 tests that
// name none. A few of their 20,000 words are common and most are rare, as in prose.
func writeUnlinkedProject(dir string, seed int) {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	words := make([]string, 20_000)
	for i := range words {
		for range 4 + random.IntN(6) {
			words[i] += string(rune('a' + random.IntN(26)))
		}
	}
	zipf := rand.NewZipf(random, 1.05, 2, uint64(len(words)-1))
	sentence := func(length int) string {
		drawn := make([]string, length)
		for i := range drawn {
			drawn[i] = words[zipf.Uint64()]
		}
		return strings.Join(drawn, " ")
	}
	registry := []byte("modules:\n")
	junit := []byte("<testsuite>\n")
	for m := range 10 {
		registry = fmt.Appendf(registry, "  - {module: m%d, matrix: m%[1]d.md, tests: [tests/m%[1]d/**]}\n", m)
		matrix := []byte("| ID | Requirement |\n|---|---|\n")
		for r := range 100 {
			matrix = fmt.Appendf(matrix, "| REQ-%d | %s. |\n", m*100+r, sentence(20))
		}
		write(dir, fmt.Sprintf("matrices/m%d.md", m), matrix)
		for n := range 10_000 {
			junit = fmt.Appendf(junit, "<testcase file=\"tests/m%d/%s.test.js\" name=%q/>\n", m, words[n/20], sentence(9))
		}
	}
	write(dir, "provedby.yaml", registry)
	junit = fmt.Appendf(junit, "<testcase file=\"tests/m0/one.test.js\" name=%q/>\n</testsuite>\n", testToLink)
	write(dir, "junit.xml", junit)
}

func benchSuggest(b *bench) {
	b.time("`suggest`, safety.viz", process{dir: b.real("safety.viz")}, "suggest")
	dir := b.dir()
	writeUnlinkedProject(dir, b.seed)
	run(dir, b.binary, "evidence", "junit.xml")
	b.time("`suggest`, 1,000 requirements against 100,000 tests",
		process{dir: dir, target: figure{time: 3 * time.Second}}, "suggest", "--json")
	b.time("`suggest ID`, against 100,000 tests", process{dir: dir}, "suggest", "REQ-1")
	b.time("`status --untraced`, 100,000 tests", process{dir: dir}, "status", "--untraced")
	unlink := func() { remove(dir, coverageTables) }
	b.time("`link`, among 100,000 tests", process{dir: dir, before: unlink}, "link", "REQ-1", testToLink)
}
