// Package textfile reads the files that users write or save.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the most that one matrix, table or evidence set may hold.
const MaxSize = 256 << 20

// Bytes reads a regular file of at most MaxSize bytes.
func Bytes(fsys fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, err
	}
	return bytesOf(fsys, name, info)
}

func bytesOf(fsys fs.FS, name string, info fs.FileInfo) ([]byte, error) {
	switch {
	case !info.Mode().IsRegular():
		return nil, errors.New("this is not a regular file; name a file")
	case info.Size() > MaxSize:
		return nil, fmt.Errorf("the file is over the limit of %d MiB; split it", MaxSize>>20)
	}
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(f)
	return data.Bytes(), errors.Join(err, f.Close())
}

// Decoded drops a byte-order mark, and turns the text after it into UTF-8.
func Decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Read returns a file's text as UTF-8. The file is UTF-8, or what its
// byte-order mark says, and holds no marker of a git conflict.
func Read(fsys fs.FS, name string) ([]byte, error) {
	data, err := Bytes(fsys, name)
	if err != nil {
		return nil, err
	}
	return textOf(data)
}

// ReadListed is Read for a file from a folder's listing. It spares a look at the
// file, which counts where there are many small ones.
func ReadListed(fsys fs.FS, name string, entry fs.DirEntry) ([]byte, error) {
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() {
		return Read(fsys, name)
	}
	data, err := bytesOf(fsys, name, info)
	if err != nil {
		return nil, err
	}
	return textOf(data)
}

func textOf(data []byte) (_ []byte, err error) {
	// No byte-order mark starts with ASCII, and decoding takes a copy.
	if len(data) > 0 && data[0] >= utf8.RuneSelf {
		data, err = io.ReadAll(Decoded(bytes.NewReader(data)))
		if err != nil {
			return nil, err
		}
	}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		bad := bytes.IndexFunc(data, func(r rune) bool { return r == utf8.RuneError || r == 0 })
		return nil, Faultf(LineAt(data, bad), `the file is not UTF-8 text; save it as UTF-8 (in Excel, "CSV UTF-8")`)
	}
	if err := CheckConflict(data); err != nil {
		return nil, err
	}
	return data, nil
}

// WithLineFeeds returns a text with "\n" for each of its line ends.
func WithLineFeeds(text []byte) string {
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n")
}
