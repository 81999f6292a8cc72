package apidoc

import (
	"errors"
	"go/ast"
	"go/doc"
	"go/doc/comment"
	"go/parser"
	"go/printer"
	"go/scanner"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// ReadGo reads the exported API of the Go package in a folder. It is nil if the
// diagnostics hold an error.
func ReadGo(fsys fs.FS, dir string) (*API, trace.Diagnostics) {
	r := goReader{positions: token.NewFileSet(), api: &API{File: dir}}
	var diags trace.Diagnostics
	files, err := r.parse(fsys, dir)
	if err == nil {
		r.pkg, err = doc.NewFromFiles(r.positions, files, dir)
	}
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		diags.Errorf("api", list[0].Pos.Filename, list[0].Pos.Line, "%s; make the package compile", list[0].Msg)
		return nil, diags
	} else if err != nil {
		diags.Errorf("api", dir, 0, "%v; set `api: {go: PATH}` to the folder of a Go package", err)
		return nil, diags
	}
	r.api.Description = r.markdown(r.pkg.Doc)
	r.values(r.pkg.Consts, r.pkg.Vars)
	r.functions(r.pkg.Funcs)
	for _, t := range r.pkg.Types {
		r.add(t.Name, t.Doc, t.Decl)
		r.values(t.Consts, t.Vars)
		r.functions(t.Funcs, t.Methods)
	}
	return r.api, nil
}

type goReader struct {
	positions *token.FileSet
	pkg       *doc.Package
	api       *API
}

func (r *goReader) parse(fsys fs.FS, dir string) ([]*ast.File, error) {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return nil, err
	}
	var files []*ast.File
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			continue
		}
		source, err := textfile.Bytes(fsys, name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(r.positions, name, source, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		head := source[:r.positions.Position(file.Package).Offset]
		if !strings.Contains(string(head), "//go:build ignore") {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return nil, errors.New("there is no Go file here")
	}
	return files, nil
}

func (r *goReader) values(lists ...[]*doc.Value) {
	for _, v := range slices.Concat(lists...) {
		text := v.Doc
		// A group may describe each of its values in place of itself.
		if text == "" && !slices.ContainsFunc(v.Decl.Specs, lacksComment) {
			text = "Each is described where it is declared."
		}
		r.add(strings.Join(v.Names, ", "), text, v.Decl)
	}
}

func lacksComment(spec ast.Spec) bool {
	value, ok := spec.(*ast.ValueSpec)
	return ok && value.Doc == nil && value.Comment == nil
}

func (r *goReader) functions(lists ...[]*doc.Func) {
	for _, f := range slices.Concat(lists...) {
		receiver, _, _ := strings.Cut(strings.TrimPrefix(f.Recv, "*"), "[")
		r.add(strings.TrimPrefix(receiver+"."+f.Name, "."), f.Doc, f.Decl)
	}
}

func (r *goReader) add(name, text string, decl ast.Node) {
	var signature strings.Builder
	style := printer.Config{Mode: printer.UseSpaces, Tabwidth: 4}
	_ = style.Fprint(&signature, r.positions, decl) // it was parsed, and a Builder takes all
	at := r.positions.Position(decl.Pos())
	r.api.Declarations = append(r.api.Declarations, Function{
		Name: name, Signature: signature.String(), Description: r.markdown(text), file: at.Filename, line: at.Line,
	})
}

func (r *goReader) markdown(text string) string {
	out := r.pkg.Printer()
	out.HeadingID = func(*comment.Heading) string { return "" }
	out.DocLinkURL = func(*comment.DocLink) string { return "" }
	return string(out.Markdown(r.pkg.Parser().Parse(text)))
}
