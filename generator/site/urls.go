package site

import (
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

// The pages at the site's root.
const (
	homePage         = "index.html"
	gapsPage         = "gaps.html"
	tracePage        = "trace.html"
	aboutPage        = "about.html"
	architecturePage = "architecture.html"
	searchPage       = "search.html"
	sharedPage       = "shared-tests.html"
)

// EvidencePage is the path of the page that has a module's requirements.
func EvidencePage(module string) string { return module + "/evidence.html" }

// RowPath is where a site shows a requirement, from its root.
func RowPath(r *trace.Requirement) string {
	return escapePath(EvidencePage(r.Modules[0])) + rowAnchor(r.ID)
}

func rowAnchor(id string) string { return "#" + url.PathEscape(id) }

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

// documentURL links a file on its forge or, where it has no address, publishes it. It is
// "" for a file that is left out.
func (s *Site) documentURL(pagePath, file string) string {
	if address := s.repo.judgedURL(file); address != "" && s.gatherer.Admits(file) {
		return address
	}
	return urlOf(pagePath, s.publishFile(file))
}

func (s *Site) fileLink(file string) *link { return &link{Text: file, URL: s.repo.judgedURL(file)} }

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
	case s.repo.commit != "" && isInProject(m.Matrix) && s.repo.judgedURL(m.Matrix.File) != "":
		return &link{Text: name, URL: s.repo.judgedURL(m.Matrix.File)}
	case s.repo.matrices != "":
		return &link{Text: name, URL: s.repo.matrices + "/" + escapePath(name)}
	case isInProject(m.Matrix):
		return &link{Text: name, URL: s.repo.judgedURL(m.Matrix.File)}
	default:
		return &link{Text: name}
	}
}

// isInProject reports whether a matrix is a file of the project: no extract, and in no other checkout.
func isInProject(m *project.Matrix) bool { return m != nil && m.File != "" && !m.Outside }
