package audit

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// The limits on what a bundle unpacks to. Past freeSize, it may be at most
// maxRatio times as large as the zip.
const (
	maxFiles = 1_000_000
	maxSize  = 16 << 30
	maxRatio = 200
	freeSize = 256 << 20
)

// Problem is a way in which a bundle is not as it was written.
type Problem struct {
	// Kind is digest, changed, missing, added, inputs or verdict.
	Kind    string `json:"kind"`
	File    string `json:"file"`
	Message string `json:"message"`
}

func (p Problem) String() string { return p.Kind + ": " + p.File + ": " + p.Message }

// Verification is what Verify found.
type Verification struct {
	Intact bool `json:"intact"`
	// Digest is the zip's SHA-256. Pinned says that one was given, and is the same.
	Digest string `json:"digest"`
	Pinned bool   `json:"pinned"`
	Files  int    `json:"files"`
	// Origin is what the bundle says of itself.
	Origin Origin `json:"source"`
	// Totals are those of the verdicts that were computed again.
	Totals   trace.Totals `json:"totals"`
	Problems []Problem    `json:"problems"`
	// Older is nil for a bundle of the present format.
	Older *Older `json:"older"`
}

func (v *Verification) found(kind, file, format string, args ...any) {
	v.Problems = append(v.Problems, Problem{kind, file, fmt.Sprintf(format, args...)})
}

// Verify checks a bundle against its manifest and against digest, if one is
// given, and computes its verdicts again. It unpacks nothing to disk. Its error
// means that the file cannot be judged at all.
func Verify(ctx context.Context, file, digest string) (*Verification, error) {
	want := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(digest)), "sha256:")
	if digest != "" && !isDigest(want) {
		return nil, fmt.Errorf("%q is no SHA-256; give the 64 hexadecimal digits that `export bundle` printed", digest)
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, fmt.Errorf("%w; name the zip %s", err, thatExportWrote)
	}
	defer func() { _ = f.Close() }() // it was only read
	v := &Verification{}
	archive, err := v.open(f)
	if want != "" && v.Digest != "" {
		v.Pinned = want == v.Digest
		if !v.Pinned {
			v.found("digest", file, "its SHA-256 is %s, not the one given", v.Digest)
		}
	}
	if err == nil {
		err = v.check(ctx, archive)
	}
	if err != nil && len(v.Problems) == 0 {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	v.Intact = len(v.Problems) == 0
	return v, ctx.Err()
}

func isDigest(text string) bool {
	_, err := hex.DecodeString(text)
	return err == nil && len(text) == 2*sha256.Size
}

const thatExportWrote = "that `provedby export bundle` wrote"

// open takes the digest of a zip, and opens it.
func (v *Verification) open(f *os.File) (*zip.Reader, error) {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil, fmt.Errorf("this is no file of at most %d GiB; name the zip %s", maxSize>>30, thatExportWrote)
	}
	v.Digest, err = digestOf(f)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(f, info.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // such a file is reported as added
		return nil, fmt.Errorf("this is no zip, or it is cut off (%w); get the bundle again", err)
	}
	return archive, checkLimits(archive, info.Size())
}

// checkLimits goes by the sizes that the zip declares. Package zip fails to read
// a file that yields more than it declared.
func checkLimits(archive *zip.Reader, zipSize int64) error {
	if len(archive.File) > maxFiles {
		return fmt.Errorf("it holds over %d files, which is the limit", maxFiles)
	}
	limit := uint64(min(maxSize, max(freeSize, maxRatio*zipSize)))
	room := limit
	for _, f := range archive.File {
		if f.UncompressedSize64 > room {
			return fmt.Errorf("it unpacks to over %d MiB, which is the limit for a zip of its size", limit>>20)
		}
		room -= f.UncompressedSize64
	}
	return nil
}

func (v *Verification) check(ctx context.Context, archive *zip.Reader) error {
	marksABundle := func(f *zip.File) bool { return f.Name == manifestFile || f.Name == recipeFile }
	if !slices.ContainsFunc(archive.File, marksABundle) {
		return fmt.Errorf("this zip has no %s at its top, and is no bundle; name the one %s",
			manifestFile, thatExportWrote)
	}
	var r recipe
	recipeErr := textfile.ReadJSON(archive, recipeFile, &r)
	if r.Format > bundleFormat {
		return fmt.Errorf("this bundle is of format %d, from provedby %s; upgrade provedby", r.Format, r.Provedby)
	}
	v.Origin = r.Origin
	v.checkFiles(ctx, archive)
	switch {
	case recipeErr != nil:
		v.found("inputs", recipeFile, "it cannot be read (%v), so no verdict was computed", recipeErr)
	case r.Format >= 1 && r.Format < bundleFormat:
		v.checkOlder(archive, &r)
	default:
		v.checkVerdicts(archive, &r)
	}
	return nil
}
