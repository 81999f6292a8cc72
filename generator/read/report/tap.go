package report

import (
	"cmp"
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
	tapDirective = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:^|\s)#\s*(skip|todo|expected failure|time=)`)
	})
	tapEscapes = strings.NewReplacer(`\#`, "#", `\\`, `\`)
)

var (
	errNoPlan    = fmt.Errorf("the TAP has no plan (1..N), so %w", errCutOff)
	errOpenPoint = fmt.Errorf("the last test lacks its line end or its closing brace, so %w", errCutOff)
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
	// openPoint says that the last outermost point still lacks its line end or its
	// closing brace. The rest might change its title or its status.
	openPoint bool
}

type tapLevel struct {
	indent int
	// plans has one count for each stream, since streams may follow one another.
	plans  []int
	points []*tapPoint
	// subtest is the name that a comment gave to the point that is to come.
	subtest string
}

type tapPoint struct {
	title string
	// number is -1 where the point has none.
	number   int
	status   trace.Status
	detail   []byte
	duration time.Duration
	braced   bool
	inner    *tapLevel
}

func (r *reader) readTAP() error {
	r.begin("tap", trace.TierUnit)
	t := &tap{reader: r, levels: []*tapLevel{{}}, yaml: -1}
	if err := r.eachLine(t.take); err != nil {
		return err
	}
	t.finish()
	return nil
}

// finish adds the tests of one whole stream.
func (t *tap) finish() {
	top := t.levels[0]
	unnamed := t.leave(0)
	if unnamed != nil {
		top.adopt(unnamed)
	}
	switch {
	case t.bailed:
	case top.plans == nil:
		t.refuse(t.at(errNoPlan))
	case t.openPoint:
		t.refuse(t.at(errOpenPoint))
	case unnamed != nil:
		t.broke("", "", "the report ends among subtests")
	}
	t.flatten(top, nil, false)
	t.levels[0] = &tapLevel{}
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
		if indent == 0 {
			t.openPoint = t.last.braced || raw[len(raw)-1] != '\n'
		}
	case line == "}":
		t.openPoint = false
	case text == "---" && t.last != nil && indent > 0:
		t.yaml = indent
	case text == "{" && t.last != nil:
		t.last.braced = true
		t.openPoint = t.openPoint || indent == 0
	case strings.HasPrefix(text, "1..") && tapPlan().MatchString(text):
		level := t.enter(indent)
		planned, _ := strconv.Atoi(tapPlan().FindStringSubmatch(text)[1])
		level.plans = append(level.plans, planned)
		t.openPoint = t.openPoint && indent > 0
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
	p := &tapPoint{status: trace.Fail, number: -1}
	if ok {
		p.status = trace.Pass
	}
	if before, braced := strings.CutSuffix(rest, " {"); braced {
		rest, p.braced = before, true
	}
	rest = p.cutNumber(p.cutDirectives(rest))
	p.inner = t.leave(indent)
	level := t.enter(indent)
	if rest == "-" {
		rest = ""
	}
	p.title = cmp.Or(tapEscapes.Replace(strings.TrimPrefix(rest, "- ")), "test "+strconv.Itoa(len(level.points)+1))
	level.points, level.subtest, t.last = append(level.points, p), "", p
	t.checkCount(len(level.points))
}

// cutDirectives applies the directives that end a point's line, and returns what
// stands before them.
func (p *tapPoint) cutDirectives(line string) string {
	if !strings.Contains(line, "#") {
		return line
	}
	directives := tapDirective().FindAllStringSubmatchIndex(line, -1)
	for _, at := range directives {
		switch strings.ToLower(line[at[2]:at[3]]) {
		case "time=":
			p.duration, _ = time.ParseDuration(strings.TrimSpace(line[at[3]:]))
		case "expected failure": // node:test says "ok" where the test did fail
			p.status = worst(p.status, trace.Skip)
		default:
			p.status = trace.Skip
		}
	}
	if directives == nil {
		return line
	}
	return line[:directives[0][0]]
}

// cutNumber takes the number that opens a point's line, and returns the rest.
func (p *tapPoint) cutNumber(line string) string {
	line = strings.TrimSpace(line)
	number, rest, _ := strings.Cut(line, " ")
	if number == "" || strings.Trim(number, "0123456789") != "" {
		return line
	}
	p.number, _ = strconv.Atoi(number) // one that is too large becomes the largest
	return strings.TrimSpace(rest)
}

// enter returns the level of an indentation, and opens it if it is new.
func (t *tap) enter(indent int) *tapLevel {
	unnamed := t.leave(indent)
	level := t.levels[len(t.levels)-1]
	if level.indent < indent {
		if len(t.levels) > MaxDepth {
			t.refuse(t.at(errDepth))
		}
		level = &tapLevel{indent: indent}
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
	l.points = append(l.points, &tapPoint{
		title: l.subtest, number: -1, status: trace.Fail, inner: inner,
		detail: []byte("the subtests started and never ended"),
	})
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
		if status == trace.Fail && t.mochaStandIn("", p.title, "", paragraphs(p.title, detail)) {
			continue
		}
		switch {
		case p.inner != nil && len(p.inner.points) > 0:
			innerFailed := t.flatten(p.inner, append(slices.Clip(groups), p.title), status == trace.Skip)
			if status == trace.Fail && (!innerFailed || strings.Contains(detail, "failureType: 'hookFailed'")) {
				t.brokeGroup(p.title, detail)
			}
			failed = failed || innerFailed
		case status == trace.Fail && groups == nil && strings.Contains(detail, "\nexitCode: "):
			// A file of node:test crashed. Its passing tests never name their file.
			t.broke("", "", p.title+"\n"+detail)
		case status == trace.Fail && groups == nil && isScriptPath(p.title) && isFile(p.title):
			t.broke(p.title, "", detail) // a file of Vitest's did not load
		case status == trace.Pass && groups == nil && isScriptPath(p.title): // a file with no tests
		default:
			if p.inner != nil && p.inner.plans != nil {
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
	if fault := level.planFault(); fault != "" && !t.bailed && !skipped {
		group := ""
		if groups != nil {
			group = groups[len(groups)-1]
		}
		t.brokeGroup(group, fault)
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
