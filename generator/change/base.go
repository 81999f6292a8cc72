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
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/git"
	"github.com/provedby/provedby/internal/git/gitfs"
)

// Base is a project as it was at a git ref, with its stored results.
type Base struct {
	// Ref is as the user wrote it. Commit is the one that was read.
	Ref, Commit string
	// Unregistered says that the ref has no registry yet. Project is then read by
	// today's, or is empty.
	Unregistered bool
	Project      *project.Project

	// movedOn says that Ref has gone on from Commit, where the branch left it.
	movedOn bool
	dir     string
	files   *gitfs.FS
	// matrices is their folder, where that is beside the project in one repository.
	matrices *gitfs.FS
	// retired are the IDs that borrowColumns took as retired.
	retired []string
	// bodiless says that borrowColumns took the text under a heading as unchanged.
	bodiless bool
}

// empty reports whether the project did not exist yet. None of its methods that
// read files may then be called.
func (b *Base) empty() bool { return b.Unregistered && len(b.Project.Requirements) == 0 }

// Close ends the git processes that read the base's files.
func (b *Base) Close() error {
	if b.matrices != nil {
		return errors.Join(b.matrices.Close(), b.files.Close())
	}
	return b.files.Close()
}

// Open reads the project in dir, and the same project at the merge base of ref
// and HEAD, both at once. The caller closes the base.
func Open(ctx context.Context, dir, ref string, opts project.Options) (*Base, *project.Project, error) {
	var base *Base
	var baseErr error
	var loading sync.WaitGroup
	loading.Go(func() { base, baseErr = loadMergeBase(ctx, dir, ref, opts) })
	head, err := project.Open(dir, opts)
	loading.Wait()
	if err != nil {
		if base != nil {
			_ = base.Close() // it was only read
		}
		return nil, nil, err
	}
	if baseErr == nil {
		base.borrowColumns(head)
	}
	return base, head, baseErr
}

func loadMergeBase(ctx context.Context, dir, ref string, opts project.Options) (*Base, error) {
	tip, err := git.Resolve(ctx, dir, ref)
	if err != nil {
		return nil, err
	}
	commit, err := mergeBase(ctx, dir, tip)
	if err != nil {
		return nil, fmt.Errorf("compare with %s: %w", ref, err)
	}
	base := &Base{Ref: ref, movedOn: commit != tip}
	if err := base.open(ctx, dir, commit, opts); err != nil {
		return nil, err
	}
	return base, nil
}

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

// revision is a short name that git knows Commit by.
func (b *Base) revision() string {
	const shortID = 12
	if b.movedOn {
		return b.Commit[:shortID]
	}
	return b.Ref
}

// within writes a path as seen from dir.
func within(dir, name string) string {
	if name == "" {
		return ""
	}
	if rel, err := filepath.Rel(dir, name); err == nil {
		name = rel
	}
	return filepath.ToSlash(filepath.Clean(name))
}

func (b *Base) lacks(name string) bool {
	_, err := fs.Stat(b.files, name)
	return errors.Is(err, fs.ErrNotExist)
}

// load reads the ref by its own registry wherever the options name something
// that it lacks. Otherwise moving a file would empty the base, and hide removals.
func (b *Base) load(ctx context.Context, opts project.Options) (err error) {
	config := opts.Config
	if config != "" && b.lacks(config) {
		opts.Config = ""
	}
	then, _ := registry.Read(b.files, opts.Config)
	if then != nil {
		if opts, err = b.withMatricesBeside(ctx, opts, cmp.Or(opts.Matrices, then.Paths.Matrices)); err != nil {
			return err
		}
	}
	b.Project, err = project.Load(b.files, opts)
	if opts.Matrices != "" && (err != nil || slices.ContainsFunc(b.Project.Diagnostics, lacksMatrix)) {
		own, ownErr := project.Load(b.files, project.Options{Config: opts.Config})
		if ownErr == nil && (err != nil || len(own.Requirements) > len(b.Project.Requirements)) {
			b.Project, err = own, nil
		}
	}
	if err == nil {
		return nil
	}
	// A config.yaml at the ref may be another program's.
	now, _ := registry.Read(os.DirFS(b.dir), config)
	if then != nil || now == nil || !b.lacks(now.File) {
		return err
	}
	return b.loadBy(ctx, now, opts)
}

// withMatricesBeside has the matrices read from the ref too, where their folder
// is outside the project and inside its repository.
func (b *Base) withMatricesBeside(ctx context.Context, opts project.Options, folder string) (project.Options, error) {
	if folder == "" || filepath.IsLocal(folder) {
		return opts, nil
	}
	folder = within(b.dir, folder)
	dir := filepath.Join(b.dir, folder)
	theirs, _ := git.Open(ctx, dir) // elsewhere, the extracts stand in
	own, err := git.Open(ctx, b.dir)
	if err != nil || own.Top != theirs.Top {
		return opts, err
	}
	b.matrices, err = gitfs.Open(ctx, dir, b.Commit)
	opts.Matrices, opts.MatrixFS = folder, b.matrices
	return opts, err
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

// Caveats says what the base cannot tell about a project, in sentences.
func (b *Base) Caveats(head *project.Project) []string {
	if b.empty() {
		return []string{fmt.Sprintf("The project did not exist at %s, so all of it is new.", b.Ref)}
	}
	var caveats []string
	if b.movedOn {
		caveats = append(caveats, fmt.Sprintf("%s is read at %s, where this branch left it.", b.Ref, b.revision()))
	}
	if b.Unregistered {
		caveats = append(caveats, fmt.Sprintf("%s has no registry, so it is read by today's %s.", b.Ref, head.Registry.File))
	}
	for _, m := range b.Project.Modules {
		if m.Live && m.Matrix == nil && m.Module.Matrix != "" {
			if now := head.Module(m.Name); now != nil && now.Matrix != nil && now.Matrix.Outside {
				caveats = append(caveats, fmt.Sprintf("%s has no extract of %s, so its requirements look new. Commit what `provedby requirements` writes.", b.Ref, m.Name))
			}
		}
	}
	if len(b.retired) > 0 {
		caveats = append(caveats, fmt.Sprintf("The extracts at %s have no Status, so what was unproved there and is retired now is taken as retired before: %s. Commit what `provedby requirements` writes.",
			b.Ref, strings.Join(b.retired, ", ")))
	}
	if b.bodiless {
		caveats = append(caveats, fmt.Sprintf("The extracts at %s have no text under headings, "+
			"so a change to that cannot be seen. Commit what `provedby requirements` writes.", b.Ref))
	}
	var tiers []string
	for _, r := range head.Options.Reports {
		if !slices.Contains(tiers, r.Tier) && !slices.ContainsFunc(b.Project.Tests, func(t *trace.Test) bool { return t.Tier == r.Tier }) {
			tiers = append(tiers, r.Tier)
			caveats = append(caveats, fmt.Sprintf("%s has no stored %s results, so a loss of that proof cannot be seen. Commit what `provedby evidence` writes.", b.Ref, r.Tier))
		}
	}
	return caveats
}
