package audit

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
)

// writeBuffer is the size of the buffer that an export is written through.
const writeBuffer = 64 << 10

// contents maps a name in a bundle to the file that has its bytes.
type contents map[string]member

type member struct {
	fsys fs.FS
	name string
}

// add adds files of fsys, in the bundle's folder dir.
func (c contents) add(dir string, fsys fs.FS, names []string) {
	for _, name := range names {
		c[dir+"/"+name] = member{fsys, name}
	}
}

// pack writes a zip of the files, in order, and then of their manifest.
func (c contents) pack(ctx context.Context, w io.Writer) error {
	out := bufio.NewWriterSize(w, writeBuffer)
	archive := newZip(out)
	var manifest bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(c)) {
		if strings.ContainsAny(name, "\\\r\n") {
			return fmt.Errorf("%q cannot be unpacked on every system; rename the file", name)
		}
		digest, err := c[name].addTo(archive, name)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return fmt.Errorf("bundle %s: %w", name, err)
		}
		fmt.Fprintf(&manifest, "%s  %s\n", digest, name)
	}
	_, err := addEntry(archive, manifestFile, &manifest)
	return errors.Join(err, archive.SetComment(bundleMark), archive.Close(), out.Flush())
}

// newZip returns a zip writer that deflates at the fastest level. This library takes half the time of compress/flate.
func newZip(w io.Writer) *zip.Writer {
	archive := zip.NewWriter(w)
	deflater, err := flate.NewWriter(nil, flate.BestSpeed)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		deflater.Reset(w) // a zip's files are written one after another
		return deflater, err
	})
	return archive
}

func (m member) addTo(archive *zip.Writer, name string) (digest string, err error) {
	f, err := m.fsys.Open(m.name)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }() // it was only read
	return addEntry(archive, name, f)
}

// compressed lists the kinds of file that deflating makes no smaller.
var compressed = strings.Fields(".png .jpg .jpeg .webp .avif .gif .mp4 .webm .zip")

// firstDay is 1980-01-01 as an MS-DOS date. Every entry has it, so that equal inputs give equal bytes.
const firstDay = 1<<5 | 1

// addEntry adds a file to an archive, and returns its SHA-256.
func addEntry(archive *zip.Writer, name string, content io.Reader) (digest string, err error) {
	//nolint:staticcheck // Modified, which replaces ModifiedDate, also writes a Unix time
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, ModifiedDate: firstDay}
	if slices.Contains(compressed, strings.ToLower(path.Ext(name))) {
		header.Method = zip.Store
	}
	header.SetMode(0o644)
	entry, err := archive.CreateHeader(header)
	if err != nil {
		return "", err
	}
	return digestOf(io.TeeReader(content, entry))
}

// copyBuffers spares each of a bundle's many small files a buffer of its own.
var copyBuffers = sync.Pool{New: func() any { return new([writeBuffer]byte) }}

// digestOf returns the SHA-256 of all that r yields, in hexadecimal.
func digestOf(r io.Reader) (string, error) {
	hash := sha256.New()
	buffer, _ := copyBuffers.Get().(*[writeBuffer]byte) // the pool holds nothing else
	defer copyBuffers.Put(buffer)
	_, err := io.CopyBuffer(hash, r, buffer[:])
	return hex.EncodeToString(hash.Sum(nil)), err
}
