package gitfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/provedby/provedby/internal/git"
)

// Sides hold the files of a folder that a merge, a rebase, a cherry-pick or the
// like has left in conflict. A side that did not have a file lacks it.
type Sides struct {
	Base, Ours, Theirs *FS
}

// OpenSides reads the conflicts in a folder from git's index. They include those
// of files that were staged with their markers. The caller closes the sides.
func OpenSides(ctx context.Context, dir string) (*Sides, error) {
	sides := &Sides{Base: newFS(ctx, dir, ""), Ours: newFS(ctx, dir, ""), Theirs: newFS(ctx, dir, "")}
	byStage := map[string]*FS{"1": sides.Base, "2": sides.Ours, "3": sides.Theirs}
	var entries []*entry
	// A file may have both an open conflict and an earlier one. Only the first that is listed counts.
	listedBy := map[string]string{}
	for _, option := range []string{"--unmerged", "--resolve-undo"} {
		listing, err := git.Run(ctx, dir, "ls-files", "-z", option)
		if err != nil {
			return nil, fmt.Errorf("list the conflicts: %w", err)
		}
		for _, listed := range git.Entries(listing) {
			name := listed.Name
			fields := listed.Fields // mode, ID, stage
			if len(fields) != 3 || byStage[fields[2]] == nil || !fs.ValidPath(name) || modeOf(fields[0]).IsDir() {
				continue
			}
			if listedBy[name] != "" && listedBy[name] != option {
				continue
			}
			listedBy[name] = option
			e := &entry{mode: modeOf(fields[0]), id: fields[1]}
			byStage[fields[2]].add(name, e)
			entries = append(entries, e)
		}
	}
	return sides, readSizes(ctx, dir, entries)
}

// readSizes sets the size of each entry, which the index does not list.
func readSizes(ctx context.Context, dir string, entries []*entry) error {
	var ids strings.Builder
	for _, e := range entries {
		ids.WriteString(e.id + "\n")
	}
	cmd := git.Command(ctx, dir, "cat-file", "--batch-check=%(objectsize)")
	cmd.Stdin = strings.NewReader(ids.String())
	sizes, err := git.Output(cmd)
	if err != nil {
		return fmt.Errorf("list the conflicts: %w", err)
	}
	for _, e := range entries {
		var size string
		size, sizes, _ = strings.Cut(sizes, "\n")
		e.size, _ = strconv.ParseInt(size, 10, 64) // reading a blob that is missing says so
	}
	return nil
}

// Has reports whether git has both our side and theirs of a file.
func (s *Sides) Has(name string) bool {
	return s.Ours.entries[name] != nil && s.Theirs.entries[name] != nil
}

// Close ends the git processes that read the sides.
func (s *Sides) Close() error {
	return errors.Join(s.Base.Close(), s.Ours.Close(), s.Theirs.Close())
}
