package site

import (
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/apidoc"
	"github.com/provedby/provedby/internal/markdown"
	"github.com/provedby/provedby/internal/textfile"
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
	pagePath, view := m.Name+"/index.html", &demoView{}
	publish := func(name, file string) string {
		if !s.isFile(file) {
			s.errorf("missing-file", s.p.Registry.File, m.Line, "%s is missing, and the demo %s needs it; add the file, or mend its name", file, pagePath)
			return ""
		}
		return urlOf(pagePath, s.copyFile(name, file))
	}
	// A library that several demos load is published once.
	for _, file := range demo.Scripts {
		view.Scripts = append(view.Scripts, publish("files/"+file, file))
	}
	for _, file := range demo.Styles {
		view.Styles = append(view.Styles, publish("files/"+file, file))
	}
	if demo.Script != "" {
		view.Scripts = append(view.Scripts, publish(m.Name+"/demo.js", demo.Script))
	}
	for _, file := range demo.Data {
		name := path.Base(file)
		if demo.DataDir != "" {
			name = strings.TrimPrefix(file, demo.DataDir+"/")
		}
		view.Data = append(view.Data, link{Text: name, URL: publish(m.Name+"/"+name, file)})
	}
	if s.isFile(dataSources) {
		view.Origin = s.documentURL(pagePath, dataSources)
	}
	return view
}

func (s *Site) addGuide(m *project.Module, head moduleView) {
	pagePath, file := m.Name+"/guide.html", s.p.GuideFile(m)
	text, err := textfile.Read(s.p.FS, file)
	if err != nil {
		s.errorf("missing-file", s.p.Registry.File, m.Line, "the guide %s cannot be read (%v); add the file, or mend its name", file, err)
	}
	view := guideView{head, m.GuideTagline, m.GuideCaution, prose(string(text), s.documentLinks(pagePath, file))}
	s.addPage(pagePath, page{Layout: "guide", Title: m.Title + ": guide", view: view, sources: []string{file}})
}

func (s *Site) addAPI(m *project.Module, api *apidoc.API, head moduleView) {
	s.report(api.Undocumented()...)
	pagePath := m.Name + "/api.html"
	maker := apiMaker{s.documentLinks(pagePath, api.File), map[string]int{}}
	view := apiView{
		Module: head, DescriptionHTML: paragraphsHTML(api.Description, maker.resolve),
		Methods: maker.functions(api.Methods...), Declarations: maker.functions(api.Declarations...), Settings: maker.fields(api.Settings...),
	}
	if api.Factory != nil {
		view.Factory = maker.functions(*api.Factory)
	}
	if c := api.DataContract; c != nil {
		view.Contract = &contractView{c.Title, paragraphsHTML(c.Description, maker.resolve), maker.fields(c.Fields...)}
	}
	s.addPage(pagePath, page{Layout: "api", Title: m.Title + ": API", view: view, sources: []string{api.File}})
}

type apiMaker struct {
	resolve markdown.Resolver
	anchors map[string]int
}

func (a apiMaker) functions(functions ...apidoc.Function) (views []functionView) {
	for _, f := range functions {
		name, _, _ := strings.Cut(f.Name, ",")
		view := functionView{
			Anchor: slug(strings.ReplaceAll(name, ".", "-"), a.anchors), Name: f.Name, Signature: f.Signature,
			DescriptionHTML: paragraphsHTML(f.Description, a.resolve), Params: a.fields(f.Params...),
		}
		if f.Returns != nil {
			view.Returns = &a.fields(*f.Returns)[0]
		}
		views = append(views, view)
	}
	return views
}

func (a apiMaker) fields(fields ...apidoc.Field) (views []fieldView) {
	for _, f := range fields {
		view := fieldView{Name: f.Name, Type: apidoc.Text(f.Type), Default: apidoc.Text(f.Default), DescriptionHTML: markdown.Cell(f.Description, a.resolve)}
		switch {
		case f.Required:
			view.Note = "required"
		case f.Optional:
			view.Note = "optional"
		case f.Nullable:
			view.Note = "may be null"
		}
		views = append(views, view)
	}
	return views
}
