package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

func isGoName(name string) bool {
	starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return slices.ContainsFunc([]string{"Test", "Example", "Fuzz", "Benchmark"}, starts)
}

// isGoTest recognises go-junit-report, which need not write a go.version.
func isGoTest(class, name string) bool {
	if name == "[build failed]" || name == "[setup failed]" {
		return true
	}
	host, _, ok := strings.Cut(class, "/")
	isImportPath := ok && strings.Contains(host, ".") && !strings.Contains(class, " ")
	return isImportPath && (isGoName(name) || name == "Failure")
}

// goLikeParts splits a name such as TestCart/adds, in a report that does not say
// that it is Go's. Go puts no space in a name.
func goLikeParts(name string) []string {
	if !isGoName(name) || strings.Contains(name, " ") {
		return nil
	}
	return split(name, "/")
}

// addGoCase holds a case until its package ends, since a later case may be its
// parent or its retry.
func (j *junit) addGoCase(path string, status trace.Status) {
	c := &j.c
	if status == trace.Fail && (c.name == "TestMain" || !isGoName(c.name)) {
		j.failOutside(j.goPackage(path), "", c.failure)
		return
	}
	if j.golang == nil || j.golang.path != path {
		j.endGoPackage()
		j.golang = newGoPackage(path)
	}
	j.checkCount(len(j.golang.tests))
	t := j.golang.test(c.name)
	t.duration = c.duration
	if len(t.annotations) == 0 {
		t.annotations = c.annotations
	}
	j.golang.end(t, status)
	t.failure = cmp.Or(c.failure, t.failure)
}

func (j *junit) endGoPackage() {
	p := j.golang
	if p == nil {
		return
	}
	j.golang = nil
	p.link()
	// gotestsum writes reruns, and the repeats of -count and -cpu, in the same way.
	// go-junit-report numbers its suites, and gives a rerun a suite of its own.
	mayRerun := !j.suite().numbered && !slices.ContainsFunc(p.tests, isRepeated)
	p.stop(mayRerun)
	j.addGoPackage(p)
}

// isRepeated reports whether an outermost test passed more often than reruns
// explain. They stop at the first pass, but run a parent for each failed subtest.
func isRepeated(t *goResult) bool {
	isFailedParent := t.hasSubtests && t.worstTry == trace.Fail
	return t.passes > 1 && !isFailedParent && !strings.Contains(t.name, "/")
}
