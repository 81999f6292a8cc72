package gitfs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strings"
	"sync"
)

// blobs reads content from one `git cat-file --batch`, started on first use.
type blobs struct {
	mu     sync.Mutex
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr bytes.Buffer
	// err ends all reading: after a fault, answers no longer match requests.
	err error
}

func (b *blobs) read(e *entry) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err == nil && b.out == nil {
		b.err = b.start()
	}
	if b.err != nil {
		return nil, b.err
	}
	data, err := b.ask(e)
	if err != nil {
		_ = b.cmd.Process.Kill() // it may be gone already
		_ = b.cmd.Wait()         // its message says more than its status
		b.err = fmt.Errorf("git cat-file: %w", err)
		message := strings.TrimSpace(b.stderr.String())
		if message != "" {
			b.err = fmt.Errorf("git cat-file: %s", message)
		}
	}
	return data, b.err
}

func (b *blobs) start() (err error) {
	b.cmd.Stderr = &b.stderr
	b.in, err = b.cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := b.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	b.out = bufio.NewReaderSize(out, 64<<10)
	return b.cmd.Start()
}

func (b *blobs) ask(e *entry) ([]byte, error) {
	if _, err := io.WriteString(b.in, e.id+"\n"); err != nil {
		return nil, err
	}
	header, err := b.out.ReadString('\n')
	if err != nil {
		return nil, err
	}
	if header != fmt.Sprintf("%s blob %d\n", e.id, e.size) {
		return nil, errors.New(strings.TrimSpace(header))
	}
	data := make([]byte, e.size+1) // a line end follows the content
	if _, err := io.ReadFull(b.out, data); err != nil {
		return nil, err
	}
	return data[:e.size], nil
}

func (b *blobs) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	running := b.err == nil && b.out != nil
	b.err = fs.ErrClosed
	if !running {
		return nil
	}
	return errors.Join(b.in.Close(), b.cmd.Wait())
}
