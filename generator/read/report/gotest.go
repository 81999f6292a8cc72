package report

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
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
	// seen counts the tests, and current is the event that is being read.
	seen    int
	current goEvent
	// builds holds the compiler's output by import path, and stray the last
	// lines that were not JSON.
	builds map[string]tail
	stray  tail
	// unbuilt are the builds that failed, and have not failed a package yet.
	unbuilt map[string]bool
	// building says that the last event was the compiler's output.
	building bool
}

// tail is the end of some output, where a test says why it failed. After a panic
// it is the start of the panic instead.
type tail []byte

func (t tail) add(text string) tail {
	if len(t) > MaxFailure {
		start := bytes.Index(t, []byte("panic: "))
		if start == 0 {
			return t
		}
		if start < 0 {
			start = len(t) - MaxFailure/2
		}
		t = slices.Delete(t, 0, start)
	}
	return append(t, text[:min(len(text), MaxFailure)]...)
}

func newGoTest(r *reader) *goTest {
	return &goTest{reader: r, byPath: map[string]*goPackage{}, builds: map[string]tail{}, unbuilt: map[string]bool{}}
}

func isGoEvent(line []byte) bool {
	return bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"Action"`))
}

func (g *goTest) read() error {
	g.begin("gotest", trace.TierUnit)
	if err := g.eachLine(g.take); err != nil {
		return err
	}
	return g.finish()
}

func (g *goTest) take(line []byte) bool {
	isWhole := bytes.HasSuffix(line, []byte("\n"))
	trimmed := bytes.TrimSpace(line)
	mayBeCutEvent := !isWhole && bytes.HasPrefix(trimmed, []byte("{"))
	if !isGoEvent(trimmed) && !mayBeCutEvent {
		// Text from standard error can land in front of an event.
		start := bytes.Index(line, []byte(`{"Time"`))
		if start < 0 {
			g.textLine(line)
			return true
		}
		line = line[start:]
	}
	g.current = goEvent{}
	err := json.Unmarshal(line, &g.current, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	switch {
	case err != nil && isWhole:
		g.line-- // its line end has been counted
		g.refuse(g.atLine(errEvent))
	case err != nil:
		g.refuse(g.atLine(errCutOff))
	default:
		if g.current.Action == "start" || len(g.order) == 0 {
			g.noteTime(line)
		}
		g.event(&g.current)
	}
	return err == nil
}

// noteTime reads an event's time. It is no field of goEvent, since few events need it.
func (g *goTest) noteTime(event []byte) {
	var e struct{ Time moment }
	_ = json.Unmarshal(event, &e, jsontext.AllowInvalidUTF8(true)) // with no time, it stays zero
	g.ranAt(e.Time.time)
}

// textLine takes a line that is not JSON. Before Go 1.24, a failed build is told
// by one: "FAIL PACKAGE [build failed]".
func (g *goTest) textLine(line []byte) {
	g.stray = g.stray.add(string(line))
	fields := bytes.Fields(line[:min(len(line), 1024)])
	if len(fields) == 4 && string(fields[0]) == "FAIL" && string(fields[3]) == "failed]" {
		g.pkg(string(fields[1])).broken = string(g.stray)
		g.stray = nil
	}
}

func (g *goTest) pkg(path string) *goPackage {
	p := g.byPath[path]
	if p == nil {
		p = newGoPackage(path)
		g.byPath[path] = p
		g.order = append(g.order, p)
	}
	return p
}

func (g *goTest) event(e *goEvent) {
	g.building = e.Action == "build-output"
	switch {
	case e.Action == "build-output":
		g.builds[e.ImportPath] = g.builds[e.ImportPath].add(e.Output)
	case e.Action == "build-fail":
		g.unbuilt[e.ImportPath] = true
	case e.Test != "":
		g.testEvent(g.pkg(e.Package), e)
	case e.Action == "start":
		p := g.pkg(e.Package)
		p.stop(false)
		p.started = true
		p.open = true
		p.failed = false
	case e.Action == "output":
		p := g.pkg(e.Package)
		p.output = p.output.add(e.Output)
		p.open = p.open || !p.ended
	case e.Action == "pass" || e.Action == "fail" || e.Action == "skip":
		g.endRun(g.pkg(e.Package), e)
	}
}

func (g *goTest) endRun(p *goPackage, e *goEvent) {
	p.stop(e.Action == "pass")
	if e.Action == "fail" && !p.failed {
		p.broken = cmp.Or(paragraphs(string(g.builds[e.FailedBuild]), string(p.output)), "the package failed")
	}
	delete(g.unbuilt, e.FailedBuild)
	p.ended = true
	p.open = false
	p.failed = false
	p.crashed = false
	p.output = nil
}

func (g *goTest) testEvent(p *goPackage, e *goEvent) {
	t := p.byName[e.Test]
	if e.Action == "output" {
		rest, isFailure := strings.CutPrefix(e.Output, "FAIL\t")
		p.crashed = isFailure && strings.HasPrefix(rest, p.path)
	}
	if e.Action == "output" && (t == nil || !t.running) {
		// A panic is printed under a test that has ended.
		if t != nil && t.lastTry == trace.Fail {
			t.failure = string(tail(t.failure).add(e.Output))
		} else {
			p.output = p.output.add(e.Output)
		}
		return
	}
	if t == nil {
		g.seen++
		g.checkCount(g.seen)
		t = p.test(e.Test)
		t.parent = p.parentOf(e.Test, func(outer *goResult) bool { return outer.running })
		p.begin(t)
	}
	p.open = true
	switch e.Action {
	case "run":
		p.begin(t)
	case "output":
		if !strings.HasPrefix(e.Output, "=== ") && !strings.HasPrefix(strings.TrimLeft(e.Output, " "), "--- ") {
			t.output = t.output.add(e.Output)
		}
	case "attr":
		if t.lastTry == "" {
			t.annotations = append(t.annotations, trace.Annotation{Type: e.Key, Value: e.Value})
		}
	case "pass", "fail", "skip":
		t.duration = durationOf(e.Elapsed, time.Second)
		p.end(t, trace.Status(e.Action))
	case "bench":
		p.end(t, trace.Pass)
	}
}

func (g *goTest) finish() error {
	if g.building {
		return g.atLine(errCutOff)
	}
	for _, p := range g.order {
		p.stop(false)
		// Before Go 1.20 there is no start event, and after a crash no last event either.
		isOldCrash := !p.started && p.crashed && p.failed
		if p.open && !isOldCrash {
			return g.atLine(fmt.Errorf("package %s has no result: %w", plain(p.path), errCutOff))
		}
		p.link()
		g.addGoPackage(p)
	}
	for _, importPath := range slices.Sorted(maps.Keys(g.unbuilt)) {
		path, _, _ := strings.Cut(importPath, " ")
		if g.pkg(path).broken == "" {
			g.failOutside(g.goPackage(path), "", string(g.builds[importPath]))
		}
	}
	if len(g.order) == 0 {
		return g.atLine(errCutOff)
	}
	return nil
}
