package gate

import (
	"fmt"
	"slices"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/shell"
)

// ratchet lets old gaps stand, and nothing get worse. It trusts the base over
// accepted.json, which the change under review may have edited.
func (c *checker) ratchet() {
	c.Caveats = c.Base.Caveats(c.p)
	for _, r := range c.p.BottomUp() {
		if view.Counts(r) {
			c.worseVerdict(r)
			c.reworded(r)
		}
	}
	c.lostChildren()
	c.loosened()
	c.lostTitles()
	for _, old := range c.Base.Project.Requirements {
		if view.Counts(old) && !view.Counts(c.p.Requirement(old.ID)) {
			c.left(old)
		}
	}
}

func (c *checker) worseVerdict(r *trace.Requirement) {
	ref := c.Base.Ref
	old := c.Base.Project.Requirement(r.ID)
	switch {
	case !r.Gap():
	case !view.Counts(old):
		c.causesOf(NewGap, r, "It did not count at "+ref+", and is",
			r.ID+" did not count at "+ref+", and rests on it. It is")
	case old.Verdict == trace.Verified:
		c.causesOf(Regressed, r, "It was verified at "+ref+", and is now",
			r.ID+" was verified at "+ref+", and rests on it. It is")
	case change.LostOwnProof(old, r):
		c.gap(Regressed, r, "Its own tests proved their part at "+ref+", and do not now. It is")
	case change.LostLastPass(old, r) && !c.causes[r].Excused && !childLostLastPass(old, r):
		c.gap(Regressed, r, "It has lost the last test that passed at "+ref+", and is")
	}
}

// childLostLastPass reports whether a child answers for its parent's loss: it was a
// child at the base too, and has lost its own last passing test.
func childLostLastPass(old, now *trace.Requirement) bool {
	before := make(map[string]*trace.Requirement, len(old.Children))
	for _, child := range old.Children {
		before[child.ID] = child
	}
	return slices.ContainsFunc(now.Children, func(child *trace.Requirement) bool {
		return before[child.ID] != nil && change.LostLastPass(before[child.ID], child)
	})
}

// left reports a requirement that has left the count, unless that was accepted.
func (c *checker) left(old *trace.Requirement) {
	if slices.ContainsFunc(c.signedSince(old.ID), func(entry trace.Acceptance) bool { return entry.Gone }) {
		return
	}
	f := about(Removed, old, "")
	how := "no matrix declares it now"
	now := c.p.Requirement(old.ID)
	_, queued := c.p.Declared.Index(old.ID)
	module := c.p.Module(old.Modules[0])
	switch {
	case now != nil:
		f = about(Removed, now, "")
		how = "is now retired"
	case queued:
		how = "only a planned module has it now"
	case module == nil || module.Matrix == nil:
		f.File = c.p.Registry.File
		f.Line = 0
		how = "its module " + old.Modules[0] + " or that module's matrix is gone"
	}
	if parents := c.parentsLeftBy(old); len(parents) > 0 {
		f.IDs = append(f.IDs, parents...)
		how += ", which takes a child from " + some(parents)
	}
	f.Message = fmt.Sprintf("It was %s at %s, and %s. Bring it back, or run %s",
		old.Verdict, c.Base.Ref, how, c.accept(old.ID))
	c.fail(f)
}

// signedSince returns the entries of an ID that people have added since the base.
func (c *checker) signedSince(id string) trace.Log {
	return signoff.SignedSince(c.Base.Project.Accepted.Logs[id], c.p.Accepted.Logs[id])
}

// accept is the command that records an acceptance against the base.
func (c *checker) accept(id string) string {
	return "`provedby accept " + shell.Quote(id) + " --by NAME --base " + shell.Quote(c.Base.Ref) + "`."
}
