package gate

import (
	"fmt"
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/trace"
)

// reworded finds a changed text or text block that does not make its requirement
// suspect, because accepted.json was edited or knows too little of it.
func (c *checker) reworded(r *trace.Requirement) {
	if c.reported[r] {
		return
	}
	if was, ok := c.unacceptedText(r); ok {
		c.failUnless(c.waived(r), about(Reworded, r, fmt.Sprintf(
			"It was proved for another text at %s. Check that the tests still prove it, then run %s The change: %s",
			c.Base.Ref, c.accept(r.ID), trace.MarkedDiff(was, r.Statement()))))
	} else if blocks := c.unacceptedBlocks(r); len(blocks) > 0 {
		c.failUnless(c.waived(r), about(Reworded, r, fmt.Sprintf(
			"%s changed after its approval at %s. Review it, then run %s", some(blocks), c.Base.Ref, c.accept(r.ID))))
	}
}

// unacceptedText returns the text that a requirement was proved for at the base,
// if it has another now, and nobody has signed that since.
func (c *checker) unacceptedText(r *trace.Requirement) (was string, ok bool) {
	if !r.HasProof() || r.Reworded() {
		return "", false
	}
	was, changed := rewordedSince(c.Base.Project, r)
	if !changed {
		return "", false
	}
	old := c.Base.Project.Requirement(r.ID)
	covers := func(entry trace.Acceptance) bool {
		return !entry.Gone && entry.Holds(r) && (!entry.Narrow || sameBeyondNarrow(old, r))
	}
	return was, !slices.ContainsFunc(c.signedSince(r.ID), covers)
}

// rewordedSince returns the text that a requirement was proved for at the base,
// and whether it has another now.
func rewordedSince(base *project.Project, r *trace.Requirement) (was string, changed bool) {
	proved := provedAt(base, r.ID)
	if proved == nil {
		return "", false
	}
	changed = !proved.Holds(r) || (proved.Narrow && !sameBeyondNarrow(base.Requirement(r.ID), r))
	return proved.Text, changed
}

// provedAt returns what a requirement's evidence stood for at the base, or nil. A
// Narrow entry that held there stood for all that the requirement said there.
func provedAt(base *project.Project, id string) *trace.Acceptance {
	old := base.Requirement(id)
	if old == nil {
		return base.Accepted.Logs[id].Latest()
	}
	heldNarrowly := old.Accepted != nil && old.Accepted.Narrow && !old.Reworded()
	wasProved := old.OwnVerdict() == trace.Verified && old.HasPass()
	if heldNarrowly || (old.Accepted == nil && wasProved) {
		return &trace.Acceptance{ID: id, Text: old.Statement()}
	}
	return old.Accepted
}

// sameBeyondNarrow reports whether the part of a statement that a Narrow entry
// lacks is as it was. old is nil where that is not known.
func sameBeyondNarrow(old, now *trace.Requirement) bool {
	if old == nil {
		return true
	}
	retitled := *old
	retitled.Text = now.Text
	return trace.SameText(retitled.FullText(), now.FullText())
}

// approvedBlocks returns the reviews of the text blocks that prove a requirement.
func approvedBlocks(r *trace.Requirement) []*trace.Test {
	if r == nil {
		return nil
	}
	var blocks []*trace.Test
	for _, tr := range r.Traces {
		if signoff.IsApprovedBlock(tr.Test) {
			blocks = append(blocks, tr.Test)
		}
	}
	return blocks
}

// unacceptedBlocks lists the requirement's text blocks that differ from what was
// approved at the base, and that neither make it suspect nor were signed since.
func (c *checker) unacceptedBlocks(r *trace.Requirement) (files []string) {
	base := c.Base.Project
	blocks := approvedBlocks(r)
	for _, block := range blocks {
		was, approved := approvedHash(base, r.ID, block, blocks)
		if !approved || was == block.Review().Hash || slices.Contains(r.Stale, block.File) {
			continue
		}
		signed := signoff.SignedSince(base.Accepted.BlockLogs[block.File], c.p.Accepted.BlockLogs[block.File])
		if !slices.ContainsFunc(signed, func(entry trace.Acceptance) bool { return entry.Text == block.Review().Hash }) {
			files = append(files, block.File)
		}
	}
	return files
}

// approvedHash returns the digest that a block's approval was for at the base. It follows
// a renamed file by its reviewer and date. It finds none for an approval that is new.
func approvedHash(
	base *project.Project, id string, block *trace.Test, present []*trace.Test,
) (hash string, found bool) {
	if entry, ok := base.Accepted.Blocks[block.File]; ok {
		return entry.Hash, true
	}
	for _, old := range approvedBlocks(base.Requirement(id)) {
		kept := slices.ContainsFunc(present, func(t *trace.Test) bool { return t.File == old.File })
		if old.Review().By != block.Review().By || old.Review().At != block.Review().At || (kept && old.File != block.File) {
			continue
		}
		found = true
		hash = old.Review().Hash
		if entry, ok := base.Accepted.Blocks[old.File]; ok {
			hash = entry.Hash
		}
		if old.File == block.File || hash == block.Review().Hash {
			break
		}
	}
	return hash, found
}
