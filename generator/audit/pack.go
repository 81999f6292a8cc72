package audit

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/flate"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// contents maps a name in a bundle to where its bytes come from.
type contents map[string]member

// member is a file of fsys or, where that is nil, data.
type member struct {
	fsys fs.FS
	name string
	data []byte
}

// pack writes the files in order and with one date, then their manifest.
func pack(ctx context.Context, w io.Writer, files contents) error {
	out := bufio.NewWriterSize(w, 1<<16)
	archive := newZip(out)
	var manifest bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.ContainsAny(name, "\\\r\n") {
			return fmt.Errorf("%q cannot be unpacked on every system; rename the file", name)
		}
		sum, err := files[name].addTo(archive, name)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return fmt.Errorf("bundle %s: %w", name, err)
		}
		fmt.Fprintf(&manifest, "%x  %s\n", sum, name)
	}
	_, err := member{data: manifest.Bytes()}.addTo(archive, manifestFile)
	return errors.Join(err, archive.SetComment(bundleMark), archive.Close(), out.Flush())
}

// newZip returns a zip writer that deflates at the fastest level.
func newZip(w io.Writer) *zip.Writer {
	archive := zip.NewWriter(w)
	deflater, err := flate.NewWriter(nil, flate.BestSpeed)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		deflater.Reset(w) // a zip's files are written one after another
		return deflater, err
	})
	return archive
}

// addTo adds the member to an archive, and returns its SHA-256.
func (m member) addTo(archive *zip.Writer, name string) ([]byte, error) {
	var from io.Reader = bytes.NewReader(m.data)
	if m.fsys != nil {
		f, err := m.fsys.Open(m.name)
		if err != nil {
			return nil, err
		}
		defer func() { _ = f.Close() }() // it was only read
		from = f
	}
	const firstDay = 1<<5 | 1                                                          // 1980-01-01, which Modified would also write as a Unix time
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, ModifiedDate: firstDay} //nolint:staticcheck // see above
	if slices.Contains([]string{".png", ".jpg", ".jpeg", ".webp", ".avif", ".gif", ".mp4", ".webm", ".zip"}, strings.ToLower(path.Ext(name))) {
		header.Method = zip.Store
	}
	header.SetMode(0o644)
	to, err := archive.CreateHeader(header)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(to, hash), from)
	return hash.Sum(nil), err
}
