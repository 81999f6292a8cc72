// Package apidoc reads the model of a module's API, from JSON or from a Go package.
package apidoc

import (
	"io/fs"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// API is what an API page shows. Its descriptions are Markdown.
type API struct {
	// File is the JSON file or the package's folder.
	File         string     `json:"-"`
	Description  string     `json:"description"`
	Factory      *Function  `json:"factory"`
	Methods      []Function `json:"methods"`
	Settings     []Field    `json:"settings"`
	DataContract *Contract  `json:"dataContract"`
	// Missing is what the program that wrote the model found undocumented.
	Missing []any `json:"missing"`
	// Declarations are a Go package's constants, functions and types.
	Declarations []Function `json:"-"`
}

// Function is a factory, a method, or a declaration in Go.
type Function struct {
	Name        string  `json:"name"`
	Signature   string  `json:"signature"`
	Description string  `json:"description"`
	Params      []Field `json:"params"`
	Returns     *Field  `json:"returns"`

	file string
	line int
}

// Field is a parameter, a result, a setting or a field of the data.
type Field struct {
	Name        string `json:"name"`
	Type        any    `json:"type"`
	Default     any    `json:"default"`
	Optional    bool   `json:"optional"`
	Required    bool   `json:"required"`
	Nullable    bool   `json:"nullable"`
	Description string `json:"description"`
}

// Contract describes the data that a module takes.
type Contract struct {
	Title       string  `json:"title"`
	Description string  `json:"description"`
	Fields      []Field `json:"fields"`
}

// ReadJSON reads an API model. It is nil if the diagnostics hold an error.
func ReadJSON(fsys fs.FS, name string) (*API, trace.Diagnostics) {
	var diags trace.Diagnostics
	api := &API{File: name}
	if err := textfile.ReadJSON(fsys, name, api); err != nil {
		diags.Errorf("api", name, textfile.LineOf(err), "%v; write the API model again", err)
		return nil, diags
	}
	return api, nil
}

// CodeUndocumented is the code of the diagnostics that Undocumented gives.
const CodeUndocumented = "undocumented-api"

// Undocumented reports each item that has no description.
func (a *API) Undocumented() (diags trace.Diagnostics) {
	const message = "%s has no description; document it in the source"
	need := func(description, item string) {
		if strings.TrimSpace(description) == "" {
			diags.Errorf(CodeUndocumented, a.File, 0, message, item)
		}
	}
	function := func(kind string, f Function) {
		need(f.Description, "the "+kind+" "+f.Name)
		for _, p := range f.Params {
			need(p.Description, "the parameter "+p.Name+" of "+f.Name)
		}
	}
	for _, item := range a.Missing {
		need("", Text(item))
	}
	if a.Factory != nil {
		function("factory", *a.Factory)
	}
	for _, method := range a.Methods {
		function("method", method)
	}
	for _, s := range a.Settings {
		need(s.Description, "the setting "+s.Name)
	}
	for _, d := range a.Declarations {
		if strings.TrimSpace(d.Description) == "" {
			diags.Errorf(CodeUndocumented, d.file, d.line, message, d.Name)
		}
	}
	return diags
}

// Text writes a type, a default or a missing item, which may be any JSON value.
func Text(value any) string {
	if s, ok := value.(string); ok || value == nil {
		return s
	}
	var out strings.Builder
	_ = textfile.Indented(&out, value) // it came from JSON
	return strings.Join(strings.Fields(out.String()), " ")
}
