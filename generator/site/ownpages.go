package site

import (
	"path"
	"slices"
	"strings"

	"github.com/gohugoio/hugo/common/paths"

	"github.com/provedby/provedby/generator/project"
)

// contentPage is where Hugo publishes a page of the content folder, unless its
// front matter moves it. In a page's path, Hugo turns spaces into hyphens and drops most marks.
func contentPage(name string) string {
	stem := paths.Sanitize(trimExt(name))
	dir, base := path.Split(stem)
	switch {
	case base == "_index":
		return dir + "index.html"
	case base == "index" && dir != "":
		return path.Clean(dir) + ".html"
	default:
		return stem + ".html"
	}
}

// contentPath is where Hugo publishes any file of the content folder, which has the files in all.
// One that is no page keeps its name, below the path of the section or bundle that it belongs to.
func contentPath(name string, all map[string]bool) string {
	if isMarkdown(name) {
		return contentPage(name)
	}
	owner := path.Dir(name)
	for strings.Contains(owner, "/") && !all[owner+"/index.md"] && !all[owner+"/_index.md"] {
		owner = path.Dir(owner)
	}
	return path.Join(paths.Sanitize(owner), strings.TrimPrefix(name, owner+"/"))
}

// contentFiles returns the paths in a project's content folder.
func contentFiles(p *project.Project) map[string]bool {
	folder := path.Join(p.Registry.Paths.Site, "content")
	all := map[string]bool{}
	for _, file := range p.Files(folder) {
		all[strings.TrimPrefix(file, folder+"/")] = true
	}
	return all
}

// hasContent reports whether the project's own content makes a page.
func (s *Site) hasContent(pagePath string) bool {
	for name := range s.own {
		if rest, ok := strings.CutPrefix(name, "content/"); ok && isMarkdown(rest) && contentPage(rest) == pagePath {
			return true
		}
	}
	return false
}

// ChangesPage is the path of the page that shows what changed. A project's own changes.html stays,
// whatever the letter case of its name, since not every disk can hold both.
func ChangesPage(p *project.Project) string {
	const usual, other = "changes.html", "what-changed.html"
	static := path.Join(p.Registry.Paths.Site, "static")
	isTaken := slices.ContainsFunc(p.Files(static), func(file string) bool {
		return strings.EqualFold(file, static+"/"+usual)
	})
	for name := range contentFiles(p) {
		isTaken = isTaken || (isMarkdown(name) && strings.EqualFold(contentPage(name), usual))
	}
	if isTaken {
		return other
	}
	return usual
}
