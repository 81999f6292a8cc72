package site

import (
	"fmt"
	"path"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/textfile"
)

// placeDocuments reads the project's site folder, and notes where each document
// will be published, so that links between them can be resolved.
func (s *Site) placeDocuments() {
	sections := s.readSiteFolder()
	for _, m := range s.live {
		if m.Coverage != nil {
			s.published[m.Coverage.File] = EvidencePage(m.Name)
		}
		if m.Guide != "" {
			s.placeGuide(m)
		}
		// Where the project has pages beside a module's, Hugo must not write an index over the module's.
		index := "content/" + m.Name + "/_index.md"
		if sections[m.Name] && s.own[index] == nil {
			s.own[index] = fmt.Appendf(nil, "---\ntitle: %q\nbuild: {render: link, list: never}\n---\n", m.Title)
		}
		for _, name := range []string{overviewTab, evidenceTab, apiTab} {
			s.expected[m.Name+"/"+name] = true
		}
	}
	for _, name := range s.published {
		s.expected[name] = true
	}
	for _, name := range []string{homePage, gapsPage, aboutPage, architecturePage, searchPage} {
		s.expected[name] = true
	}
	if s.p.HasLevels() {
		s.expected[tracePage] = true
	}
}

// placeGuide publishes a guide's figures, which are in the folder of the guide's name.
func (s *Site) placeGuide(m *project.Module) {
	guide := s.p.GuideFile(m)
	s.published[guide] = m.Name + "/" + guideTab
	figures := trimExt(guide)
	for _, file := range s.p.Files(figures) {
		name := m.Name + "/guide" + strings.TrimPrefix(file, figures)
		s.published[file] = s.publishInert(name, file)
		s.withheld[name] = s.published[file] == ""
	}
}

// readSiteFolder takes in the project's own Hugo folders, and returns the sections of its content.
func (s *Site) readSiteFolder() (sections map[string]bool) {
	root := s.p.Registry.Paths.Site
	sections = map[string]bool{}
	content := contentFiles(s.p)
	for _, folder := range []string{"content", "layouts", "assets", "static"} {
		for _, file := range s.p.Files(path.Join(root, folder)) {
			name := strings.TrimPrefix(file, root+"/")
			rest := strings.TrimPrefix(name, folder+"/")
			switch folder {
			case "static":
				s.published[file] = s.publishAsIs(rest, file)
				s.withheld[rest] = s.published[file] == ""
			case "content":
				if !s.readOwnFile(name, file) {
					s.published[file] = ""
					s.withheld[contentPath(rest, content)] = true
					continue
				}
				section, _, _ := strings.Cut(rest, "/")
				sections[section] = true
				s.published[file] = contentPath(rest, content)
			default:
				s.readOwnFile(name, file)
			}
		}
	}
	return sections
}

// readOwnFile takes in a file that Hugo reads, and reports whether it could.
func (s *Site) readOwnFile(name, file string) bool {
	if !s.gatherer.Admits(file) {
		return false
	}
	data, err := textfile.Bytes(s.p.FS, file)
	if err != nil {
		s.unreadable(file, err)
		return false
	}
	s.own[name] = data
	return true
}
