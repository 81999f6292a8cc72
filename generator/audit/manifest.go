package audit

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/provedby/provedby/internal/parallel"
	"github.com/provedby/provedby/internal/textfile"
)

// readManifest returns the SHA-256 of each file, or nil.
func (v *Verification) readManifest(archive fs.FS) map[string]string {
	data, err := textfile.Bytes(archive, manifestFile)
	if errors.Is(err, fs.ErrNotExist) {
		v.found("missing", manifestFile, "without it, no file can be checked")
		return nil
	}
	if err != nil {
		v.found("changed", manifestFile, "it cannot be read (%v)", err)
		return nil
	}
	digests := map[string]string{}
	for n, line := range strings.Split(strings.TrimSuffix(string(data), "\n"), "\n") {
		digest, name, _ := strings.Cut(line, "  ")
		if !isDigest(digest) || !fs.ValidPath(name) || strings.Contains(name, `\`) || digests[name] != "" {
			v.found("changed", manifestFile, "line %d is not the SHA-256 and the name of a further file", n+1)
			return nil
		}
		digests[name] = digest
	}
	return digests
}

// checkFiles compares the files of a zip with its manifest.
func (v *Verification) checkFiles(ctx context.Context, archive *zip.Reader) {
	digests := v.readManifest(archive)
	if digests == nil {
		return
	}
	v.Files = len(digests)
	earlier := len(v.Problems)
	seen := map[string]bool{}
	var listed []*zip.File
	for _, f := range archive.File {
		folder, isFolder := strings.CutSuffix(f.Name, "/")
		switch {
		case isFolder && f.UncompressedSize64 == 0 && fs.ValidPath(folder):
			continue // other programs write folders when they pack a bundle again
		case seen[f.Name]:
			v.found("added", f.Name, "the zip holds it twice")
		case !f.Mode().IsRegular():
			v.found("changed", f.Name, "it is a link or a device, and no file")
		case digests[f.Name] != "":
			listed = append(listed, f)
		case f.Name != manifestFile:
			v.found("added", f.Name, "the manifest does not list it")
		}
		seen[f.Name] = true
	}
	same := make([]bool, len(listed))
	parallel.For(len(listed), func(i int) {
		same[i] = ctx.Err() == nil && hasDigest(listed[i], digests[listed[i].Name])
	})
	for i, f := range listed {
		if !same[i] {
			v.found("changed", f.Name, "its SHA-256 is not the manifest's")
		}
	}
	for name := range digests {
		if !seen[name] {
			v.found("missing", name, "the manifest lists it")
		}
	}
	slices.SortStableFunc(v.Problems[earlier:], func(a, b Problem) int { return cmp.Compare(a.File, b.File) })
}

func hasDigest(f *zip.File, want string) bool {
	content, err := f.Open()
	if err != nil {
		return false
	}
	got, err := digestOf(content)
	return errors.Join(err, content.Close()) == nil && got == want
}
