package project

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/git/gitfs"
	"github.com/provedby/provedby/internal/textfile"
)

// conflicts reads the files that provedby writes, where git has left them in a conflict.
type conflicts struct {
	p  *Project
	mu sync.Mutex
	// sides is nil until a file needs them, and where git cannot give them.
	sides  *gitfs.Sides
	opened bool
	// merged lists the files that were read from their sides, sorted.
	merged []string
}

// take returns the sides of a file that is in a conflict, or nil if git has none.
func (c *conflicts) take(file string) *gitfs.Sides {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.opened {
		c.opened = true
		c.sides, _ = gitfs.OpenSides(context.Background(), c.p.Root) // as outside git, there are none
	}
	if c.sides == nil || !c.sides.Has(file) {
		return nil
	}
	place, _ := slices.BinarySearch(c.merged, file)
	c.merged = slices.Insert(c.merged, place, file)
	return c.sides
}

func (c *conflicts) close() {
	if c.sides != nil {
		_ = c.sides.Close() // they were only read
	}
}

// readOrMerge reads a file of the project. If it is in a conflict, and the options
// allow it, it reads git's sides and merges them.
func readOrMerge[T any](
	c *conflicts, file string, read func(fs.FS) (T, trace.Diagnostics), merge func(base, ours, theirs T) T,
) (T, trace.Diagnostics) {
	found, diags := read(c.p.FS)
	if diags.Err() == nil || !c.p.Options.MergeConflicts {
		return found, diags
	}
	_, err := textfile.Read(c.p.FS, file)
	if !errors.Is(err, textfile.ErrConflict) {
		return found, diags
	}
	diags = nil
	sides := c.take(file)
	if sides == nil {
		diags.Errorf("conflict", file, textfile.LineOf(err), "this file has the markers of a conflict whose sides "+
			"git does not hold; restore it from a commit before the merge, or make the merge again")
		return found, diags
	}
	base, _ := read(sides.Base) // with no base, more is kept
	ours, ourFaults := read(sides.Ours)
	theirs, theirFaults := read(sides.Theirs)
	if ourFaults.Err() != nil || theirFaults.Err() != nil {
		diags.Errorf("conflict", file, textfile.LineOf(err), "a side of this conflict cannot be read (%s); "+
			"mend the file on that branch, and make the merge again", slices.Concat(ourFaults, theirFaults)[0].Message)
		return found, diags
	}
	return merge(base, ours, theirs), nil
}
