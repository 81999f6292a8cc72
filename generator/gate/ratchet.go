package gate

import (
	"fmt"
	"slices"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/trace"
)

// ratchet lets old gaps stand, and nothing get worse. It trusts the base over
// accepted.json, which the change under review may have edited.
func (c *checker) ratchet() {
	c.Caveats = c.Base.Caveats(c.p)
	for _, r := range c.p.Requirements {
		if counted(r) {
			c.worseVerdict(r)
			c.reworded(r)
		}
	}
	c.loosened()
	c.lostTitles()
	for _, old := range c.Base.Project.Requirements {
		if counted(old) && !counted(c.p.Requirement(old.ID)) {
			c.left(old)
		}
	}
}

func counted(r *trace.Requirement) bool { return r != nil && r.Verdict != trace.Retired }

func (c *checker) worseVerdict(r *trace.Requirement) {
	ref := c.Base.Ref
	old := c.Base.Project.Requirement(r.ID)
	switch {
	case !r.Gap():
	case !counted(old):
		c.gap(NewGap, r, "It did not count at "+ref+", and is")
	case old.Verdict == trace.Verified:
		c.gap(Regressed, r, "It was verified at "+ref+", and is now")
	case change.LostLastPass(old, r):
		c.gap(Regressed, r, "It has lost the last test that passed at "+ref+", and is")
	}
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
	return "`provedby accept " + id + " --by NAME --base " + c.Base.Ref + "`."
}
