package site

import (
	"io/fs"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/markdown"
)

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
	if url := s.repoURL(file); url != "" && s.gatherer.Admits(file) {
		return url
	}
	return urlOf(pagePath, s.publishInert("files/"+file, file))
}

func (s *Site) fileLink(file string) *link { return &link{Text: file, URL: s.repoURL(file)} }

func (s *Site) issueLink(number int) link {
	issue := link{Text: "#" + strconv.Itoa(number)}
	if base := s.p.Registry.RepoURL; base != "" {
		issue.URL = base + "/issues/" + issue.Text[1:]
	}
	return issue
}

// matrixLink links a module's matrix, or is nil if it names none.
func (s *Site) matrixLink(m *project.Module) *link {
	name := m.Module.Matrix
	switch {
	case name == "":
		return nil
	case s.p.Registry.MatrixBaseURL != "":
		return &link{Text: name, URL: s.p.Registry.MatrixBaseURL + "/" + escapePath(name)}
	case m.Matrix != nil && m.Matrix.File != "" && !m.Matrix.Outside:
		return &link{Text: name, URL: s.repoURL(m.Matrix.File)}
	default:
		return &link{Text: name}
	}
}

// target is a Markdown link's destination, taken apart.
type target struct {
	// file is decoded. rest is the query and the anchor, as they were written.
	file, rest string
}

// parseTarget takes a relative destination apart. For any other it returns the
// URL to use, which is empty for a scheme that could run code.
func parseTarget(destination string) (t target, external string, relative bool) {
	if i := strings.IndexAny(destination, ":/?#"); (i > 0 && destination[i] == ':') || strings.HasPrefix(destination, "//") {
		if scheme := strings.ToLower(destination[:i]); scheme == "" || scheme == "mailto" || scheme == "tel" || isWeb(destination) {
			external = destination
		}
		return t, external, false
	}
	t.file = destination
	if i := strings.IndexAny(destination, "?#"); i >= 0 {
		t.file, t.rest = destination[:i], destination[i:]
	}
	if plain, err := url.PathUnescape(t.file); err == nil {
		t.file = plain
	}
	return t, "", true
}

// from returns the project's file that the target names, seen from a source file.
func (t target) from(source string) string {
	if strings.HasPrefix(t.file, "/") {
		return path.Clean(t.file[1:])
	}
	return path.Join(path.Dir(source), t.file)
}

// locate resolves a relative link in a document. It is tried from the published
// page, then from the source file. A link that is right as it stands, or that
// leads nowhere, is not moved; the link check reports the second kind. One that
// is moved to neither Path nor URL is a file with no address, or one that is left
// out, and becomes text.
func (s *Site) locate(pagePath, source string, t target, image bool) (to link, moved bool) {
	fromPage := path.Join(path.Dir(pagePath), t.file)
	if t.file == "" || (!strings.HasPrefix(t.file, "/") && s.willHave(fromPage)) {
		return to, false
	}
	file := t.from(source)
	if name, ok := s.published[file]; ok {
		return link{Path: name}, true
	}
	if _, err := fs.Stat(s.p.FS, file); err != nil {
		return to, !s.keepLinked(fromPage)
	}
	if image && project.IsImage(file) {
		return link{Path: s.publishInert("files/"+file, file)}, true
	}
	if to.URL = s.repoURL(file); to.URL != "" {
		to.URL += t.rest
	}
	return to, true
}

// willHave reports whether the site has a page or a file at a path, as far as
// that is known before any page is planned.
func (s *Site) willHave(name string) bool {
	return s.foreseen[name] || s.foreseen[path.Join(name, "index.html")]
}

// documentLinks resolves the links of a document that is shown on a page.
func (s *Site) documentLinks(pagePath, source string) markdown.Resolver {
	return func(destination string, image bool) (string, bool) {
		t, external, relative := parseTarget(destination)
		if !relative {
			return external, false
		}
		to, moved := s.locate(pagePath, source, t, image)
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
// project is published. Any other relative link is the matrix's own affair.
func (s *Site) requirementLinks(pagePath string, m *project.Matrix) markdown.Resolver {
	return func(destination string, image bool) (string, bool) {
		t, external, relative := parseTarget(destination)
		if !relative || m == nil {
			return external, false
		}
		if file := t.from(m.File); image && m.File != "" && !m.Outside && project.IsImage(file) && s.isFile(file) {
			picture := urlOf(pagePath, s.publishInert("files/"+file, file))
			return picture, picture != ""
		}
		base, err := url.Parse(s.p.Registry.MatrixBaseURL + "/" + escapePath(m.Name))
		if err != nil || s.p.Registry.MatrixBaseURL == "" || destination == "" {
			return "", false
		}
		resolved, err := base.Parse(destination)
		if err != nil {
			return "", false
		}
		return resolved.String(), false
	}
}
