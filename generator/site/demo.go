package site

import (
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/view"
)

// dataSources is the document that says where a demo's data comes from.
const dataSources = "docs/DATA_SOURCES.md"

// admittedDemo returns a module's demo without the files that are left out. It
// is nil where the module has none, or where it could not run without them.
func (s *Site) admittedDemo(m *project.Module) *project.Demo {
	demo := s.p.Demo(m)
	if demo == nil || (demo.Script != "" && !s.gatherer.Admits(demo.Script)) {
		return nil
	}
	needsLibrary := len(demo.Scripts) > 0
	demo.Scripts = s.admitted(demo.Scripts)
	if needsLibrary && len(demo.Scripts) == 0 {
		return nil
	}
	demo.Styles = s.admitted(demo.Styles)
	demo.Data = s.admitted(demo.Data)
	return demo
}

// admitted returns the files that are not left out.
func (s *Site) admitted(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !s.gatherer.Admits(file) })
}

// demo publishes a demo's files. They are the project's own code, and go out as they are.
func (s *Site) demo(m *project.Module, demo *project.Demo) *demoView {
	if demo == nil {
		return nil
	}
	pagePath := m.Name + "/" + overviewTab
	publish := func(name, file string) string {
		if !s.isFile(file) {
			s.errorf("missing-file", s.p.Registry.File, m.Line,
				"%s is missing, and the demo %s needs it; add the file, or mend its name", file, pagePath)
			return ""
		}
		return urlOf(pagePath, s.publishAsIs(name, file))
	}
	// A library goes outside the module's folder, so that several demos share one copy.
	publishLibrary := func(file string) string {
		if !s.p.IsInBundle(file) {
			return publish("files/"+file, file)
		}
		// Others may load the built library from the site, so it keeps its path.
		return publish(file, file)
	}
	v := &demoView{Scripts: view.Map(demo.Scripts, publishLibrary), Styles: view.Map(demo.Styles, publishLibrary)}
	if demo.Script != "" {
		v.Scripts = append(v.Scripts, publish(m.Name+"/demo.js", demo.Script))
	}
	for _, file := range demo.Data {
		name := path.Base(file)
		if demo.DataDir != "" {
			name = strings.TrimPrefix(file, demo.DataDir+"/")
		}
		v.Data = append(v.Data, link{Text: name, URL: publish(m.Name+"/"+name, file)})
	}
	if s.isFile(dataSources) {
		v.Origin = s.documentURL(pagePath, dataSources)
	}
	return v
}
