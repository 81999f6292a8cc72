package project

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
)

// codeUnreadFile is the code of the warning for a document that a glob or folder holds and that is not read.
const codeUnreadFile = "unread-file"

// documentExtensions are those of files in which people write requirements, and which no format reads.
var documentExtensions = strings.Fields(
	".doc .docx .odt .rtf .pages .pdf .xls .ods .numbers .rst .adoc .asciidoc .tex .org")

// sourceFile is a file, or a Doorstop folder, that is read as one source.
type sourceFile struct {
	at   place
	path string
	// isNamed is false for one that a glob or a folder gave.
	isNamed bool
}

// finder finds the sources of a matrix in one place.
type finder struct {
	p        *Project
	at       place
	patterns registry.Patterns
	// seen holds the paths that have been looked at.
	seen  map[string]bool
	found []sourceFile
	// documents are the Doorstop folders among found.
	documents []string
	diags     trace.Diagnostics
}

// findings are what the patterns of a matrix name.
type findings struct {
	// sources are in order, and each is there once.
	sources []sourceFile
	// missing are the patterns that name none.
	missing []string
	// excluded are the paths that a source may not include.
	excluded []sourceFile
	diags    trace.Diagnostics
}

func (p *Project) newFinder(at place, patterns registry.Patterns) *finder {
	return &finder{p: p, at: at, patterns: patterns, seen: map[string]bool{}}
}

func (p *Project) findSources(patterns registry.Patterns) (all findings) {
	for _, pattern := range patterns.Included() {
		var f *finder
		for _, at := range p.placesOf(pattern) {
			f = p.newFinder(at, patterns)
			f.addPattern(pattern)
			all.diags = append(all.diags, f.diags...)
			if len(f.found) > 0 {
				break
			}
		}
		if f == nil || len(f.found) == 0 {
			all.missing = append(all.missing, pattern)
			continue
		}
		all.sources = append(all.sources, f.found...)
		for _, glob := range patterns.Excluded() {
			for _, file := range f.glob(glob) {
				all.excluded = append(all.excluded, sourceFile{at: f.at, path: file})
			}
		}
	}
	taken := make(map[string]bool, len(all.sources))
	all.sources = slices.DeleteFunc(all.sources, func(s sourceFile) bool {
		isRepeat := taken[s.shown()]
		taken[s.shown()] = true
		return isRepeat
	})
	return all
}

func (f *finder) addPattern(pattern string) {
	file := path.Join(f.at.folder, pattern)
	info, err := fs.Stat(f.at.fsys, file)
	switch {
	case err == nil && info.IsDir():
		f.addFolder(file)
	case err != nil && registry.IsGlob(pattern):
		for _, match := range f.glob(pattern) {
			f.addMatch(pattern, match)
		}
	case err == nil || exists(f.at.fsys, file):
		// Matrices and extracts share a folder by default, so a name may be both.
		if !f.p.isExtract(f.at, file) {
			f.found = append(f.found, sourceFile{at: f.at, path: file, isNamed: true})
		}
	}
}

// glob returns the files and folders that a glob matches, in a natural order.
func (f *finder) glob(pattern string) []string {
	if !doublestar.ValidatePattern(pattern) {
		return nil // it is the name of a file that is missing
	}
	options := []doublestar.GlobOption{doublestar.WithFailOnIOErrors()}
	if strings.Contains(pattern, "**") {
		options = append(options, doublestar.WithNoFollow()) // links can lead in a circle
	}
	visible := f.at.visible(registry.NamesIn(pattern)...)
	files, err := doublestar.Glob(visible, path.Join(registry.EscapeGlob(f.at.folder), pattern), options...)
	if err != nil {
		f.diags.Errorf(codeUnreadFile, f.p.Registry.File, 0,
			"%s cannot be searched (%v); make that readable, or narrow the glob", pattern, err)
	}
	sortNaturally(files, path.Clean)
	return files
}

// addMatch adds what a glob has matched. One that ends in an extension asks for each such file to be read.
func (f *finder) addMatch(glob, file string) {
	info, err := fs.Stat(f.at.fsys, file)
	extension := path.Ext(glob)
	switch {
	case err == nil && info.IsDir():
		f.addFolder(file)
	case path.Base(file) == registry.DoorstopSettings:
		f.addFolder(path.Dir(file))
	case f.isInDocument(file):
	case extension == "" || registry.IsGlob(extension):
		f.addIfKnown(file)
	case f.isNew(file):
		f.found = append(f.found, sourceFile{at: f.at, path: file})
	}
}

