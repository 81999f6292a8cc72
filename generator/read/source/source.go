// Package source reads the files that declare requirements, and the extracts
// that stand in for them.
//
// Each format is one function, in a file of its own, and one line of formats.
// The function finds the declarations in its syntax and hands each to a collector,
// which holds the rules that all formats share.
package source

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

// File is what one source holds.
type File struct {
	// Requirements are those that it declares, in order.
	Requirements []trace.Requirement
	// Mentions are the other places that may open with an ID.
	Mentions Mentions
	// NeedsNumbered says that most of its headings have numbered items, which only `numbered` would read.
	NeedsNumbered bool
	// Files are all that were read for it, where that is more than the one named: the
	// files of a Doorstop folder, or a StrictDoc document and those that it includes.
	Files []string
	// Others has the IDs of what it holds that is no requirement, such as a heading. See Unlink.
	Others map[string]bool
}

// format is a way to write requirements.
type format struct {
	name Format
	// matches reports whether a file, or a folder, is in this format.
	matches func(fsys fs.FS, name string) bool
	// read gets the columns that the registry names for the source.
	read func(fsys fs.FS, name string, named registry.Reading) (File, trace.Diagnostics)
}

// formats are tried in order.
var formats = []format{
	{Markdown, hasMarkdownName, readMarkdown},
	{Spreadsheet, hasExtension(".csv", ".tsv", ".tab", ".xlsx", ".xlsm"), readSheet},
	{StrictDoc, hasExtension(".sdoc"), readStrictDoc},
	{ReqIF, hasExtension(".reqif", ".reqifz"), readReqIF},
	{Doorstop, isDoorstop, readDoorstop},
	{Records, hasExtension(".json", ".yml", ".yaml"), readData},
}

func hasExtension(extensions ...string) func(fs.FS, string) bool {
	return func(_ fs.FS, name string) bool {
		return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
	}
}

// Read returns the requirements that a source declares, in order. It does not
// look for an ID that is declared twice: that takes the whole project.
func Read(fsys fs.FS, name string, named registry.Reading) ([]trace.Requirement, trace.Diagnostics) {
	file, diags := ReadFile(fsys, name, named)
	return file.Requirements, diags
}

// ReadFile is Read for a caller that goes on to check the source's mentions.
func ReadFile(fsys fs.FS, name string, named registry.Reading) (File, trace.Diagnostics) {
	for _, f := range formats {
		if f.matches(fsys, name) {
			return f.read(fsys, name, named)
		}
	}
	return readUnknown(fsys, name, named)
}

// IsKnown reports whether a file, or a folder, is in one of the formats.
func IsKnown(fsys fs.FS, name string) bool {
	return slices.ContainsFunc(formats, func(f format) bool { return f.matches(fsys, name) })
}

// readUnknown reads a file of no known kind as Markdown, and refuses it if that declares nothing.
func readUnknown(fsys fs.FS, name string, named registry.Reading) (File, trace.Diagnostics) {
	file, diags := readMarkdown(fsys, name, named)
	_, err := fs.Stat(fsys, name)
	if len(file.Requirements) > 0 || err != nil {
		return file, diags
	}
	diags = nil
	diags.Errorf(CodeUnknownKind, name, 1, "%s is no kind of file that can be read; "+
		"save it as Markdown (.md), CSV, TSV, XLSX, YAML, JSON, StrictDoc (.sdoc) or ReqIF", path.Base(name))
	return File{}, diags
}
