package audit

import (
	"archive/zip"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
	"github.com/provedby/provedby/internal/textfile"
)

// The limits on what a bundle unpacks to. Past freeSize, it may be at most
// MaxRatio times as large as the zip.
const (
	MaxFiles = 1_000_000
	MaxSize  = 16 << 30
	MaxRatio = 200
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
	// Source is what the bundle says of itself.
	Source Source `json:"source"`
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
	if digest != "" && !isSum(want) {
		return nil, fmt.Errorf("%q is no SHA-256; give the 64 hexadecimal digits that `export bundle` printed", digest)
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, fmt.Errorf("%w; name the zip that `provedby export bundle` wrote", err)
	}
	defer func() { _ = f.Close() }() // it was only read
	v := &Verification{}
	archive, err := v.open(f)
	if want != "" && v.Digest != "" {
		if v.Pinned = want == v.Digest; !v.Pinned {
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

func isSum(text string) bool {
	_, err := hex.DecodeString(text)
	return err == nil && len(text) == 2*sha256.Size
}

// open takes the digest, and refuses by the sizes that the zip declares. Reading
// a file fails once it yields more than that.
func (v *Verification) open(f *os.File) (*zip.Reader, error) {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > MaxSize {
		return nil, fmt.Errorf("this is no file of at most %d GiB; name the zip that `provedby export bundle` wrote", MaxSize>>30)
	}
	if v.Digest, err = sum(f); err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(f, info.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // such a file is reported as added
		return nil, fmt.Errorf("this is no zip, or it is cut off (%w); get the bundle again", err)
	}
	if len(archive.File) > MaxFiles {
		return nil, fmt.Errorf("it holds over %d files, which is the limit", MaxFiles)
	}
	limit := uint64(min(MaxSize, max(freeSize, MaxRatio*info.Size()))) //nolint:gosec // a size is not negative
	for room, i := limit, 0; i < len(archive.File); i++ {
		size := archive.File[i].UncompressedSize64
		if size > room {
			return nil, fmt.Errorf("it unpacks to over %d MiB, which is the limit for a zip of its size", limit>>20)
		}
		room -= size
	}
	return archive, nil
}

func sum(r io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, r)
	return hex.EncodeToString(hash.Sum(nil)), err
}

func (v *Verification) check(ctx context.Context, archive *zip.Reader) error {
	has := func(name string) bool {
		return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == name })
	}
	if !has(manifestFile) && !has(recipeFile) {
		return fmt.Errorf("this zip has no %s at its top, and is no bundle; name the one that `provedby export bundle` wrote", manifestFile)
	}
	var r recipe
	recipeErr := textfile.ReadJSON(archive, recipeFile, &r)
	if r.Format > bundleFormat {
		return fmt.Errorf("this bundle is of format %d, from provedby %s; upgrade provedby", r.Format, r.Provedby)
	}
	v.Source = r.Source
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

// readManifest returns the SHA-256 of each file, or nil.
func (v *Verification) readManifest(archive fs.FS) map[string]string {
	data, err := textfile.Bytes(archive, manifestFile)
	if errors.Is(err, fs.ErrNotExist) {
		v.found("missing", manifestFile, "without it, no file can be checked")
		return nil
	} else if err != nil {
		v.found("changed", manifestFile, "it cannot be read (%v)", err)
		return nil
	}
	sums := map[string]string{}
	for n, line := range strings.Split(strings.TrimSuffix(string(data), "\n"), "\n") {
		digest, name, _ := strings.Cut(line, "  ")
		if !isSum(digest) || !fs.ValidPath(name) || strings.Contains(name, `\`) || sums[name] != "" {
			v.found("changed", manifestFile, "line %d is not the SHA-256 and the name of a further file", n+1)
			return nil
		}
		sums[name] = digest
	}
	return sums
}

func (v *Verification) checkFiles(ctx context.Context, archive *zip.Reader) {
	sums := v.readManifest(archive)
	if sums == nil {
		return
	}
	v.Files = len(sums)
	start, seen := len(v.Problems), map[string]bool{}
	var listed []*zip.File
	for _, f := range archive.File {
		switch {
		case strings.HasSuffix(f.Name, "/") && f.UncompressedSize64 == 0 && fs.ValidPath(strings.TrimSuffix(f.Name, "/")):
			continue // a folder, as other programs write when they pack it again
		case seen[f.Name]:
			v.found("added", f.Name, "the zip holds it twice")
		case !f.Mode().IsRegular():
			v.found("changed", f.Name, "it is a link or a device, and no file")
		case sums[f.Name] != "":
			listed = append(listed, f)
		case f.Name != manifestFile:
			v.found("added", f.Name, "the manifest does not list it")
		}
		seen[f.Name] = true
	}
	same := make([]bool, len(listed))
	parallel.For(len(listed), func(i int) {
		if r, err := listed[i].Open(); err == nil && ctx.Err() == nil {
			got, err := sum(r)
			same[i] = errors.Join(err, r.Close()) == nil && got == sums[listed[i].Name]
		}
	})
	for i, f := range listed {
		if !same[i] {
			v.found("changed", f.Name, "its SHA-256 is not the manifest's")
		}
	}
	for name := range sums {
		if !seen[name] {
			v.found("missing", name, "the manifest lists it")
		}
	}
	slices.SortStableFunc(v.Problems[start:], func(a, b Problem) int { return cmp.Compare(a.File, b.File) })
}
