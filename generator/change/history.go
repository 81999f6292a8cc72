package change

import (
	"context"
	"io/fs"
	"iter"
	"slices"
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
		beside := false // whether matrices outside the project are in its repository
		at := func(ref string) bool {
			base := &Base{Ref: ref}
			if err := base.open(ctx, p.Root, ref, p.RefOptions()); err != nil {
				return true
			}
			_ = base.Close() // it was only read
			beside = base.matrices != nil
			return yield(base.Project)
		}
		if !at("HEAD") {
			return
		}
		files := []string{p.Registry.File}
		for _, m := range p.Modules {
			if m.Matrix != nil && m.Matrix.File != "" && (beside || !m.Matrix.Outside) {
				files = append(files, m.Matrix.File)
			} else if m.Matrix != nil && fs.ValidPath(p.Registry.ExtractFile(m.Name)) {
				files = append(files, p.Registry.ExtractFile(m.Name))
			}
		}
		cmd := git.Command(ctx, p.Root, "--literal-pathspecs", "rev-list", "--max-count="+strconv.Itoa(maxEarlier), "--stdin")
		cmd.Stdin = strings.NewReader("HEAD\n--\n" + strings.Join(slices.Compact(files), "\n") + "\n")
		commits, _ := git.Output(cmd) // no history, no commits
		for commit := range strings.FieldsSeq(commits) {
			if !at(commit + "^") {
				return
			}
		}
	}
}
