package report

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

var tapPlan = regexp.MustCompile(`^1\.\.(\d+)\s*(?:#.*)?$`)

var (
	errNoPlan    = fmt.Errorf("the TAP has no plan (1..N), so %w", errCutOff)
	errOpenPoint = fmt.Errorf("the last test lacks its line end or its closing brace, so %w", errCutOff)
)

func opensTAP(first []byte) bool {
	line := strings.TrimSpace(string(first))
	_, _, isPoint := cutPoint(line)
	isGoOutput := strings.Contains(line, " \t") // go test prints "ok", spaces and a tab
	return (isPoint && !isGoOutput) || tapPlan.MatchString(line) ||
		strings.HasPrefix(line, "TAP version ") || strings.HasPrefix(line, "Bail out!")
}

// cutPoint returns what follows "ok" or "not ok", and whether the line opens with either.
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

// tapLevel is the points at one indentation.
type tapLevel struct {
	indent int
	// plans has one count for each stream, since streams may follow one another.
	plans  []int
	points []*tapPoint
	// subtest is the name that a comment gave to the point that is to come.
	subtest string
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
		t.refuse(t.atLine(errNoPlan))
	case t.openPoint:
		t.refuse(t.atLine(errOpenPoint))
	case unnamed != nil:
		t.failOutside("", "", "the report ends among subtests")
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
	case strings.HasPrefix(text, "1..") && tapPlan.MatchString(text):
		level := t.enter(indent)
		planned, _ := strconv.Atoi(tapPlan.FindStringSubmatch(text)[1])
		level.plans = append(level.plans, planned)
		t.openPoint = t.openPoint && indent > 0
	case len(text) >= 9 && strings.EqualFold(text[:9], "Bail out!"):
		t.bailed = true
		t.failOutside("", "", text)
		return false
	case strings.HasPrefix(line, "TAP version ") && len(t.levels[0].points) > 0:
		t.finish()
	case strings.HasPrefix(text, "# Subtest:"):
		t.last = nil
		if level := t.innermost(); level.indent == indent {
			level.subtest = strings.TrimSpace(strings.TrimPrefix(text, "# Subtest:"))
		}
	case strings.HasPrefix(text, "#") && t.last != nil && t.last.status == trace.Fail:
		t.last.describe(text[1:])
	}
	return true
}

func (t *tap) point(indent int, rest string, ok bool) {
	p := parsePoint(rest, ok)
	p.inner = t.leave(indent)
	level := t.enter(indent)
	level.points = append(level.points, p)
	level.subtest = ""
	p.title = cmp.Or(p.title, "test "+strconv.Itoa(len(level.points)))
	t.last = p
	t.checkCount(len(level.points))
}

func (t *tap) innermost() *tapLevel { return t.levels[len(t.levels)-1] }

// enter returns the level of an indentation, and opens it if it is new.
func (t *tap) enter(indent int) *tapLevel {
	unnamed := t.leave(indent)
	level := t.innermost()
	if level.indent < indent {
		if len(t.levels) > MaxDepth {
			t.refuse(t.atLine(errDepth))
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
	for t.innermost().indent > indent {
		if closed != nil {
			t.innermost().adopt(closed)
		}
		closed = t.innermost()
		t.levels = t.levels[:len(t.levels)-1]
		points := t.innermost().points
		if len(points) == 0 {
			continue
		}
		if last := points[len(points)-1]; last.braced && last.inner == nil {
			last.inner = closed
			closed = nil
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
