package site

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/textfile"
)

// readOwn takes in the project's own Hugo folders, and notes where each of its
// documents will be published, so that links between them can be resolved.
func (s *Site) readOwn(live []*project.Module) {
	s.published, s.foreseen, s.withheld = map[string]string{}, map[string]bool{}, map[string]bool{}
	sections := s.readSiteFolder()
	for _, m := range live {
		if m.Coverage != nil {
			s.published[m.Coverage.File] = EvidencePage(m.Name)
		}
		if m.Guide != "" {
			guide := s.p.GuideFile(m)
			s.published[guide] = m.Name + "/guide.html"
			figures := strings.TrimSuffix(guide, path.Ext(guide))
			for _, file := range s.p.Files(figures) {
				name := m.Name + "/guide" + strings.TrimPrefix(file, figures)
				s.published[file] = s.publishInert(name, file)
				s.withheld[name] = s.published[file] == ""
			}
		}
		// The project's own pages may stand beside a module's, whose index is the demo.
		if index := "content/" + m.Name + "/_index.md"; sections[m.Name] && s.own[index] == nil {
			s.own[index] = fmt.Appendf(nil, "---\ntitle: %q\nbuild: {render: link, list: never}\n---\n", m.Title)
		}
		for _, name := range []string{"index.html", "evidence.html", "api.html"} {
			s.foreseen[m.Name+"/"+name] = true
		}
	}
	for _, name := range slices.Concat(slices.Collect(maps.Values(s.published)), []string{"index.html", "gaps.html", "about.html", "architecture.html", "search.html"}) {
		s.foreseen[name] = true
	}
}

// readSiteFolder takes in the project's own Hugo folders, and returns the sections of its content.
func (s *Site) readSiteFolder() (sections map[string]bool) {
	root := s.p.Registry.Paths.Site
	sections = map[string]bool{}
	for _, folder := range []string{"content", "layouts", "assets", "static"} {
		for _, file := range s.p.Files(path.Join(root, folder)) {
			name := strings.TrimPrefix(file, root+"/")
			rest := strings.TrimPrefix(name, folder+"/")
			switch {
			case folder == "static":
				s.published[file] = s.copyFile(rest, file)
				s.withheld[rest] = s.published[file] == ""
			case folder != "content":
				s.readOwnFile(name, file)
			case s.readOwnFile(name, file):
				section, _, _ := strings.Cut(rest, "/")
				sections[section] = true
				s.published[file] = contentPage(rest)
			default:
				s.published[file] = ""
				s.withheld[contentPage(rest)] = true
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
		s.errorf("unreadable", file, 0, "%v; keep the file itself in the project, not a link to it", err)
		return false
	}
	s.own[name] = data
	return true
}

// contentPage is where Hugo publishes a file of the content folder, unless its
// front matter moves it.
func contentPage(name string) string {
	if !isMarkdown(name) {
		return name
	}
	stem := strings.TrimSuffix(name, path.Ext(name))
	switch dir, base := path.Split(stem); {
	case base == "_index":
		return dir + "index.html"
	case base == "index" && dir != "":
		return path.Clean(dir) + ".html"
	default:
		return stem + ".html"
	}
}

func isMarkdown(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".md" || ext == ".markdown"
}

// hasContent reports whether the project's own content makes a page.
func (s *Site) hasContent(pagePath string) bool {
	for name := range s.own {
		if rest, ok := strings.CutPrefix(name, "content/"); ok && contentPage(rest) == pagePath {
			return true
		}
	}
	return false
}

// resolveContentLinks tells the theme's render hooks where the links of the
// project's own pages lead, if that is not to another such page.
func (s *Site) resolveContentLinks() {
	s.view.Links = map[string]map[string]link{}
	for name, data := range s.own {
		rest, ok := strings.CutPrefix(name, "content/")
		if !ok || !isMarkdown(name) {
			continue
		}
		pagePath, moves := contentPage(rest), map[string]link{}
		for destination, image := range destinations(data) {
			t, _, relative := parseTarget(destination)
			if !relative {
				continue
			}
			to, moved := s.locate(pagePath, path.Join(s.p.Registry.Paths.Site, name), t, image)
			if !moved {
				continue
			}
			if to.Path != "" {
				to.Path = escapePath(to.Path) + t.rest
			}
			moves[destination] = to
		}
		s.view.Links[rest] = moves
	}
}
