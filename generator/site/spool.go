package site

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"sync"
)

// maxHeld is how many bytes a spool holds in memory.
const maxHeld = 4 << 20

// spool holds the pieces of a file until their order is known: the first in memory,
// and the rest in a temporary file.
type spool struct {
	mu   sync.Mutex
	held int
	file *os.File
	size int64
	// err is the first fault of the temporary file.
	err error
}

// piece is a part of the file, which can be read once.
type piece struct {
	content  io.Reader
	checksum uint32
}

func (s *spool) add(data []byte) piece {
	checksum := crc32.ChecksumIEEE(data)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held+len(data) <= maxHeld {
		s.held += len(data)
		return piece{bytes.NewReader(data), checksum}
	}
	if s.file == nil && s.err == nil {
		s.start()
	}
	if s.err == nil {
		_, s.err = s.file.Write(data)
	}
	content := io.NewSectionReader(s.file, s.size, int64(len(data)))
	s.size += int64(len(data))
	return piece{content, checksum}
}

func (s *spool) start() {
	s.file, s.err = os.CreateTemp("", "provedby-spool-")
	if s.err == nil {
		_ = os.Remove(s.file.Name()) // so that a kill leaves nothing. Windows refuses, and Close tries again
	}
}

// join returns the file. Closing it ends the spool.
func (s *spool) join(pieces []piece) (io.ReadCloser, error) {
	if s.err != nil {
		return nil, errors.Join(s.err, s.Close())
	}
	contents := make([]io.Reader, len(pieces))
	for i, p := range pieces {
		contents[i] = p.content
	}
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(contents...), s}, nil
}

// Close removes the temporary file.
func (s *spool) Close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	_ = os.Remove(s.file.Name()) // it may be gone already
	return err
}
