package report

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/trace"
)

// goEvent is a line of go test -json.
type goEvent struct {
	Action, Package, Test   string
	Output                  string
	Elapsed                 float64
	Key, Value              string
	ImportPath, FailedBuild string
}

// goTest reads go test -json. Packages interleave, and gotestsum appends reruns
// to the same stream.
type goTest struct {
	*reader
	byPath map[string]*goPackage
	order  []*goPackage
	seen   int
	// builds holds the compiler's output by import path, and stray the last
	// lines that were not JSON.
	builds map[string]tail
	stray  tail
	// unbuilt are the builds that failed, and have not failed a package yet.
	unbuilt []string
}

type goPackage struct {
	path   string
	byName map[string]*goResult
	tests  []*goResult
	// started, open and failed describe the package's present run.
	started, open, failed bool
	output                tail
	broken                string
}

type goResult struct {
	name        string
	status      trace.Status
	running     bool
	output      tail
	failure     string
	duration    time.Duration
	annotations []trace.Annotation
}

// tail is the end of some output, where a test says why it failed. After a panic
// it is what follows, up to the limit.
type tail []byte

func (t tail) add(text string) tail {
	if len(t) > MaxFailure {
		if i := bytes.Index(t, []byte("panic: ")); i == 0 {
			return t
		} else if i > 0 {
			t = t[:copy(t, t[i:])]
		} else {
			t = t[:copy(t, t[len(t)-MaxFailure/2:])]
		}
	}
	return append(t, text[:min(len(text), MaxFailure)]...)
}

func newGoTest(r *reader) *goTest {
	return &goTest{reader: r, byPath: map[string]*goPackage{}, builds: map[string]tail{}}
}

