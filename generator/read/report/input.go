package report

import (
	"bufio"
	"errors"
	"io"

	"github.com/provedby/provedby/internal/textfile"
)

const bufferSize = 64 << 10

// openInput returns a report's text as UTF-8, and fails once it is over MaxSize.
func openInput(r io.Reader) *bufio.Reader {
	in := bufio.NewReaderSize(&capped{r, MaxSize}, bufferSize)
	head, _ := in.Peek(1)
	if len(head) == 1 && head[0] >= 0xEF { // every byte-order mark starts so
		return bufio.NewReaderSize(textfile.Decoded(in), bufferSize)
	}
	return in
}

// capped fails once more than its limit has been read, where io.LimitReader
// would end quietly.
type capped struct {
	io.Reader
	left int64
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.left -= int64(n)
	if c.left < 0 {
		return 0, errSize
	}
	return n, err
}

// readLine returns the next line with its line end, valid until the next call.
func (r *reader) readLine() ([]byte, error) {
	line, err := r.in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		r.long = append(r.long[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			if len(r.long) > MaxValue {
				return nil, r.atLine(errValue)
			}
			line, err = r.in.ReadSlice('\n')
			r.long = append(r.long, line...)
		}
		line = r.long
	}
	if err == nil {
		r.line++
	} else if errors.Is(err, io.EOF) && len(line) > 0 {
		err = nil
	}
	return line, err
}

// eachLine hands the rest of the input to do, until it returns false.
func (r *reader) eachLine(do func(line []byte) bool) error {
	for r.err == nil {
		line, err := r.readLine()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if !do(line) {
			break
		}
	}
	return r.err
}

// atLine places err at the line that is being read.
func (r *reader) atLine(err error) error { return &textfile.LineError{Line: r.line + 1, Err: err} }
