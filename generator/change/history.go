package change

import (
	"context"
	"iter"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/git"
)

// maxEarlier is how many edits Earlier goes back.
const maxEarlier = 10

// Earlier yields the project at HEAD, and then as it was before each of the last
// edits to its registry, matrices or extracts. It passes over what cannot be
// read, and yields nothing outside git. The projects' files cannot be read.
func Earlier(ctx context.Context, p *project.Project) iter.Seq[*project.Project] {
	return func(yield func(*project.Project) bool) {
		var matricesBeside bool
		// visit yields the project at a ref, and reports whether to go on.
		visit := func(ref string) bool {
			base := &Base{Ref: ref}
			if base.open(ctx, p.Root, ref, p.RefOptions()) != nil {
				return true
			}
			_ = base.Close() // it was only read
			matricesBeside = base.matrices != nil
			return yield(base.Project)
		}
		if !visit("HEAD") {
			return
		}
		for _, commit := range lastEdits(ctx, p, matricesBeside) {
			if !visit(commit + "^") {
				return
			}
		}
	}
}

// lastEdits returns the last commits that changed the registry, a matrix or an extract.
func lastEdits(ctx context.Context, p *project.Project, matricesBeside bool) []string {
	cmd := git.Command(ctx, p.Root, "rev-list", "--max-count="+strconv.Itoa(maxEarlier), "--stdin")
	cmd.Stdin = strings.NewReader("HEAD\n--\n" + strings.Join(sourcePathspecs(p, matricesBeside), "\n") + "\n")
	commits, _ := git.Output(cmd) // no history, no commits
	return strings.Fields(commits)
}
