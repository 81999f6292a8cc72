// Package claims reads what the comments, docstrings, decorators and annotations of
// source files claim, and says which results are those of the tests that they stand on.
// Which IDs a text claims is for package trace to say.
package claims

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
	"github.com/provedby/provedby/internal/textfile"
)

// maxFileSize is the most that one source file may hold.
const maxFileSize = 16 << 20

// CodeUnread is the code of the diagnostic for a source file that cannot be read.
const CodeUnread = "unread-source"

// Options are what reading takes from the project.
type Options struct {
	Registry *registry.Registry
	Declared *trace.Declared
	// Route returns the modules that a test file belongs to.
	Route func(file string) []string
	// IsIgnored reports whether git ignores a file.
	IsIgnored func(file string) bool
	// IsElsewhere reports whether the name that a report gives is of no file that the project has or had.
	IsElsewhere func(name string) bool
}

// Read reads the files under the registry's `comments`.
func Read(fsys fs.FS, opts Options) (*Source, trace.Diagnostics) {
	roles, diags := opts.listFiles(fsys)
	names := slices.Sorted(maps.Keys(roles))
	files := make([]*file, len(names))
	parsers := sync.Pool{New: func() any { return &parser{Options: &opts} }}
	parallel.For(len(names), func(i int) {
		p, _ := parsers.Get().(*parser)
		files[i] = p.read(fsys, names[i], roles[names[i]])
		parsers.Put(p)
	})
	s := newSource(opts.IsElsewhere)
	crates := crates{fsys: fsys, names: map[string]string{}}
	mentioned := map[string]bool{}
	var ofTests []*file
	for _, f := range files {
		diags = append(diags, f.diags...)
		s.CodeLinks = append(s.CodeLinks, f.links...)
		if roles[f.name].tests {
			f.findNamespace(crates)
			ofTests = append(ofTests, f)
			diags = append(diags, f.warnOfMentions(mentioned)...)
		}
	}
	return s, append(diags, s.index(ofTests)...)
}

// read returns a file. One that cannot be read has a diagnostic, and nothing else.
func (p *parser) read(fsys fs.FS, name string, r role) *file {
	var parsed *file
	text, err := readText(fsys, name)
	if err == nil {
		parsed, err = p.parse(name, text, r)
	}
	if err == nil {
		return parsed
	}
	unread := &file{name: name, place: name}
	report := unread.diags.Warnf
	if r.tests {
		report = unread.diags.Errorf // it may hide a claim of a test that fails
	}
	report(CodeUnread, name, textfile.LineOf(err), "%v; mend it, or leave it out of the globs under `comments`", err)
	return unread
}

// readText is more lenient than textfile.Read, since old sources have Latin-1 in their
// comments, and tests have conflict markers in their strings.
func readText(fsys fs.FS, name string) (string, error) {
	data, err := textfile.Bytes(fsys, name)
	if err == nil && len(data) > 0 && data[0] >= 0x80 { // a byte-order mark
		data, err = io.ReadAll(textfile.Decoded(bytes.NewReader(data)))
	}
	if len(data) > maxFileSize {
		return "", fmt.Errorf("the file is over the limit of %d MiB", maxFileSize>>20)
	}
	return textfile.WithLineFeeds(data), err
}

// warnOfMentions reports the first ID in each annotation whose name does not say that it claims any.
func (f *file) warnOfMentions(warned map[string]bool) (diags trace.Diagnostics) {
	for _, m := range f.mentions {
		if !warned[m.annotation] {
			warned[m.annotation] = true
			diags.Warnf(trace.CodeUnclaimed, f.name, m.line, "the annotation %q holds %s, and proves nothing; "+
				"if it is there to name requirements, list it under idProperties", m.annotation, m.id)
		}
	}
	f.mentions = nil
	return diags
}

// listFiles returns the source files that the globs match, and warns of each glob that matches none.
func (opts *Options) listFiles(fsys fs.FS) (roles map[string]role, diags trace.Diagnostics) {
	roles = map[string]role{}
	reg := opts.Registry
	for key, globs := range map[string][]string{"comments.tests": reg.Comments.Tests, "comments.code": reg.Comments.Code} {
		for _, glob := range globs {
			names := opts.withoutIgnored(match(fsys, glob))
			if len(names) == 0 {
				diags.Warnf("no-source", reg.File, reg.Line(key), "%s has %s, which matches no file in a language "+
					"whose comments are read; mend the glob, or remove it", key, glob)
			}
			for _, name := range names {
				r := roles[name]
				r.tests = r.tests || key == "comments.tests"
				r.code = r.code || key == "comments.code"
				roles[name] = r
			}
		}
	}
	return roles, diags
}

// withoutIgnored leaves out built copies and libraries. A glob that matches nothing else means them.
func (opts *Options) withoutIgnored(names []string) []string {
	kept := slices.DeleteFunc(slices.Clone(names), opts.IsIgnored)
	if len(kept) == 0 {
		return names
	}
	return kept
}

// match returns the source files that a glob matches, or that are in the folder which it names.
func match(fsys fs.FS, glob string) (names []string) {
	glob = path.Clean(glob)
	base, _ := doublestar.SplitPattern(glob)
	if info, err := fs.Stat(fsys, glob); err == nil && info.IsDir() {
		base = glob
	}
	// What cannot be listed has no files, which is reported if it leaves the glob with none.
	_ = fs.WalkDir(fsys, base, func(name string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil || name == base:
		case entry.IsDir() && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir() || languageOf(name) == nil:
		case doublestar.MatchUnvalidated(glob, name) || base == glob:
			names = append(names, name)
		}
		return nil
	})
	return names
}
