package site

import (
	"bytes"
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
	texts, sources := map[string][]byte{}, map[string][]string{}
	for _, b := range broken {
		if _, listed := sources[b.Page]; !listed {
			sources[b.Page] = s.sourcesOf(b.Page)
		}
		file, line := b.Page, 0
		plain, _ := url.PathUnescape(b.Link)
	search:
		for _, written := range []string{b.Link, plain, path.Base(plain)} {
			for _, source := range sources[b.Page] {
				if _, read := texts[source]; !read {
					texts[source], _ = textfile.Bytes(s.p.FS, source) // it was read once, and only gives a line
				}
				if at := bytes.Index(texts[source], []byte(written)); at >= 0 && len(written) > 1 {
					file, line = source, textfile.LineAt(texts[source], at)
					break search
				}
			}
		}
		diags.Errorf("broken-link", file, line, "the link %s on %s is broken: %s", b.Link, b.Page, b.Fault)
	}
	return diags
}

// sourcesOf returns the project's files that a page's links can come from.
func (s *Site) sourcesOf(name string) (sources []string) {
	if p, ok := s.pages[name]; ok {
		sources = slices.Clone(p.sources)
	}
	for _, file := range slices.Sorted(maps.Keys(s.published)) {
		if s.published[file] == name {
			sources = append(sources, file)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(s.own)) {
		if path.Ext(file) == ".html" || isMarkdown(file) {
			sources = append(sources, path.Join(s.p.Registry.Paths.Site, file))
		}
	}
	return sources
}
