package report

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// flatten adds the tests at and below a level, and reports whether anything failed.
// groups are the titles of the points around it, and skipped says that one of them is.
func (t *tap) flatten(level *tapLevel, groups []string, skipped bool) (failed bool) {
	if len(groups) > MaxDepth {
		t.refuse(errDepth)
		return true
	}
	for _, p := range level.points {
		if skipped {
			p.status = trace.Skip
		}
		if t.addPoint(p, groups) {
			failed = true
		}
	}
	fault := level.planFault()
	if fault == "" || t.bailed || skipped {
		return failed
	}
	group := ""
	if groups != nil {
		group = groups[len(groups)-1]
	}
	t.failGroup(group, fault)
	return true
}

// addPoint adds a point as a test, or else its subtests, and reports whether anything failed.
func (t *tap) addPoint(p *tapPoint, groups []string) (failed bool) {
	failed = p.status == trace.Fail
	detail := string(p.detail)
	if failed && t.mochaStandIn("", p.title, "", paragraphs(p.title, detail)) {
		return true
	}
	isScriptFile := groups == nil && isScriptPath(p.title)
	switch {
	case p.hasSubtests():
		innerFailed := t.flatten(p.inner, append(slices.Clip(groups), p.title), p.status == trace.Skip)
		if failed && (!innerFailed || strings.Contains(detail, "failureType: 'hookFailed'")) {
			t.failGroup(p.title, detail)
		}
		return failed || innerFailed
	case failed && groups == nil && strings.Contains(detail, "\nexitCode: "):
		// A file of node:test crashed. Its passing tests never name their file.
		t.failOutside("", "", p.title+"\n"+detail)
	case failed && isScriptFile && isFile(p.title):
		t.failOutside(p.title, "", detail) // a file of Vitest's did not load
	case p.status == trace.Pass && isScriptFile: // a file with no tests
	default:
		t.add(p.test(groups))
	}
	return failed
}

func (p *tapPoint) test(groups []string) trace.Test {
	t := trace.Test{
		Title: p.title, Groups: named(slices.Clone(groups)),
		Status: p.status, Duration: max(0, p.duration),
		Details: trace.Details{Parts: split(p.title, " > "), Failure: string(p.detail)}.OrNil(),
	}
	if p.inner != nil && p.inner.plans != nil { // a group with no tests
		t.Status = worst(t.Status, trace.Skip)
	}
	if len(t.Groups) > 0 && isFile(t.Groups[0]) {
		t.File = t.Groups[0]
		t.Groups = t.Groups[1:]
	}
	return t
}

// failGroup records the failure of a point with subtests, which node-tap and
// Vitest write for each file too.
func (t *tap) failGroup(title, message string) {
	if isFile(title) {
		t.failOutside(title, "", message)
	} else {
		t.failOutside("", title, message)
	}
}
