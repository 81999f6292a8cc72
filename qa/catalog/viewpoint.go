package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/provedby/provedby/qa/ledger"
)

// Viewpoint says whose runs count.
type Viewpoint struct {
	Branch string
	// Commit, if set, is that of a detached HEAD. Its runs count, whatever their branch.
	Commit string
	// WorkTrees joins the digests that the service's work tree has now.
	WorkTrees string
	// Uncommitted says that the work tree differs from the branch, so that its runs come last.
	Uncommitted bool
	// OwnEvidence says that the committed evidence is the branch's, and not that of another.
	OwnEvidence bool
	// Given is the ID of the run of the reports that the service was started with, if those count.
	Given string
}

// Counts reports whether a run is one of the viewpoint's.
func (vp Viewpoint) Counts(r *ledger.Run) bool {
	switch {
	case r.ID == vp.Given:
		return true
	case r.WorkTree != nil:
		return r.Branch == vp.Branch && slices.Contains(strings.Fields(vp.WorkTrees), r.WorkTree.Digest)
	case vp.Commit != "":
		return r.Commit == vp.Commit
	default:
		return r.Branch == vp.Branch
	}
}

// runs lists the viewpoint's runs in the order in which they are laid.
func (vp Viewpoint) runs(l *ledger.Ledger) []*ledger.Run {
	var runs, last []*ledger.Run
	for _, r := range slices.Backward(l.NewestFirst()) {
		switch {
		case !vp.Counts(r) || r.ID == vp.Given:
		case vp.Uncommitted && r.WorkTree != nil:
			last = append(last, r)
		default:
			runs = append(runs, r)
		}
	}
	return append(runs, last...)
}

// maxViews is how many viewpoints stay traced.
const maxViews = 4

// MakeRoom lets a cache take one more viewpoint. Those of other branches go first.
func MakeRoom[T any](cache map[Viewpoint]T) {
	maps.DeleteFunc(cache, func(vp Viewpoint, _ T) bool { return len(cache) >= maxViews && !vp.OwnEvidence })
	if len(cache) >= maxViews {
		clear(cache)
	}
}
