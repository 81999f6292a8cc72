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
	seen   int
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
	return &goTest{reader: r, byPath: map[string]*goPackage{}, builds: map[string]tail{}, unbuilt: map[string]bool{}}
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
		if e.Action == "start" || len(g.order) == 0 {
			g.noteTime(line[start:])
		}
		g.event(&e)
		return true
	})
	if err != nil {
		return err
	}
	return g.finish()
}

// noteTime reads an event's time, which would be a waste to read of every event.
func (g *goTest) noteTime(event []byte) {
	var e struct{ Time moment }
	_ = json.Unmarshal(event, &e, jsontext.AllowInvalidUTF8(true)) // with no time, it stays zero
	g.ranAt(e.Time.time)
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
		rest, isVerdict := strings.CutPrefix(e.Output, "FAIL\t")
		p.crashed = isVerdict && strings.HasPrefix(rest, p.path)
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
		t.duration = span(e.Elapsed, time.Second)
		p.end(t, trace.Status(e.Action))
	case "bench":
		p.end(t, trace.Pass)
	}
}

func (g *goTest) finish() error {
	if g.building {
		return g.at(errCutOff)
	}
	for _, p := range g.order {
		p.stop(false)
		// Before Go 1.20 there is no start event, and after a crash no last event either.
		isOldCrash := !p.started && p.crashed && p.failed
		if p.open && !isOldCrash {
			return g.at(fmt.Errorf("package %s has no result: %w", plain(p.path), errCutOff))
		}
		p.link()
		g.addGoPackage(p)
	}
	for _, importPath := range slices.Sorted(maps.Keys(g.unbuilt)) {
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