func isGoEvent(line []byte) bool {
	return bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"Action"`))
}

func (g *goTest) read() error {
	g.begin("gotest", trace.TierUnit)
	var e goEvent
	err := g.eachLine(func(line []byte) bool {
		// Text from standard error can land in front of an event.
		start := bytes.Index(line, []byte(`{"Time"`))
		if trimmed := bytes.TrimSpace(line); isGoEvent(trimmed) || bytes.HasPrefix(trimmed, []byte("{")) && !bytes.HasSuffix(line, []byte("\n")) {
			start = 0
		}
		if start < 0 {
			g.plain(line)
			return true
		}
		e = goEvent{}
		if err := json.Unmarshal(line[start:], &e, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
			if bytes.HasSuffix(line, []byte("\n")) {
				g.line--
				g.refuse(g.at(errEvent))
			}
			g.refuse(g.at(errCutOff))
			return false
		}
		g.event(&e)
		return true
	})
	if err != nil {
		return err
	}
	return g.finish()
}

// plain takes a line that is not JSON. Before Go 1.24, that is how a failed build
// is told.
func (g *goTest) plain(line []byte) {
	g.stray = g.stray.add(string(line))
	fields := bytes.Fields(line[:min(len(line), 1024)])
	if len(fields) == 4 && string(fields[0]) == "FAIL" && string(fields[3]) == "failed]" {
		g.pkg(string(fields[1])).broken, g.stray = string(g.stray), nil
	}
}

func (g *goTest) pkg(path string) *goPackage {
	p := g.byPath[path]
	if p == nil {
		p = &goPackage{path: path, byName: map[string]*goResult{}}
		g.byPath[path], g.order = p, append(g.order, p)
	}
	return p
}

func (g *goTest) event(e *goEvent) {
	switch {
	case e.Action == "build-output":
		g.builds[e.ImportPath] = g.builds[e.ImportPath].add(e.Output)
	case e.Action == "build-fail":
		g.unbuilt = append(g.unbuilt, e.ImportPath)
	case e.Test != "":
		g.testEvent(g.pkg(e.Package), e)
	case e.Action == "start":
		p := g.pkg(e.Package)
		p.stop(false)
		p.started, p.open, p.failed = true, true, false
	case e.Action == "output":
		p := g.pkg(e.Package)
		p.output = p.output.add(e.Output)
	case e.Action == "pass" || e.Action == "fail" || e.Action == "skip":
		p := g.pkg(e.Package)
		p.stop(e.Action == "pass")
		if e.Action == "fail" && !p.failed {
			p.broken = cmp.Or(paragraphs(string(g.builds[e.FailedBuild]), string(p.output)), "the package failed")
		}
		if e.FailedBuild != "" {
			g.unbuilt = nil
		}
		p.open, p.failed, p.output = false, false, nil
	}
}

func (g *goTest) testEvent(p *goPackage, e *goEvent) {
	t := p.byName[e.Test]
	if e.Action == "output" && (t == nil || !t.running) {
		// A panic is printed under a test that has ended.
		if t != nil && t.status == trace.Fail {
			t.failure = string(tail(t.failure).add(e.Output))
		} else {
			p.output = p.output.add(e.Output)
		}
		return
	}
	if t == nil {
		if g.seen++; g.seen > MaxTests {
			g.refuse(errTests)
		}
		t = &goResult{name: e.Test, running: true}
		p.byName[e.Test], p.tests = t, append(p.tests, t)
	}
	p.open = true
	switch e.Action {
	case "run":
		t.running = true
	case "output":
		if !strings.HasPrefix(e.Output, "=== ") && !strings.HasPrefix(strings.TrimLeft(e.Output, " "), "--- ") {
			t.output = t.output.add(e.Output)
		}
	case "attr":
		if a := (trace.Annotation{Type: e.Key, Value: e.Value}); t.status == "" {
			t.annotations = append(t.annotations, a)
		}
	case "pass", "fail", "skip":
		t.duration = span(e.Elapsed, time.Second)
		p.end(t, trace.Status(e.Action))
	case "bench":
		p.end(t, trace.Pass)
	}
}

func (p *goPackage) end(t *goResult, status trace.Status) {
	if status == trace.Fail {
		p.failed, t.failure = true, string(t.output)
	}
	if t.status == trace.Fail && status == trace.Pass {
		t.status = trace.Flaky
	} else {
		t.status = worst(t.status, status)
	}
	t.running, t.output = false, nil
}

// stop ends the tests that never ended. Benchmarks have no event for passing.
func (p *goPackage) stop(passed bool) {
	if !p.open {
		return
	}
	for _, t := range p.tests {
		if t.running && strings.HasPrefix(t.name, "Benchmark") && (passed || bytes.Contains(t.output, []byte("/op"))) {
			p.end(t, trace.Pass)
		} else if t.running {
			t.output = append(tail("the test started and never ended\n"), t.output...)
			p.end(t, trace.Fail)
		}
	}
}

func (g *goTest) finish() error {
	for _, p := range g.order {
		p.stop(false)
		// Before Go 1.20 there is no start event, and a killed test binary can
		// leave a package with no last event either.
		if p.open && (p.started || !p.failed) {
			return g.at(fmt.Errorf("package %s has no result: %w", plain(p.path), errCutOff))
		}
		file := g.goPackage(p.path)
		if strings.HasSuffix(file, "...") { // a pattern that matched nothing
			file = ""
		}
		for _, t := range p.tests {
			g.add(trace.Test{
				Title: t.name, Parts: split(t.name, "/"), File: file, Status: t.status,
				Failure: t.failure, Duration: t.duration, Annotations: t.annotations,
			})
		}
		if p.broken != "" {
			g.broke(file, "", p.broken)
		}
	}
	for _, importPath := range g.unbuilt {
		path, _, _ := strings.Cut(importPath, " ")
		if g.pkg(path).broken == "" {
			g.broke(g.goPackage(path), "", string(g.builds[importPath]))
		}
	}
	if len(g.order) == 0 {
		return g.at(errCutOff)
	}
	return nil
}
