package site

import (
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/apidoc"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/markdown"
)

func (s *Site) addAPI(m *project.Module, api *apidoc.API, head moduleView) {
	s.report(api.Undocumented())
	pagePath := m.Name + "/" + apiTab
	maker := apiMaker{s.documentLinks(pagePath, api.File), anchors{}}
	v := apiView{
		Module:          head,
		DescriptionHTML: maker.html(api.Description),
		Methods:         view.Map(api.Methods, maker.function),
		Declarations:    view.Map(api.Declarations, maker.function),
		Settings:        view.Map(api.Settings, maker.field),
	}
	if api.Factory != nil {
		v.Factory = []functionView{maker.function(*api.Factory)}
	}
	if c := api.DataContract; c != nil {
		v.Contract = &contractView{c.Title, maker.html(c.Description), view.Map(c.Fields, maker.field)}
	}
	title := m.Title + ": API"
	s.indexAPI(title, pagePath, v)
	s.addPage(pagePath, page{layout: "api", title: title, view: v, document: api.File})
}

// apiMaker makes the parts of one API page.
type apiMaker struct {
	resolve markdown.Resolver
	anchors anchors
}

func (a apiMaker) html(description string) string {
	return markdown.Parse(description).Render(a.resolve)
}

func (a apiMaker) function(f apidoc.Function) functionView {
	firstName, _, _ := strings.Cut(f.Name, ",")
	function := functionView{
		Anchor: a.anchors.add(strings.ReplaceAll(firstName, ".", "-")), Name: f.Name, Signature: f.Signature,
		DescriptionHTML: a.html(f.Description), Params: view.Map(f.Params, a.field),
	}
	if f.Returns != nil {
		function.Returns = new(a.field(*f.Returns))
	}
	return function
}

func (a apiMaker) field(f apidoc.Field) fieldView {
	field := fieldView{
		Name: f.Name, Type: apidoc.Text(f.Type), Default: apidoc.Text(f.Default),
		DescriptionHTML: markdown.Cell(f.Description, a.resolve),
	}
	switch {
	case f.Required:
		field.Note = "required"
	case f.Optional:
		field.Note = "optional"
	case f.Nullable:
		field.Note = "may be null"
	}
	return field
}
