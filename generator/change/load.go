package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/git"
	"github.com/provedby/provedby/internal/git/gitfs"
)

// open reads the project in dir as it was at a revision. opts are those that
// project.Open takes for the work tree, or Project.RefOptions.
func (b *Base) open(ctx context.Context, dir, revision string, opts project.Options) (err error) {
	b.dir, err = filepath.Abs(dir)
	if err != nil {
		return err
	}
	b.files, err = gitfs.Open(ctx, b.dir, revision)
	if err != nil {
		return err
	}
	b.Commit = b.files.Commit()
	err = b.load(ctx, project.Options{Config: within(b.dir, opts.Config), Matrices: within(b.dir, opts.Matrices)})
	if err != nil {
		_ = b.Close() // it was only read
		return b.blame(err)
	}
	return nil
}

// within writes a path as seen from dir.
func within(dir, name string) string {
	if name == "" {
		return ""
	}
	rel, err := filepath.Rel(dir, name)
	if err == nil {
		name = rel
	}
	return filepath.ToSlash(filepath.Clean(name))
}

func (b *Base) lacks(name string) bool {
	_, err := fs.Stat(b.files, name)
	return errors.Is(err, fs.ErrNotExist)
}

// load sets b.Project. Where the options name a registry or matrices that the ref
// lacks, it uses the ref's own. Otherwise moving a file would empty the base, and
// so hide the requirements that were removed.
func (b *Base) load(ctx context.Context, opts project.Options) (err error) {
	config := opts.Config
	if config != "" && b.lacks(config) {
		opts.Config = ""
	}
	then, _ := registry.Read(b.files, opts.Config)
	if then != nil {
		err = b.openMatricesBeside(ctx, &opts, cmp.Or(opts.Matrices, then.Paths.Matrices))
		if err != nil {
			return err
		}
	}
	b.Project, err = project.Load(b.files, opts)
	if opts.Matrices != "" && (err != nil || slices.ContainsFunc(b.Project.Diagnostics, lacksMatrix)) {
		own, ownErr := project.Load(b.files, project.Options{Config: opts.Config})
		if ownErr == nil && (err != nil || len(own.Requirements) > len(b.Project.Requirements)) {
			b.Project = own
			err = nil
		}
	}
	if err == nil {
		return nil
	}
	// The ref may be older than the registry. A config.yaml there is then another program's.
	now, _ := registry.Read(os.DirFS(b.dir), config)
	if then != nil || now == nil || !b.lacks(now.File) {
		return err
	}
	return b.loadBy(ctx, now, opts)
}

// openMatricesBeside changes opts so that the matrices are read from the ref too,
// where their folder is outside the project and inside its repository.
func (b *Base) openMatricesBeside(ctx context.Context, opts *project.Options, folder string) error {
	if folder == "" || filepath.IsLocal(folder) {
		return nil
	}
	folder = within(b.dir, folder)
	dir := filepath.Join(b.dir, folder)
	theirs, _ := git.Open(ctx, dir) // outside the repository, the extracts stand in
	own, err := git.Open(ctx, b.dir)
	if err != nil || own.Top != theirs.Top {
		return err
	}
	b.matrices, err = gitfs.Open(ctx, dir, b.Commit)
	opts.Matrices = folder
	opts.MatrixFS = b.matrices
	return err
}

func lacksMatrix(d trace.Diagnostic) bool { return d.Code == "no-matrix" }

// blame says that an error is the ref's, so that nobody looks for it in the work tree.
func (b *Base) blame(err error) error {
	diags, ok := errors.AsType[trace.Diagnostics](err)
	if !ok {
		return fmt.Errorf("read the project at %s: %w", b.revision(), err)
	}
	var blamed trace.Diagnostics
	for _, d := range diags {
		if d.Severity == trace.Error {
			d.File = b.revision() + ":" + d.File
			blamed = append(blamed, d)
		}
	}
	remedy := "mend it there"
	if b.movedOn {
		remedy = "this branch left " + b.Ref + " there, so merge " + b.Ref + " once it is mended"
	}
	blamed.Errorf("base", "", 0, "the project cannot be read at %s; %s, or compare with a ref where it can",
		b.revision(), remedy)
	return blamed
}