// isNew reports whether a path is still to be looked at, and is not left out.
func (f *finder) isNew(file string) bool {
	if f.seen[file] {
		return false
	}
	f.seen[file] = true
	isExcluded := f.patterns.Excludes(f.at.nameOf(file)) || f.patterns.Excludes(f.at.shown(file))
	return !isExcluded && !f.p.isOwnFile(f.at, file)
}

// addFolder adds the sources in and below a folder, or the folder itself if it is Doorstop's.
func (f *finder) addFolder(folder string) {
	if !f.isNew(folder) {
		return
	}
	if exists(f.at.fsys, path.Join(folder, registry.DoorstopSettings)) {
		f.found = append(f.found, sourceFile{at: f.at, path: folder})
		f.documents = append(f.documents, folder)
		return
	}
	if f.isInDocument(folder) {
		return
	}
	entries, err := f.at.visible().ReadDir(folder)
	if err != nil {
		f.diags.Errorf(codeUnreadFile, f.at.shown(folder), 0,
			"%v; make the folder readable, or %s", err, f.exclusion(folder))
	}
	sortNaturally(entries, fs.DirEntry.Name)
	for _, entry := range entries {
		file := path.Join(folder, entry.Name())
		switch {
		case entry.IsDir():
			f.addFolder(file)
		case entry.Type() == fs.ModeSymlink && isFolder(f.at.fsys, file):
			f.warnUnread(file, "it is a link to a folder; list it under `matrix:`")
		default:
			f.addIfKnown(file)
		}
	}
}

// isInDocument reports whether a path is below a Doorstop folder, and so is read with that.
func (f *finder) isInDocument(file string) bool {
	return slices.ContainsFunc(f.documents, func(folder string) bool {
		return folder == "." || strings.HasPrefix(file, folder+"/")
	})
}

func isFolder(fsys fs.FS, name string) bool {
	info, err := fs.Stat(fsys, name)
	return err == nil && info.IsDir()
}

// addIfKnown adds a file in one of the formats. It passes over pictures, code and the like.
func (f *finder) addIfKnown(file string) {
	if slices.Contains(documentExtensions, strings.ToLower(path.Ext(file))) {
		f.warnUnread(file, "it is of no kind that can be; save it as Markdown, CSV or XLSX")
	} else if f.isNew(file) && source.IsKnown(f.at.fsys, file) {
		f.found = append(f.found, sourceFile{at: f.at, path: file})
	}
}

func (f *finder) warnUnread(file, why string) {
	if f.isNew(file) {
		f.diags.Warnf(codeUnreadFile, f.at.shown(file), 0, "this is not read, since %s, or %s", why, f.exclusion(file))
	}
}

func (f *finder) exclusion(file string) string { return exclusionOf(f.at.nameOf(file)) }

// exclusionOf is the remedy for a file that is no source.
func exclusionOf(name string) string {
	return `leave it out with "!` + name + `" in the module's list`
}

// isOwnFile reports whether a file or folder is one that provedby writes, or reads for another purpose.
func (p *Project) isOwnFile(at place, file string) bool {
	return at.outside == "" && (p.ownFiles[file] || p.isExtract(at, file))
}

// isExtract goes by a file's content, since its name may be that of a team's own records.
func (p *Project) isExtract(at place, file string) bool {
	mayBe, _ := path.Match(p.Registry.ExtractFile("*"), file)
	return at.outside == "" && mayBe && source.IsExtract(p.FS, file)
}

func (p *Project) listOwnFiles() map[string]bool {
	reg := p.Registry
	own := map[string]bool{
		reg.File: true, reg.Paths.Waivers: true, reg.Paths.Reviews: true, reg.Paths.Accepted: true,
		reg.Paths.Protocols: true, reg.EvidenceDir(registry.SharedSet): true,
	}
	for _, m := range reg.Modules {
		own[reg.CoverageFile(m.Name)] = true
		own[reg.EvidenceFile(m.Name)] = true
	}
	return own
}
