package site

import (
	"bytes"
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"

	"github.com/provedby/provedby/generator/site/linkcheck"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// brokenLinks reports each broken link at the line of the project that has it.
func (s *Site) brokenLinks(broken []linkcheck.Broken) (diags trace.Diagnostics) {
	texts := map[string][]byte{}
	documents := map[string][]string{}
	for _, b := range slices.DeleteFunc(broken, s.leadsToReleases) {
		if _, known := documents[b.Page]; !known {
			documents[b.Page] = s.documentsOf(b.Page)
		}
		file, line := s.findLink(b.Link, documents[b.Page], texts)
		diags.Errorf("broken-link", cmp.Or(file, b.Page), line,
			"the link %s on %s is broken: %s", b.Link, b.Page, b.Fault)
	}
	return diags
}

// findLink returns the first place in the documents that has a link: as it is,
// else decoded, else by its last part. texts keeps the documents that were read.
func (s *Site) findLink(link string, documents []string, texts map[string][]byte) (file string, line int) {
	decoded, _ := url.PathUnescape(link)
	for _, written := range []string{link, decoded, path.Base(decoded)} {
		for _, file := range documents {
			if _, known := texts[file]; !known {
				texts[file], _ = textfile.Bytes(s.p.FS, file) // without it, only the line is unknown
			}
			at := bytes.Index(texts[file], []byte(written))
			if at >= 0 && len(written) > 1 {
				return file, textfile.LineAt(texts[file], at)
			}
		}
	}
	return "", 0
}

// documentsOf returns the project's files that a page's links can come from, the likeliest first.
func (s *Site) documentsOf(name string) (documents []string) {
	if p := s.pages[name]; p != nil && p.document != "" {
		documents = append(documents, p.document)
	}
	if file := s.files[name]; file != nil && file.from != "" {
		return []string{file.from}
	}
	for _, file := range slices.Sorted(maps.Keys(s.published)) {
		if s.published[file] == name {
			documents = append(documents, file)
		}
	}
	if file := s.files[name]; file != nil {
		documents = append(documents, file.from)
	}
	for _, file := range slices.Sorted(maps.Keys(s.own)) {
		isSource := linkcheck.IsPage(file) || isMarkdown(file)
		if linkcheck.IsStyleSheet(name) {
			isSource = linkcheck.IsStyleSheet(file)
		}
		if isSource {
			documents = append(documents, path.Join(s.p.Registry.Paths.Site, file))
		}
	}
	return documents
}
