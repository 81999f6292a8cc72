package site

import (
	"io/fs"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

// The pages that every site has, and the one of the shared tests.
const (
	homePage         = "index.html"
	gapsPage         = "gaps.html"
	aboutPage        = "about.html"
	architecturePage = "architecture.html"
	searchPage       = "search.html"
	sharedPage       = "shared-tests.html"
)

// EvidencePage is the path of the page that has a module's requirements.
func EvidencePage(module string) string { return module + "/evidence.html" }

// RowPath is where a site shows a requirement, from its root.
func RowPath(r *trace.Requirement) string {
	return EvidencePage(r.Modules[0]) + "#" + url.PathEscape(r.ID)
}

// urlOf returns the URL by which one page reaches a path of the site. It is "" for no path.
func urlOf(from, to string) string {
	if to == "" {
		return ""
	}
	if below, ok := strings.CutPrefix(to, path.Dir(from)+"/"); ok {
		return escapePath(below)
	}
	return strings.Repeat("../", strings.Count(from, "/")) + escapePath(to)
}

// escapePath escapes colons too, which would make a relative URL look as if it had a scheme.
func escapePath(name string) string {
	return strings.ReplaceAll((&url.URL{Path: name}).EscapedPath(), ":", "%3A")
}

// webURL returns an address if it is of a web page, and otherwise "".
func webURL(address string) string {
	lower := strings.ToLower(address)
	if strings.HasPrefix(lower, "https://") || strings.HasPrefix(lower, "http://") {
		return address
	}
	return ""
}

// repoURL links a file of the project on its forge, or is "" with no repoUrl.
func (s *Site) repoURL(file string) string {
	if s.p.Registry.RepoURL == "" || !fs.ValidPath(file) {
		return ""
	}
	return s.p.Registry.RepoURL + "/blob/" + escapePath(s.p.Registry.SourceBranch) + "/" + escapePath(file)
}

// documentURL links a file on its forge or, with no repoUrl, publishes it. It is
// "" for a file that is left out.
func (s *Site) documentURL(pagePath, file string) string {
	if address := s.repoURL(file); address != "" && s.gatherer.Admits(file) {
		return address
	}
	return urlOf(pagePath, s.publishFile(file))
}

func (s *Site) fileLink(file string) *link { return &link{Text: file, URL: s.repoURL(file)} }

func (s *Site) issueLink(number int) link {
	digits := strconv.Itoa(number)
	issue := link{Text: "#" + digits}
	if base := s.p.Registry.RepoURL; base != "" {
		issue.URL = base + "/issues/" + digits
	}
	return issue
}

// matrixLink links a module's matrix, or is nil if it names none.
func (s *Site) matrixLink(m *project.Module) *link {
	name := m.SourceName()
	switch {
	case name == "":
		return nil
	case s.p.Registry.MatrixBaseURL != "":
		return &link{Text: name, URL: s.p.Registry.MatrixBaseURL + "/" + escapePath(name)}
	case isInProject(m.Matrix):
		return &link{Text: name, URL: s.repoURL(m.Matrix.File)}
	default:
		return &link{Text: name}
	}
}

// isInProject reports whether a matrix is a file of the project: no extract, and in no other checkout.
func isInProject(m *project.Matrix) bool { return m != nil && m.File != "" && !m.Outside }
