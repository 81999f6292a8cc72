package report

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/provedby/provedby/generator/trace"
)

var (
	tapPlan      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^1\.\.(\d+)\s*(?:#.*)?$`) })
	tapDirective = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(?:^|\s)#\s*(skip|todo|time=)`) })
	tapEscapes   = strings.NewReplacer(`\#`, "#", `\\`, `\`)
)

func opensTAP(first []byte) bool {
	line := strings.TrimSpace(string(first))
	// Plain go test prints "ok", spaces and a tab.
	_, _, isPoint := cutPoint(line)
	return isPoint && !strings.Contains(line, " \t") || strings.HasPrefix(line, "TAP version ") || strings.HasPrefix(line, "Bail out!") ||
		strings.HasPrefix(line, "1..") && tapPlan().MatchString(line)
}

func cutPoint(line string) (rest string, ok, found bool) {
	rest, not := strings.CutPrefix(line, "not ")
	rest, found = strings.CutPrefix(rest, "ok")
	return rest, !not, found && (rest == "" || rest[0] == ' ' || rest[0] == '\t')
}

// tap reads the Test Anything Protocol. Subtests are indented, and come before
// the point that names them or, between braces, after it.
type tap struct {
	*reader
	levels []*tapLevel
	// last is the point that a YAML block or a comment would describe.
	last *tapPoint
	// yaml is the indentation of the open YAML block, or -1.
	yaml   int
	bailed bool
}

type tapLevel struct {
	indent  int
	planned int // or -1
	points  []*tapPoint
	// subtest is the name that a comment gave to the point that is to come.
	subtest string
}

type tapPoint struct {
	title    string
	status   trace.Status
	detail   []byte
	duration time.Duration
	braced   bool
	inner    *tapLevel
}

func (r *reader) readTAP() error {
	r.begin("tap", trace.TierUnit)
	t := &tap{reader: r, levels: []*tapLevel{{planned: -1}}, yaml: -1}
	if err := r.eachLine(t.take); err != nil {
		return err
	}
	t.finish()
	return nil
}

// finish adds the tests of one whole stream.
func (t *tap) finish() {
	if unnamed := t.leave(0); unnamed != nil {
		t.levels[0].adopt(unnamed)
	}
	top := t.levels[0]
	if top.planned < 0 && !t.bailed {
		t.refuse(t.at(errors.New("the TAP has no plan (1..N), so " + errCutOff.Error())))
	}
	t.flatten(top, nil, false)
	t.levels[0] = &tapLevel{planned: -1}
}

func (t *tap) take(raw []byte) bool {
	line := strings.TrimRight(string(raw), " \t\r\n")
	text := strings.TrimLeft(line, " \t")
	indent := len(line) - len(text)
	if t.yaml >= 0 && (text == "" || indent >= t.yaml) {
		if text == "..." && indent == t.yaml {
			t.yaml = -1
		} else {
			t.last.describe(line[min(t.yaml, len(line)):])
		}
		return true
	}
	t.yaml = -1
	rest, ok, isPoint := cutPoint(text)
	switch {
	case isPoint:
		t.point(indent, rest, ok)
	case text == "---" && t.last != nil && indent > 0:
		t.yaml = indent
	case text == "{" && t.last != nil:
		t.last.braced = true
	case strings.HasPrefix(text, "1..") && tapPlan().MatchString(text):
		level := t.enter(indent)
		planned, _ := strconv.Atoi(tapPlan().FindStringSubmatch(text)[1])
		level.planned = max(0, level.planned) + planned // streams may follow one another
	case len(text) >= 9 && strings.EqualFold(text[:9], "Bail out!"):
		t.bailed = true
		t.broke("", "", text)
		return false
	case strings.HasPrefix(line, "TAP version ") && len(t.levels[0].points) > 0:
		t.finish()
	case strings.HasPrefix(text, "# Subtest:"):
		t.last = nil
		if level := t.levels[len(t.levels)-1]; level.indent == indent {
			level.subtest = strings.TrimSpace(text[len("# Subtest:"):])
		}
	case strings.HasPrefix(text, "#") && t.last != nil && t.last.status == trace.Fail:
		t.last.describe(text[1:])
	}
	return true
}

func (t *tap) point(indent int, rest string, ok bool) {
	p := &tapPoint{status: trace.Fail}
	if ok {
		p.status = trace.Pass
	}
	if before, braced := strings.CutSuffix(rest, " {"); braced {
		rest, p.braced = before, true
	}
	if strings.Contains(rest, "#") {
		directives := tapDirective().FindAllStringSubmatchIndex(rest, -1)
		for _, at := range directives {
			if strings.EqualFold(rest[at[2]:at[3]], "time=") {
				p.duration, _ = time.ParseDuration(strings.TrimSpace(rest[at[3]:]))
			} else {
				p.status = trace.Skip
			}
		}
		if directives != nil {
			rest = rest[:directives[0][0]]
		}
	}
	rest = strings.TrimSpace(rest)
	if number, after, _ := strings.Cut(rest, " "); strings.Trim(number, "0123456789") == "" {
		rest = strings.TrimSpace(after)
	}
	p.inner = t.leave(indent)
	level := t.enter(indent)
	if rest == "-" {
		rest = ""
	}
	p.title = cmp.Or(tapEscapes.Replace(strings.TrimPrefix(rest, "- ")), "test "+strconv.Itoa(len(level.points)+1))
	level.points, level.subtest, t.last = append(level.points, p), "", p
	if len(level.points) > MaxTests {
		t.refuse(errTests)
	}
}

// enter returns the level of an indentation, and opens it if it is new.
func (t *tap) enter(indent int) *tapLevel {
	unnamed := t.leave(indent)
	level := t.levels[len(t.levels)-1]
	if level.indent < indent {
		if len(t.levels) > MaxDepth {
			t.refuse(t.at(errDepth))
		}
		level = &tapLevel{indent: indent, planned: -1}
		t.levels = append(t.levels, level)
	}
	if unnamed != nil {
		level.adopt(unnamed)
	}
	return level
}

// leave closes the levels that are deeper than indent. It returns the outermost
// of them, unless a braced point has taken it.
func (t *tap) leave(indent int) (closed *tapLevel) {
	for t.levels[len(t.levels)-1].indent > indent {
		level := t.levels[len(t.levels)-1]
		if closed != nil {
			level.adopt(closed)
		}
		t.levels, closed = t.levels[:len(t.levels)-1], level
		outer := t.levels[len(t.levels)-1]
		if n := len(outer.points); n > 0 && outer.points[n-1].braced && outer.points[n-1].inner == nil {
			outer.points[n-1].inner, closed = closed, nil
		}
	}
	return closed
}

// adopt takes in subtests whose own point never came.
func (l *tapLevel) adopt(inner *tapLevel) {
	l.points = append(l.points, &tapPoint{title: l.subtest, status: trace.Fail, inner: inner, detail: []byte("the subtests started and never ended")})
}

func (p *tapPoint) describe(line string) {
	if ms, ok := strings.CutPrefix(line, "duration_ms: "); ok {
		count, _ := strconv.ParseFloat(ms, 64)
		p.duration = span(count, time.Millisecond)
	} else if line == "type: 'suite'" && p.status == trace.Pass && (p.inner == nil || len(p.inner.points) == 0) {
		p.status = trace.Skip // an empty describe of node:test proves nothing
	} else if p.status == trace.Fail && len(p.detail) < MaxFailure {
		p.detail = append(append(p.detail, line...), '\n')
	}
}

// flatten adds the leaves below a level, and reports whether anything failed.
func (t *tap) flatten(level *tapLevel, groups []string, skipped bool) (failed bool) {
	if len(groups) > MaxDepth {
		t.refuse(errDepth)
		return true
	}
	for _, p := range level.points {
		status, detail := p.status, string(p.detail)
		if skipped {
			status = trace.Skip
		}
		failed = failed || status == trace.Fail
		describe, isHook := cutMochaHook(p.title)
		switch {
		case status == trace.Fail && isHook:
			t.broke("", describe, paragraphs(p.title, detail))
		case p.inner != nil && len(p.inner.points) > 0:
			innerFailed := t.flatten(p.inner, append(slices.Clip(groups), p.title), status == trace.Skip)
			if status == trace.Fail && (!innerFailed || strings.Contains(detail, "failureType: 'hookFailed'")) {
				t.brokeGroup(p.title, detail)
			}
			failed = failed || innerFailed
		case status == trace.Fail && groups == nil && strings.Contains(detail, "\nexitCode: "):
			// A file of node:test crashed. Its passing tests never name their file.
			t.broke("", "", p.title+"\n"+detail)
		default:
			if p.inner != nil && p.inner.planned >= 0 {
				status = worst(status, trace.Skip)
			}
			test := trace.Test{
				Title: p.title, Parts: split(p.title, " > "), Status: status, Failure: detail, Duration: max(0, p.duration),
				Groups: slices.DeleteFunc(slices.Clone(groups), func(group string) bool { return group == "" }),
			}
			if len(test.Groups) > 0 && isFile(test.Groups[0]) {
				test.File, test.Groups = test.Groups[0], test.Groups[1:]
			}
			t.add(test)
		}
	}
	if level.planned >= 0 && level.planned != len(level.points) && !t.bailed && !skipped {
		group := ""
		if groups != nil {
			group = groups[len(groups)-1]
		}
		t.brokeGroup(group, fmt.Sprintf("%d tests were planned, and %d ran", level.planned, len(level.points)))
		return true
	}
	return failed
}

// brokeGroup records the failure of a point with subtests, which node-tap and
// Vitest write for each file too.
func (t *tap) brokeGroup(title, message string) {
	if isFile(title) {
		t.broke(title, "", message)
	} else {
		t.broke("", title, message)
	}
}
