package main

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/internal/atomicfile"
	"github.com/provedby/provedby/internal/git"
)

// function is a function or a method. Its body starts at the offset body, where fault makes it fail.
type function struct {
	file, name string
	body       int
	fault      string
}

// finders list the functions in the source of a file of each language.
var finders = map[tree.Language]func(file, source string) ([]function, error){
	tree.Go: goFunctions, tree.Python: pythonFunctions, tree.JavaScript: scriptFunctions,
}

// choose draws from the product's functions. In a Go module, those are the ones in Go.
func choose(ctx context.Context, root string, count int, seed uint64) ([]function, error) {
	list, err := git.List(ctx, root, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	onlyGo := slices.Contains(list, "go.mod")
	var all []function
	for _, name := range list {
		language := tree.LanguageOf(name)
		if finders[language] == nil || onlyGo != (language == tree.Go) || !isProduct(root, name) {
			continue
		}
		source, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return nil, err
		}
		found, err := finders[language](name, string(source))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, found...)
	}
	if len(all) == 0 || count < 1 {
		return nil, errors.New("there is no function to break")
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:min(count, len(all))], nil
}

// isProduct reports whether a source file is no test, and is built on this system.
func isProduct(root, name string) bool {
	if tree.IsTest(name) || tree.Under(name, "testdata") {
		return false
	}
	if tree.LanguageOf(name) != tree.Go {
		isComponent := slices.Contains([]string{".vue", ".svelte", ".astro"}, filepath.Ext(name))
		return !tree.Under(name, "test", "tests", "docs") && !isComponent
	}
	built, err := build.Default.MatchFile(filepath.Split(filepath.Join(root, name)))
	return err == nil && built
}

func goFunctions(file, source string) (found []function, _ error) {
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, file, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	for _, declaration := range syntax.Decls {
		if f, ok := declaration.(*ast.FuncDecl); ok && f.Body != nil {
			body := positions.Position(f.Body.Lbrace).Offset + 1
			found = append(found, function{file, f.Name.Name, body, ` panic("broken on purpose");`})
		}
	}
	return found, nil
}

// breakIn makes the function fail in the clone at root.
func (f function) breakIn(root string) (restore func() error, err error) {
	file := filepath.Join(root, f.file)
	source, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	broken := slices.Concat(source[:f.body], []byte(f.fault), source[f.body:])
	return func() error { return atomicfile.Write(file, source) }, atomicfile.Write(file, broken)
}
