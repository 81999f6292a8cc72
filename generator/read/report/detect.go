package report

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// detect skips log lines, such as npm's banner, up to the first line that opens a
// known format, and reads from there. More JSON documents may follow a first one,
// as when the reports of shards are printed one after another.
func (r *reader) detect() error {
	golang := newGoTest(r)
	blank := true // nothing but spaces has been read
	for {
		head, err := r.in.Peek(4 << 10)
		if len(head) == 0 {
			switch {
			case !errors.Is(err, io.EOF):
				return err
			case r.Format != "":
				return nil
			case blank:
				return errEmpty
			}
			return errUnknown
		}
		head = bytes.TrimLeft(head, " \t\r")
		first, _, _ := bytes.Cut(head, []byte{'\n'})
		switch {
		case isGoEvent(first) && !hasDocumentKey(first):
			return golang.read()
		case opensMessages(first):
			return r.readMessages()
		case opensJSON(head, first):
			if err := r.readJSON(); err != nil {
				return err
			}
			blank = false
			continue
		case opensXML(first, blank):
			return r.readXML()
		case r.Format == "" && opensTAP(first):
			return r.readTAP()
		}
		line, err := r.readLine()
		if err != nil {
			return err
		}
		blank = blank && len(bytes.TrimSpace(line)) == 0
		golang.textLine(line)
	}
}

// opensJSON tells a report from a log line that starts with a bracket, or that
// is a JSON object itself. head is the input ahead, and first its first line.
func opensJSON(head, first []byte) bool {
	if len(head) == 0 {
		return false
	}
	next := bytes.TrimSpace(head[1:])
	switch head[0] {
	case '[':
		line := string(bytes.TrimSpace(first))
		return len(next) == 0 || next[0] == '{' || line == "[]" || (line == "[" && next[0] == ']')
	case '{':
		if len(next) > 0 && next[0] != '"' {
			return false
		}
		return !jsontext.Value(first).IsValid() || hasDocumentKey(first)
	}
	return false
}
