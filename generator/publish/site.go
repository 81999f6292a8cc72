package publish

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/parallel"
)

// listName is the file, in each channel's folder, that lists what was published
// there. A publish removes only what it lists.
const listName = ".provedby-files"

// settingFiles are settings of the Pages site, at the root of the branch. No
// channel owns them, so each is written only where the branch lacks it.
var settingFiles = []string{".nojekyll", "CNAME"}

// blob is the content of one file on the branch: the file name of site or, where
// site is nil, text. id is git's ID for it.
type blob struct {
	id   string
	size int64
	site fs.FS
	name string
	text string
}

func (b *blob) writeTo(w io.Writer) error {
	if b.site == nil {
		_, err := io.WriteString(w, b.text)
		return err
	}
	f, err := b.site.Open(b.name)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // it was only read
	_, err = io.CopyN(w, f, b.size)
	return err
}

// identify sets a blob's ID without asking git, which would compress even unchanged files.
func (s *scratch) identify(b *blob) error {
	hash := sha1.New()
	if s.source.ObjectFormat == "sha256" {
		hash = sha256.New()
	}
	hash.Write(fmt.Appendf(nil, "blob %d\x00", b.size))
	err := b.writeTo(hash)
	b.id = hex.EncodeToString(hash.Sum(nil))
	return err
}

// readSite returns what a channel should hold, by path on the branch.
func (s *scratch) readSite(channel Channel, site fs.FS) (map[string]*blob, error) {
	files := map[string]*blob{".nojekyll": {}}
	var list strings.Builder
	err := fs.WalkDir(site, ".", func(name string, entry fs.DirEntry, err error) error {
		// The marker stays out, or `build` would take a clone of the branch for a site that it may replace.
		if err != nil || entry.IsDir() || name == listName || name == project.OutputMarker {
			return err
		}
		path := channel.Folder() + name
		switch {
		case !channel.holds(path):
			return fmt.Errorf("%s would land in another channel's folder; "+
				"dev, pr and v cannot name a module, page or folder at the top of the site", name)
		case !entry.Type().IsRegular():
			return fmt.Errorf("%s is no plain file, and Pages serves no symbolic link; put a copy in its place", name)
		case strings.Contains(name, "\n") || strings.Contains(strings.ToLower("/"+name+"/"), "/.git/"):
			return fmt.Errorf("%q cannot be published under that name; rename or remove it", name)
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		files[path] = &blob{size: info.Size(), site: site, name: name}
		if !slices.Contains(settingFiles, path) {
			list.WriteString(name + "\n")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	files[channel.Folder()+listName] = &blob{size: int64(list.Len()), text: list.String()}
	blobs := slices.Collect(maps.Values(files))
	return files, parallel.Try(len(blobs), func(i int) error { return s.identify(blobs[i]) })
}
