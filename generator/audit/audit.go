// Package audit writes what auditors take away: the traceability matrix as CSV
// and XLSX, the whole model as JSON, the validation report, and a bundle that can
// be verified offline. It reads no clock, so equal inputs give equal bytes.
package audit

import (
	"archive/zip"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
)

// Options say what an export holds beside its project.
type Options struct {
	// Version is that of provedby.
	Version string
	Tree    project.Tree
	// FailureText includes why tests failed. That text can hold secrets.
	FailureText bool
}

// Origin says what an export was made from.
type Origin struct {
	Provedby string `json:"provedby" jsonschema:"The version that wrote it."`
	Commit   string `json:"commit" jsonschema:"The commit that was checked out, or empty outside git."`
	Dirty    bool   `json:"dirty" jsonschema:"Whether the tree had uncommitted changes."`
	Results  string `json:"results" jsonschema:"Whether the results are stored evidence, given reports or both."`
}

func originOf(p *project.Project, opts Options) Origin {
	return Origin{Provedby: opts.Version, Commit: opts.Tree.Commit, Dirty: opts.Tree.Dirty(), Results: p.ResultsFrom()}
}

// Checkout says the commit and the state of the tree in a few words.
func (o Origin) Checkout() string {
	switch {
	case o.Commit == "":
		return "not recorded"
	case o.Dirty:
		return o.Commit + ", with uncommitted changes"
	default:
		return o.Commit
	}
}

// TreeOf is the project's Tree, in which the file out and any bundle do not count
// as changes. If they did, a second export would differ from the first.
func TreeOf(ctx context.Context, p *project.Project, out string) project.Tree {
	tree := p.Tree(ctx)
	outInfo, _ := os.Stat(out) // SameFile is false for a file that is missing
	tree.Changed = slices.DeleteFunc(tree.Changed, func(name string) bool {
		file := filepath.Join(p.Root, filepath.FromSlash(name))
		info, _ := os.Stat(file)
		return os.SameFile(info, outInfo) || isBundle(file)
	})
	return tree
}

func isBundle(file string) bool {
	if !strings.EqualFold(filepath.Ext(file), ".zip") {
		return false
	}
	archive, err := zip.OpenReader(file)
	return err == nil && archive.Close() == nil && archive.Comment == bundleMark
}
