package qa

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/spell"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/checkout"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
	"github.com/provedby/provedby/qa/store"
)

// WorkTree names, in place of a branch, the checked-out one with its uncommitted changes.
const WorkTree = "@"

// reading is the view that a request asked for.
type reading struct {
	*catalog.View
	basis Basis
	stale *staleness
}

// read returns the newest view of a branch, or the default view.
func (s *Service) read(ctx context.Context, branch string) (reading, error) {
	now, err := s.latest(ctx)
	if err != nil {
		return reading{}, err
	}
	return s.readFrom(ctx, now, checkout.BranchName(branch))
}

func (s *Service) view(ctx context.Context, branch string) (*catalog.View, error) {
	v, err := s.read(ctx, branch)
	return v.View, err
}

func (s *Service) readFrom(ctx context.Context, snap *snapshot, branch string) (reading, error) {
	vp := catalog.Viewpoint{Branch: snap.defaultBranch, Given: snap.given}
	atCheckout := branch == WorkTree || branch == "" && s.opts.CheckedOut
	switch {
	case atCheckout:
		vp.Branch = cmp.Or(s.checkout.Branch(ctx), vp.Branch)
		s.addWorkTree(ctx, snap, &vp)
	case branch == "":
		// The service's own work tree is a part of the default branch while that is checked out.
		if s.lastOfWorkTree(snap, vp.Branch) != nil && s.checkout.Branch(ctx) == vp.Branch {
			s.addWorkTree(ctx, snap, &vp)
		}
	case branch != vp.Branch || s.opts.CheckedOut:
		if err := s.checkBranch(ctx, snap, branch); err != nil {
			return reading{}, err
		}
		vp = catalog.Viewpoint{Branch: branch}
	}
	vp.OwnEvidence = atCheckout || vp.Branch == snap.defaultBranch || vp.Branch == snap.checkedOut
	v := reading{View: snap.view(ctx, vp), basis: Basis{vp.Branch, atCheckout || vp.WorkTrees != "", snap.problem}}
	if atCheckout {
		v.stale = s.staleness(ctx, v.View)
	}
	return v, nil
}

func (s *Service) isOfWorkTree(r *ledger.Run) bool {
	return r.WorkTree != nil && r.WorkTree.ID == s.checkout.ID
}

// lastOfWorkTree returns the last run on uncommitted changes of the service's own folder, or nil.
func (s *Service) lastOfWorkTree(snap *snapshot, branch string) *ledger.Run {
	return snap.ledger.Last(func(r *ledger.Run) bool { return r.Branch == branch && s.isOfWorkTree(r) })
}

// addWorkTree lets the runs count whose uncommitted changes are as the work tree is now.
// It asks git for every request, since an agent asks right after an edit.
func (s *Service) addWorkTree(ctx context.Context, snap *snapshot, vp *catalog.Viewpoint) {
	if vp.Branch == checkout.Detached {
		vp.Commit = s.checkout.Head(ctx)
	}
	last := s.lastOfWorkTree(snap, vp.Branch)
	if last == nil {
		return
	}
	changes := s.checkout.Changes(ctx, last.Commit)
	// Each run leaves its own reports out of the digest.
	digests := map[string]string{}
	var holding []string
	for _, r := range snap.ledger.NewestFirst() {
		if !s.isOfWorkTree(r) || r.Commit != last.Commit {
			continue
		}
		outputs := store.Digest(r.WorkTree.Outputs)
		if digests[outputs] == "" {
			digests[outputs] = changes.WorkTree(ctx, r.WorkTree.Outputs).Digest
		}
		if digests[outputs] == r.WorkTree.Digest {
			holding = append(holding, r.WorkTree.Digest)
			vp.Uncommitted = vp.Uncommitted || len(changes.Uncommitted(r.WorkTree.Outputs)) > 0
		}
	}
	vp.WorkTrees = strings.Join(lists.Sorted(holding), " ")
}

// checkBranch refuses a branch that neither a run nor git knows, such as a misspelt one.
func (s *Service) checkBranch(ctx context.Context, snap *snapshot, branch string) error {
	known := view.Map(snap.ledger.NewestFirst(), func(r *ledger.Run) string { return r.Branch })
	known = append(known, snap.defaultBranch, snap.checkedOut)
	if slices.Contains(known, branch) {
		return nil
	}
	inGit, _ := s.checkout.Branches(ctx)
	if slices.Contains(inGit, branch) {
		return nil
	}
	return reply.Refuse(reply.NotFound,
		"no run and no ref has the branch %q, and the nearest is %q; name that, or leave the branch out",
		branch, spell.Nearest(branch, lists.Except(lists.Distinct(slices.Concat(known, inGit)), "")))
}
