package main

import (
	"fmt"
	"net/http"
	"time"
)

// resultsIn is the time that 100,000 results may take, at 50,000 a second.
const resultsIn = 2 * time.Second

func benchService(b *bench) {
	dir := b.servable(b.real("storefront"))
	b.ingests("`ingest`, storefront", process{dir: dir})
	small := b.serve(dir)
	defer stop(small.cmd)
	small.memoryRow("`serve`, storefront: start to first answer", small.started, 0)
	b.everyRoute("storefront", small, smallChange)
	b.firstIngest()

	restart := medianOf(b.runs, func() time.Duration {
		s := b.largeServer()
		stop(s.cmd)
		return s.started
	})
	large := b.largeServer()
	defer stop(large.cmd)
	large.memoryRow("`serve`, 100,000 tests and a million results: restart to first search", restart, time.Second)
	b.everyRoute("100,000 tests", large, largeChange)
	b.ingests("`ingest --server`, 100,000 results", process{dir: large.cmd.Dir, target: figure{time: resultsIn}},
		"--server", large.url)
	b.oneResult(large, "changes no status", "")
	b.oneResult(large, "changes a status", "<failure/>")
	b.underLoad(large)
}

// memoryRow prints a time with the server's peak memory so far.
func (s *server) memoryRow(work string, got, target time.Duration) {
	row(work, figure{got, s.peakMemory()}, figure{time: target})
}

// ingests times `ingest` with a new run each time.
func (b *bench) ingests(work string, p process, flags ...string) {
	run := 100
	args := ingestArgs(run, flags...)
	p.before = func() {
		run++
		copy(args, ingestArgs(run))
	}
	b.time(work, p, args...)
}

func (b *bench) firstIngest() {
	dir := b.largeProject()
	s := b.serve(dir)
	defer stop(s.cmd)
	s.memoryRow("`serve`, 100,000 tests: first start, with indexing", s.started, 0)
	took := timed(func() { run(dir, b.binary, ingestArgs(0, "--server", s.url)...) })
	timeRow("`ingest --server`, 100,000 results of tests that no run had", took, resultsIn)
}

// oneResult times runs of a single test, which has the child element in every other run.
func (b *bench) oneResult(s *server, work, child string) {
	const body = `{"run_id": "%s %d",
		"reports": [{"content": "<testsuite><testcase name='%[1]s'>%[3]s</testcase></testsuite>"}]}`
	children := []string{child, ""}
	run := 0
	_, took := timeWarm(b.runs, func() {
		must(s.call("/v1/ingest/run", fmt.Sprintf(body, work, run, children[run%2]), http.StatusOK))
		run++
	})
	timeRow("`POST /v1/ingest/run`, one result that "+work+", 100,000 tests", took, 0)
}
