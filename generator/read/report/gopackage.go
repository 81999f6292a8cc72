package report

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
)

// goPackage holds the results of a Go package, from go test -json or from JUnit.
//
// A package has several runs where its failed tests are run again. Within one run,
// a test has several tries under -count or -cpu.
type goPackage struct {
	path   string
	byName map[string]*goResult
	tests  []*goResult
	// broken says why the package failed outside any test.
	broken string
	// ended says that a run has ended.
	ended bool

	// The rest describes the present run. It is open until its last event.
	started, open, failed bool
	// crashed says that the go command printed the package's failure under a test.
	crashed bool
	tried   []*goResult
	output  tail
}

type goResult struct {
	name   string
	parent *goResult
	// status is that of the runs that have ended.
	status trace.Status
	// worstTry is of the present run, and lastTry of any.
	worstTry, lastTry trace.Status
	passes            int
	running           bool
	hasSubtests       bool
	output            tail
	failure           string
	duration          time.Duration
	annotations       []trace.Annotation
}

func newGoPackage(path string) *goPackage {
	return &goPackage{path: path, byName: map[string]*goResult{}}
}

// test returns the test of that name, and adds it if it is new.
func (p *goPackage) test(name string) *goResult {
	t := p.byName[name]
	if t == nil {
		t = &goResult{name: name}
		p.byName[name] = t
		p.tests = append(p.tests, t)
	}
	return t
}

// begin starts a try, unless one is under way.
func (p *goPackage) begin(t *goResult) {
	if !t.running && t.worstTry == "" {
		p.tried = append(p.tried, t)
	}
	t.running = true
}

// end ends a try.
func (p *goPackage) end(t *goResult, status trace.Status) {
	p.begin(t)
	switch status {
	case trace.Fail:
		p.failed = true
		t.failure = string(t.output)
	case trace.Pass:
		t.passes++
	}
	t.worstTry = worst(t.worstTry, status)
	t.lastTry = status
	t.running = false
	t.output = nil
}

// stop ends a run. A pass makes up for a failed try of the same run only where the
// package passed, which shows that it was a retry.
func (p *goPackage) stop(passed bool) {
	for _, t := range p.tried {
		if t.running {
			p.abandon(t, passed)
		}
		status := t.worstTry
		if passed {
			status = afterRetry(status, t.lastTry)
		}
		t.status = afterRetry(t.status, status)
		t.worstTry = ""
	}
	p.tried = nil
}

// abandon ends a try that has no result. Benchmarks have no event for passing.
func (p *goPackage) abandon(t *goResult, passed bool) {
	if strings.HasPrefix(t.name, "Benchmark") && (passed || bytes.Contains(t.output, []byte("/op"))) {
		p.end(t, trace.Pass)
		return
	}
	t.output = append(tail("the test started and never ended\n"), t.output...)
	p.end(t, trace.Fail)
}

// parentOf returns the test that fits and whose name is the longest start of name,
// up to a slash. A subtest's own name may hold slashes, so the names alone do not
// tell. It is nil where the outermost test is absent or does not fit.
func (p *goPackage) parentOf(name string, fits func(*goResult) bool) *goResult {
	if strings.Count(name, "/") > MaxDepth {
		return nil
	}
	var parent *goResult
	for i := range len(name) {
		if name[i] != '/' {
			continue
		}
		outer := p.byName[name[:i]]
		if outer != nil && fits(outer) {
			parent = outer
		} else if parent == nil {
			return nil
		}
	}
	return parent
}

// link finds the parents that the order of events has not shown.
func (p *goPackage) link() {
	for _, t := range p.tests {
		if t.parent == nil {
			t.parent = p.parentOf(t.name, func(*goResult) bool { return true })
		}
		if t.parent != nil {
			t.parent.hasSubtests = true
		}
	}
}

// failParents keeps a parent failed while any of its subtests is. Subtests are run
// again one at a time, so the parent's last pass may speak for just one of them.
func (p *goPackage) failParents() {
	for _, t := range p.tests {
		for outer := t.parent; outer != nil && t.status == trace.Fail; outer = outer.parent {
			if outer.status == trace.Flaky {
				outer.status = trace.Fail
			}
		}
	}
}

// parts returns the test's chain of subtests, or nil for an outermost test. With no
// parent to tell, every slash starts a subtest.
func (t *goResult) parts() []string {
	if t.parent == nil {
		return split(t.name, "/")
	}
	var parts []string
	for ; t.parent != nil; t = t.parent {
		parts = append(parts, t.name[len(t.parent.name)+1:])
	}
	parts = append(parts, t.name)
	slices.Reverse(parts)
	return parts
}

// claims returns the test's attributes. A skipped subtest has its parents' too,
// since a parent passes even where all of its subtests are skipped.
func (t *goResult) claims() []trace.Annotation {
	annotations := slices.Clip(t.annotations)
	for outer := t.parent; outer != nil && t.status == trace.Skip; outer = outer.parent {
		annotations = append(annotations, outer.annotations...)
	}
	return annotations
}

// addGoPackage adds the tests of a package that is linked and stopped.
func (r *reader) addGoPackage(p *goPackage) {
	file := r.goPackage(p.path)
	if strings.HasSuffix(file, "...") { // a pattern that matched nothing
		file = ""
	}
	p.failParents()
	for _, t := range p.tests {
		r.add(trace.Test{
			Title: t.name, File: file, Status: t.status,
			Duration: t.duration,
			Details:  trace.Details{Parts: t.parts(), Failure: t.failure, Annotations: t.claims()}.OrNil(),
		})
	}
	if p.broken != "" {
		r.failOutside(file, "", p.broken)
	}
}
