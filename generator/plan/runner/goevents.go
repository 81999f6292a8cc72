package runner

import (
	"bytes"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// eventStart is how each line of `go test -json` starts, and maxHeld is how much of a line or a test is held.
	eventStart = `{"`
	maxHeld    = 1 << 20
)

// Readable passes a command's output on, and turns the events of `go test -json` in it into
// what plain `go test` prints: a line for each package, and the output of the tests that fail.
type Readable struct {
	out io.Writer
	// line is the start of a line that may be an event. inText says that the present line is none.
	line   []byte
	inText bool
	// held has the output of each test that has not ended, by package and test.
	held map[string]map[string][]byte
	// Wrote says that anything was passed on.
	Wrote bool
}

// NewReadable writes to out. Call Flush at the end.
func NewReadable(out io.Writer) *Readable {
	return &Readable{out: out, held: map[string]map[string][]byte{}}
}

// Write never fails, since a run is worth its reports even where nobody reads its output.
func (r *Readable) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		r.line = append(r.line, part...)
		ended := part[len(part)-1] == '\n'
		start := r.line[:min(len(r.line), len(eventStart))]
		r.inText = r.inText || !strings.HasPrefix(eventStart, string(start)) || len(r.line) > maxHeld
		if r.inText || ended {
			r.Flush()
		}
		r.inText = r.inText && !ended
	}
	return len(data), nil
}

// Flush passes on the line that is held.
func (r *Readable) Flush() {
	var e struct{ Action, Package, Test, Output string }
	line := r.line
	r.line = r.line[:0]
	if r.inText || json.Unmarshal(line, &e, jsontext.AllowInvalidUTF8(true)) != nil || e.Action == "" {
		r.print(line)
		return
	}
	if r.held[e.Package] == nil {
		r.held[e.Package] = map[string][]byte{}
	}
	held := r.held[e.Package]
	switch {
	case e.Test == "" && e.Output != "PASS\n":
		r.printUnended(held, e.Action == "fail" || strings.HasPrefix(e.Output, "FAIL"))
		r.print([]byte(e.Output))
	case e.Action == "fail":
		r.print(held[e.Test])
		delete(held, e.Test)
	case e.Action == "pass" || e.Action == "skip":
		delete(held, e.Test)
	case e.Test != "" && !strings.HasPrefix(e.Output, "=== ") && len(held[e.Test]) < maxHeld:
		held[e.Test] = append(held[e.Test], e.Output...)
	}
}

// printUnended prints the output of the tests that a failed package cut short, as by a panic or a timeout.
func (r *Readable) printUnended(held map[string][]byte, failed bool) {
	if !failed {
		return
	}
	for _, test := range slices.Sorted(maps.Keys(held)) {
		r.print(held[test])
	}
	clear(held)
}

func (r *Readable) print(text []byte) {
	r.Wrote = r.Wrote || len(text) > 0
	_, _ = r.out.Write(text)
}
