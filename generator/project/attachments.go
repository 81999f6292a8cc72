package project

import (
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/markdown"
)

// Attachment is a file that a row of a protocol links or names.
type Attachment struct {
	// Name is as the row has it. File is its path in the project, or empty if there is no such file.
	Name, File string
}

// attachmentHeaders are the columns that are there to name files, by trace.Fold.
var attachmentHeaders = []string{"attachments", "attachment", "evidence", "screenshots", "screenshot"}

// Attachments returns the files of a row, each once. A link, or a column of attachments, may
// lead anywhere in the project. Other words name only the files among the protocols: a step
// such as "edit settings.yaml" does not ask for that file to be published.
func (p *Project) Attachments(row *trace.ManualRow) (all []Attachment) {
	add := func(name, file string) {
		isSame := func(a Attachment) bool { return a.Name == name || (file != "" && a.File == file) }
		if !slices.ContainsFunc(all, isSame) {
			all = append(all, Attachment{name, file})
		}
	}
	for _, destination := range linksOf(row) {
		if name := linkedName(destination); name != "" && !p.isFolder(row, name) {
			add(name, p.findAttachment(row, name))
		}
	}
	for _, column := range row.Columns {
		if !strings.Contains(column.Value, ".") {
			continue
		}
		forFiles := slices.Contains(attachmentHeaders, trace.Fold(column.Name))
		for _, a := range p.namedIn(row, column.Value) {
			if forFiles || strings.HasPrefix(a.File, p.protocolsFolder()) {
				add(a.Name, a.File)
			}
		}
	}
	return all
}

// protocolsFolder is the folder of the protocols, with a slash after it.
func (p *Project) protocolsFolder() string {
	place := p.Registry.Paths.Protocols
	if _, isFile := p.hasTable[place]; isFile {
		place = path.Dir(place)
	}
	return place + "/"
}

// isFolder reports whether a link leads to a folder, which is no attachment.
func (p *Project) isFolder(row *trace.ManualRow, name string) bool {
	info, err := fs.Stat(p.FS, path.Join(path.Dir(row.File), name))
	return err == nil && info.IsDir()
}

// linksOf returns the destinations of a row's links: a workbook's, and those in Markdown.
func linksOf(row *trace.ManualRow) []string {
	links := slices.Clone(row.Links)
	for _, column := range row.Columns {
		if strings.Contains(column.Value, "](") {
			markdown.Cell(column.Value, func(destination string, _ bool) (string, bool) {
				links = append(links, destination)
				return "", false
			})
		}
	}
	return links
}

// linkedName returns the file that a link leads to, or "" for a web page or an anchor.
func linkedName(destination string) string {
	address, err := url.Parse(strings.ReplaceAll(destination, `\`, "/"))
	switch {
	case err != nil:
		return destination
	case address.Scheme == "file" || (address.Scheme == "" && address.Host == ""):
		return address.Path
	default:
		return ""
	}
}

// namedIn returns the files that a cell names: each item of a list, or else the item's words.
// A lone word that looks like a file is returned even if there is none.
func (p *Project) namedIn(row *trace.ManualRow, cell string) (named []Attachment) {
	for item := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(",;\n", r) }) {
		item = strings.TrimSpace(item)
		if file := p.findAttachment(row, item); file != "" {
			named = append(named, Attachment{item, file})
			continue
		}
		for word := range strings.FieldsSeq(item) {
			word = strings.TrimRight(strings.TrimLeft(word, "`\"'“(*"), "`\"'”)*.:")
			file := p.findAttachment(row, word)
			if file != "" || (word == item && looksLikeFile(word)) {
				named = append(named, Attachment{word, file})
			}
		}
	}
	return named
}

// looksLikeFile reports whether a name ends in an extension, and is no address or version.
func looksLikeFile(name string) bool {
	const longest = len(".parquet")
	ext := path.Ext(name)
	return len(ext) > 1 && len(ext) <= longest && unicode.IsLetter(rune(ext[1])) && !strings.Contains(name, "://")
}

// findAttachment looks for a file from the protocol's folder, and then from the project's. It
// finds none in a hidden folder, unless the protocol is in that folder too.
func (p *Project) findAttachment(row *trace.ManualRow, name string) string {
	if !strings.Contains(name, ".") {
		return ""
	}
	name = strings.ReplaceAll(name, `\`, "/")
	for _, folder := range []string{path.Dir(row.File), "."} {
		file := path.Join(folder, name)
		info, err := fs.Stat(p.FS, file)
		if err == nil && info.Mode().IsRegular() && !entersHidden(row.File, path.Dir(file)+"/") {
			return file
		}
	}
	return ""
}
