package report

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
)

var (
	tapDirective = regexp.MustCompile(`(?i)(?:^|\s)#\s*(skip|todo|expected failure|time=)`)
	tapEscapes   = strings.NewReplacer(`\#`, "#", `\\`, `\`)
)

// tapPoint is a line that opens with "ok" or "not ok".
type tapPoint struct {
	title string
	// number is -1 where the point has none.
	number   int
	status   trace.Status
	detail   []byte
	duration time.Duration
	// braced says that its subtests follow it, between braces.
	braced bool
	inner  *tapLevel
}

// parsePoint reads what follows "ok" or "not ok".
func parsePoint(rest string, ok bool) *tapPoint {
	p := &tapPoint{status: trace.Fail, number: -1}
	if ok {
		p.status = trace.Pass
	}
	rest, p.braced = strings.CutSuffix(rest, " {")
	rest = p.cutNumber(p.cutDirectives(rest))
	if rest != "-" {
		p.title = tapEscapes.Replace(strings.TrimPrefix(rest, "- "))
	}
	return p
}

// cutDirectives applies the directives that end a point's line, and returns what
// stands before them.
func (p *tapPoint) cutDirectives(line string) string {
	if !strings.Contains(line, "#") {
		return line
	}
	directives := tapDirective.FindAllStringSubmatchIndex(line, -1)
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

// describe takes a line of the point's YAML block, or a comment after it.
func (p *tapPoint) describe(line string) {
	milliseconds, isDuration := strings.CutPrefix(line, "duration_ms: ")
	switch {
	case isDuration:
		count, _ := strconv.ParseFloat(milliseconds, 64)
		p.duration = durationOf(count, time.Millisecond)
	case line == "type: 'suite'" && p.status == trace.Pass && !p.hasSubtests():
		p.status = trace.Skip // an empty describe of node:test proves nothing
	case p.status == trace.Fail && len(p.detail) < MaxFailure:
		p.detail = append(p.detail, line+"\n"...)
	}
}

func (p *tapPoint) hasSubtests() bool { return p.inner != nil && len(p.inner.points) > 0 }
