package main

import (
	"context"
	"errors"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/provedby/provedby/internal/atomicfile"
	"github.com/provedby/provedby/internal/git"
)

// function is a function or a method. Its body starts at the offset body.
type function struct {
	file, name string
	body       int
}

// choose draws from the functions that are built on this system, less the tests.
func choose(ctx context.Context, root string, count int, seed uint64) ([]function, error) {
	list, err := git.List(ctx, root, "ls-files", "-z", "*.go", ":!*_test.go", ":!*testdata/*")
	if err != nil {
		return nil, err
	}
	var all []function
	for _, name := range list {
		file := filepath.Join(root, name)
		built, err := build.Default.MatchFile(filepath.Split(file))
		if err != nil || !built {
			continue
		}
		positions := token.NewFileSet()
		syntax, err := parser.ParseFile(positions, file, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declaration := range syntax.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Body != nil {
				all = append(all, function{name, f.Name.Name, positions.Position(f.Body.Lbrace).Offset + 1})
			}
		}
	}
	if len(all) == 0 || count < 1 {
		return nil, errors.New("there is no function to break")
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:min(count, len(all))], nil
}

// breakIn makes the function panic in the clone at root.
func (f function) breakIn(root string) (restore func() error, err error) {
	file := filepath.Join(root, f.file)
	source, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	broken := slices.Concat(source[:f.body], []byte(` panic("broken on purpose");`), source[f.body:])
	return func() error { return atomicfile.Write(file, source) }, atomicfile.Write(file, broken)
}
