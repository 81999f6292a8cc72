package site

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/site/linkcheck"
	"github.com/provedby/provedby/internal/parallel"
)

// Last is a site that was written before. The next takes from it what would come out the same.
type Last struct {
	Dir string
	// Record is what Output.Record returned for it. With none, every page is rendered.
	Record []byte
}

// record says what the files that Hugo rendered were made from. It has no time and no
// path of the machine, so that equal sites have equal records.
type record struct {
	// Shared is the digest of all that every page depends on.
	Shared string                  `json:"shared"`
	Files  map[string]renderedFile `json:"files"`
}

// renderedFile is a page, or a style sheet or script that a page brings with it.
type renderedFile struct {
	// Inputs is the digest of a planned page, and Content that of the file as it was written.
	Inputs  string          `json:"inputs,omitempty"`
	Content string          `json:"content"`
	Links   *linkcheck.Page `json:"links,omitzero"`
}

// contentDigest returns the digest of a file's bytes, or "" if they cannot be read.
func contentDigest(content io.Reader) string {
	hash := sha256.New()
	if err := copyPooled(hash, content); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Record returns what the next site needs to know of the one that was written.
func (o *Output) Record() []byte {
	data, _ := json.Marshal(o.record, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // it is plain data
	return data
}

// sharedDigest is that of all that every page depends on: the site's view, the theme,
// the project's own files, and the versions of provedby and its libraries.
func (s *Site) sharedDigest() string {
	var versions []string
	if build, known := debug.ReadBuildInfo(); known {
		for _, module := range append([]*debug.Module{&build.Main}, build.Deps...) {
			versions = append(versions, module.Version)
		}
	}
	frame, _ := s.frame() // rendering tells of any fault
	return digestOf(s.view, frame, versions)
}

// hasOwnTemplate reports whether a template of the project mentions a word other than in the site's view.
func (s *Site) hasOwnTemplate(word string) bool {
	for name, text := range s.own {
		isTemplate := strings.HasPrefix(name, "layouts/") || strings.HasSuffix(name, ".gotmpl")
		if isTemplate && bytes.Count(text, []byte(word)) > bytes.Count(text, []byte(word+".provedby.site")) {
			return true
		}
	}
	return false
}

// readsOtherViews reports whether a page may depend on more than its own view and the site's.
func (s *Site) readsOtherViews() bool { return s.hasOwnTemplate(".Data") }

// lastRecord returns the record of the last site's files, if any of them may serve for this one.
func (o *Output) lastRecord(s *Site, shared string) map[string]renderedFile {
	var last record
	// A template that makes resources may publish files of which no link tells.
	if s.readsOtherViews() || s.hasOwnTemplate("resources.") || json.Unmarshal(o.Last.Record, &last) != nil {
		return nil
	}
	if last.Shared != shared {
		return nil
	}
	return last.Files
}

// reusable returns the planned pages that the last site has as they would come out, with the
// style sheets and scripts that they link. A file that someone has changed there is not among them.
func (o *Output) reusable(s *Site, shared string) map[string]renderedFile {
	last := o.lastRecord(s, shared)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(last)), func(name string) bool {
		if p := s.pages[name]; p != nil {
			// Hugo always renders the home page.
			return p.digest != last[name].Inputs || last[name].Links == nil || name == homePage
		}
		return last[name].Links != nil || !fs.ValidPath(name)
	})
	intact := parallel.Map(names, func(name string) bool { return o.lastDigest(name) == last[name].Content })
	reused := map[string]renderedFile{}
	for i, name := range names {
		if intact[i] && s.pages[name] != nil {
			reused[name] = last[name]
		}
	}
	for i, asset := range names {
		if s.pages[asset] != nil {
			continue
		}
		for name, file := range reused {
			switch {
			case file.Links == nil || !file.Links.LinksTo(name, asset):
			case intact[i]:
				reused[asset] = last[asset]
			default:
				return nil // rendering its pages is the way to get it back
			}
		}
	}
	return reused
}

// lastDigest returns the digest of a file of the last site, or "" if that is no plain file.
func (o *Output) lastDigest(name string) string {
	file := filepath.Join(o.Last.Dir, name)
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }() // it was only read
	return contentDigest(f)
}
