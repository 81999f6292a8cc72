package site

import (
	"path"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/clip"
	"github.com/provedby/provedby/internal/markdown"
)

// sources finds, for one page, how to show what a requirement's file says.
type sources struct {
	site     *Site
	pagePath string
	// last is kept, since the next requirement is mostly of the same file.
	last *sourceFile
}

// sourceFile is a file that declares requirements.
type sourceFile struct {
	cells
	file, url string
	// isNamed says that it is the whole matrix, which the page names at its top.
	isNamed bool
}

func (s *Site) sourcesFor(pagePath string) *sources { return &sources{site: s, pagePath: pagePath} }

// of returns the file of a requirement.
func (all *sources) of(r *trace.Requirement) *sourceFile {
	if all.last != nil && all.last.file == r.File {
		return all.last
	}
	s := all.site
	m := s.matrixOf(r)
	all.last = &sourceFile{
		cells: cells{
			resolve: s.requirementLinks(all.pagePath, m, r.File), plain: !s.hasMarkdown(r), known: map[string]string{},
		},
		file: r.File, url: s.repo.matrixURL(m, r.File), isNamed: m != nil && (m.File == r.File || m.File == ""),
	}
	return all.last
}

// matrixOf is nil for a requirement that is undeclared, or of a module that is gone.
func (s *Site) matrixOf(r *trace.Requirement) *project.Matrix {
	if r.File == "" {
		return nil
	}
	if m := s.p.Module(r.Modules[0]); m != nil {
		return m.Matrix
	}
	return nil
}

// hasMarkdown reports whether the texts of a requirement are Markdown. A spreadsheet's are not.
func (s *Site) hasMarkdown(r *trace.Requirement) bool {
	m := s.matrixOf(r)
	switch {
	case isMarkdown(r.File):
		return true
	case m == nil:
		return false
	case m.File == "":
		// Of the sources behind an extract, folders and issues have no extension.
		return isMarkdown(m.Name) || path.Ext(m.Name) == ""
	case m.IsOneFile() && path.Ext(m.File) != "":
		return false
	default:
		return source.FormatOf(s.p.FS, path.Dir(r.File), m.Reading).IsMarkdown()
	}
}

// place says where in the file a requirement is, and links that.
func (f *sourceFile) place(line int) (text, url string) {
	switch {
	case f.file == "" || (f.isNamed && line == 0):
		return "", ""
	case f.isNamed:
		return "line " + strconv.Itoa(line), atLine(f.url, line)
	default:
		return view.Place(path.Base(f.file), line), atLine(f.url, line)
	}
}

// maxHeadline is how many bytes of a statement stand for it in a list.
const maxHeadline = 120

// headline returns the title of a requirement, or else the start of its text, with no markup.
func (s *Site) headline(r *trace.Requirement) string {
	text, _, _ := strings.Cut(r.FullText(), "\n\n")
	if s.hasMarkdown(r) {
		text = markdown.Words(text)
	}
	if len(text) <= maxHeadline {
		return text
	}
	end := strings.LastIndexByte(text[:maxHeadline], ' ')
	if end < maxHeadline/2 {
		end = maxHeadline
	}
	return clip.Text(text, end)
}
