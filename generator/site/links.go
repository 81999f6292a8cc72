package site

import (
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/site/linkcheck"
	"github.com/provedby/provedby/internal/markdown"
)

// target is the destination of a relative Markdown link.
type target struct {
	// file is decoded. rest is the query and the anchor, as they were written.
	file, rest string
}

func parseTarget(destination string) target {
	end := strings.IndexAny(destination, "?#")
	if end < 0 {
		end = len(destination)
	}
	return target{linkcheck.Unescape(destination[:end]), destination[end:]}
}

// from returns the project's file that the target names in a document.
func (t target) from(document string) string {
	if fromRoot, ok := strings.CutPrefix(t.file, "/"); ok {
		return path.Clean(fromRoot)
	}
	return path.Join(path.Dir(document), t.file)
}

// safeURL returns an external link, or "" if its scheme could run code.
func safeURL(destination string) string {
	scheme, _, _ := strings.Cut(strings.ToLower(destination), ":")
	if strings.HasPrefix(destination, "//") || scheme == "mailto" || scheme == "tel" {
		return destination
	}
	return webURL(destination)
}

// locate finds where a relative link of a document leads, when the document is
// shown on a page. The link is tried from the page, and then from the document's file.
//
// A link that is right as it stands is not moved. Nor is one that leads nowhere,
// which the link check reports. A link that is moved and has neither Path nor URL
// becomes text: its file has no address, or is left out.
func (s *Site) locate(pagePath, document string, t target, image bool) (to link, moved bool) {
	fromPage := path.Join(path.Dir(pagePath), t.file)
	if t.file == "" || (!strings.HasPrefix(t.file, "/") && hasPath(s.expected, fromPage)) {
		return link{}, false
	}
	file := t.from(document)
	if name, ok := s.published[file]; ok {
		return link{Path: name}, true
	}
	if _, err := fs.Stat(s.p.FS, file); err != nil {
		return link{}, !s.keepLinked(fromPage)
	}
	if image && project.IsImage(file) {
		return link{Path: s.publishFile(file)}, true
	}
	if address := s.repo.url(file); address != "" {
		return link{URL: address + t.rest}, true
	}
	return link{}, true
}

// hasPath reports whether a set holds a path or, if that is a folder, its index page.
func hasPath(set map[string]bool, name string) bool {
	return set[name] || set[path.Join(name, "index.html")]
}

// keepLinked reports whether a link to a path of the site may stay, which it may
// not if the file is left out. It publishes a linked file of an evidence folder,
// since no test need name that file.
func (s *Site) keepLinked(name string) bool {
	module, rest, ok := strings.Cut(name, "/evidence/")
	if ok && s.p.Module(module) != nil {
		file := s.p.ArtifactFile(project.Artifact{Set: module, Name: rest})
		if s.isFile(file) {
			return s.publishInert(name, file) != ""
		}
	}
	return !hasPath(s.withheld, name)
}

// documentLinks resolves the links of a document that is shown on a page.
func (s *Site) documentLinks(pagePath, document string) markdown.Resolver {
	return func(destination string, image bool) (string, bool) {
		if linkcheck.IsExternal(destination) {
			return safeURL(destination), false
		}
		t := parseTarget(destination)
		to, moved := s.locate(pagePath, document, t, image)
		switch {
		case !moved:
			return destination, image
		case to.Path != "":
			return urlOf(pagePath, to.Path) + t.rest, image
		default:
			return to.URL, false
		}
	}
}

// requirementLinks resolves the links in a matrix's cells. An image in the
// project is published. Any other relative link goes, unchecked, below matrixBaseUrl.
func (s *Site) requirementLinks(pagePath string, m *project.Matrix, document string) markdown.Resolver {
	return func(destination string, image bool) (string, bool) {
		if linkcheck.IsExternal(destination) {
			return safeURL(destination), false
		}
		if m == nil {
			return "", false
		}
		file := parseTarget(destination).from(document)
		if image && isInProject(m) && project.IsImage(file) && s.isFile(file) {
			picture := urlOf(pagePath, s.publishFile(file))
			return picture, picture != ""
		}
		base, err := url.Parse(s.repo.underMatrices(m, document))
		if err != nil || base.Host == "" || destination == "" {
			return "", false
		}
		resolved, err := base.Parse(destination)
		if err != nil {
			return "", false
		}
		return resolved.String(), false
	}
}

// contentLinks tells the theme's render hooks where the links of the project's
// own pages lead, by content file and then by destination. It lists those that are moved.
func (s *Site) contentLinks() map[string]map[string]link {
	all := map[string]map[string]link{}
	for name, data := range s.own {
		content, ok := strings.CutPrefix(name, "content/")
		if !ok || !isMarkdown(name) {
			continue
		}
		moves := map[string]link{}
		add := func(destination string, image bool) {
			if linkcheck.IsExternal(destination) {
				return
			}
			t := parseTarget(destination)
			to, moved := s.locate(contentPage(content), path.Join(s.p.Registry.Paths.Site, name), t, image)
			if to.Path != "" {
				to.Path = escapePath(to.Path) + t.rest
			}
			if moved {
				moves[destination] = to
			}
		}
		for _, node := range markdown.Find[ast.Node](markdown.Parse(string(data)).Root) {
			switch n := node.(type) {
			case *ast.Link:
				add(string(n.Destination), false)
			case *ast.Image:
				add(string(n.Destination), true)
			}
		}
		all[content] = moves
	}
	return all
}
