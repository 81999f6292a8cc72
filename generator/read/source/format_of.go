package source

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/internal/textfile"
)

// Format names a way to write requirements. It is empty for a path that is in none.
type Format string

// The formats. Markdown stands for tables and for every kind of prose.
const (
	Markdown    Format = "Markdown"
	Spreadsheet Format = "spreadsheet"
	StrictDoc   Format = "StrictDoc"
	Doorstop    Format = "Doorstop"
	SphinxNeeds Format = "sphinx-needs"
	ReqIF       Format = "ReqIF"
	Records     Format = "records"
)

// doorstopSettings is the file that makes a folder a Doorstop document.
const doorstopSettings = registry.DoorstopSettings

// IsMarkdown reports whether the texts of a format are Markdown. Any other is shown as it is.
func (f Format) IsMarkdown() bool { return f == Markdown || f == Doorstop }

// FormatOf tells the format of a file or folder, for a caller that looks for sources.
// It goes by the name, but reads the start of a YAML or JSON file, since most of
// those hold something else.
//
// A Doorstop folder is one source, with all that is below it, so a walk stops there.
// Its .doorstop.yml stands for it too.
func FormatOf(fsys fs.FS, name string, named registry.Reading) Format {
	i := slices.IndexFunc(formats, func(f format) bool { return f.matches(fsys, name) })
	switch {
	case i < 0:
		return ""
	case formats[i].name == Records:
		return formatOfData(startOf(fsys, name), named)
	}
	return formats[i].name
}

func isDoorstop(fsys fs.FS, name string) bool {
	if path.Base(name) == doorstopSettings {
		return true
	}
	_, err := fs.Stat(fsys, path.Join(name, doorstopSettings))
	return err == nil
}

// startOf returns the start of a file's text, or as much of that as can be read.
func startOf(fsys fs.FS, name string) string {
	const enough = 64 << 10
	info, err := fs.Stat(fsys, name)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := fsys.Open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }() // it was only read
	start, _ := io.ReadAll(io.LimitReader(textfile.Decoded(f), enough))
	return string(start)
}

// formatOfData tells the format of YAML or JSON by its keys: the words before its colons.
func formatOfData(start string, named registry.Reading) Format {
	var keys []string
	has := map[string]bool{}
	for piece := range strings.SplitAfterSeq(start, ":") {
		before, isKey := strings.CutSuffix(piece, ":")
		key := strings.Trim(before[strings.LastIndexAny(before, "\r\n{,")+1:], "-\"' \t")
		if isKey && !has[key] {
			has[key] = true
			keys = append(keys, key)
		}
	}
	if has["versions"] && (has["needs"] || has["current_version"]) {
		return SphinxNeeds
	}
	id, text := columnsOf(keys, named)
	if id >= 0 && text >= 0 {
		return Records
	}
	return ""
}
