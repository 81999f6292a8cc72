package change

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/project"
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

	// movedOn says that Ref has newer commits than Commit, at which the branch left it.
	movedOn bool
	dir     string
	files   *gitfs.FS
	// matrices is the folder of the matrices, where that is outside the project and
	// inside its repository.
	matrices *gitfs.FS
	// retired are the IDs that borrowColumns took as retired.
	retired []string
	// bodiless says that borrowColumns took the text under a heading as unchanged.
	bodiless bool
}

// empty reports whether the project did not exist yet. b.Project then has no
// registry, so its methods that read files must not be called.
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

// OpenBase is Open for a caller that has read the project in dir already, as head.
func OpenBase(ctx context.Context, dir, ref string, opts project.Options, head *project.Project) (*Base, error) {
	base, err := loadMergeBase(ctx, dir, ref, opts)
	if err == nil {
		base.borrowColumns(head)
	}
	return base, err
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

// revision is a short name that git knows Commit by.
func (b *Base) revision() string {
	const shortID = 12
	if b.movedOn {
		return b.Commit[:shortID]
	}
	return b.Ref
}

// Caveats says what the base cannot tell about a project, in sentences.
func (b *Base) Caveats(head *project.Project) []string {
	var caveats []string
	add := func(format string, args ...any) { caveats = append(caveats, fmt.Sprintf(format, args...)) }
	if b.empty() {
		add("The project did not exist at %s, so all of it is new.", b.Ref)
		return caveats
	}
	if b.movedOn {
		add("%s is read at %s, where this branch left it.", b.Ref, b.revision())
	}
	if b.Unregistered {
		add("%s has no registry, so it is read by today's %s.", b.Ref, head.Registry.File)
	}
	const remedy = " Commit what `provedby requirements` writes."
	for _, old := range b.Project.Modules {
		now := head.Module(old.Name)
		unread := old.Live && old.Matrix == nil && old.HasSource()
		if unread && now != nil && now.Matrix != nil && now.Matrix.Outside {
			add("%s has no extract of %s, so its requirements look new."+remedy, b.Ref, old.Name)
		}
	}
	if len(b.retired) > 0 {
		add("The extracts at %s have no Status, so what was unproved there and is retired now "+
			"is taken as retired before: %s."+remedy, b.Ref, strings.Join(b.retired, ", "))
	}
	if b.bodiless {
		add("The extracts at %s have no text under headings, so a change to that cannot be seen."+remedy, b.Ref)
	}
	seen := map[string]bool{}
	for _, r := range head.Options.Reports {
		inTier := func(t *trace.Test) bool { return t.Tier == r.Tier }
		if !seen[r.Tier] && !slices.ContainsFunc(b.Project.Tests, inTier) {
			add("%s has no stored %s results, so a loss of that proof cannot be seen. "+
				"Commit what `provedby evidence` writes.", b.Ref, r.Tier)
		}
		seen[r.Tier] = true
	}
	return caveats
}
