package textfile

import (
	"bytes"
	"errors"
	"fmt"
)

// LineError is a fault at a line of a file.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return e.Err.Error() }
func (e *LineError) Unwrap() error { return e.Err }

// Faultf is fmt.Errorf for a fault at a line.
func Faultf(line int, format string, args ...any) error {
	return &LineError{Line: line, Err: fmt.Errorf(format, args...)}
}

// LineOf returns the line that err points at, or 0.
func LineOf(err error) int {
	if at, ok := errors.AsType[*LineError](err); ok {
		return at.Line
	}
	return 0
}

// LineAt returns the line of a byte offset, counting from 1.
func LineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:max(0, min(offset, len(data)))], []byte{'\n'})
}

// LineCounter finds the lines of many offsets in one pass over a text.
type LineCounter struct {
	Text []byte
	// lineEnds is how many stand before offset.
	offset, lineEnds int
}

// LineAt returns the line of an offset, which must not be before the last one.
func (c *LineCounter) LineAt(offset int) int {
	c.lineEnds += bytes.Count(c.Text[c.offset:offset], []byte{'\n'})
	c.offset = offset
	return c.lineEnds + 1
}
