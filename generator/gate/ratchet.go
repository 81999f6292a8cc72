package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

// ratchet lets old gaps stand, and nothing get worse. It trusts the base over
// accepted.json, which the change under review may have edited.
func (c *checker) ratchet(ctx context.Context) {
	base, ref := c.Base.Project, c.Base.Ref
	c.Caveats = c.Base.Caveats(c.p)
	found := len(c.Failures)
	for _, r := range c.p.Requirements {
		old := base.Requirement(r.ID)
		switch {
		case r.Verdict == trace.Retired:
			continue
		case r.Gap() && !counted(old):
			c.gap(NewGap, r, "It did not count at "+ref+", and is")
		case r.Gap() && old.Verdict == trace.Verified:
			c.gap(Regressed, r, "It was verified at "+ref+", and is now")
		}
		if c.reported[r] {
			continue
		}
		if was, ok := unacceptedText(base, r, r.Accepted); ok {
			c.add(c.waived(r), about(Reworded, r, fmt.Sprintf("It was proved for another text at %s: %s Check that the tests still prove it, then run %s",
				ref, trace.MarkedDiff(was, r.Statement()), c.accept(r.ID))))
		} else if blocks := unacceptedBlocks(base, c.p, r); len(blocks) > 0 {
			c.add(c.waived(r), about(Reworded, r, fmt.Sprintf("%s changed after its approval at %s. Review it, then run %s", some(blocks), ref, c.accept(r.ID))))
		}
	}
	c.lostTiers()
	for _, old := range base.Requirements {
		if counted(old) && !counted(c.p.Requirement(old.ID)) && !leavingAccepted(base, old.ID, c.p.Accepted.Requirements[old.ID]) {
			c.add(false, c.left(old))
		}
	}
	if len(c.Failures) > found && c.Base.Ahead(ctx) {
		c.Caveats = append(c.Caveats, fmt.Sprintf("%s has commits that this branch lacks, and they count as undone. Merge it, or compare with `git merge-base %[1]s HEAD`.", ref))
	}
}

// lostTiers finds what is verified only because a whole tier is gone: an Evidence
// Type that names no tier of the project asks for nothing.
func (c *checker) lostTiers() {
	known := map[string]bool{}
	for _, t := range c.p.Tests {
		known[t.Tier] = true
	}
	var markers []*trace.Test
	for _, t := range c.Base.Project.Tests {
		if !known[t.Tier] {
			known[t.Tier], markers = true, append(markers, &trace.Test{Tier: t.Tier, Status: trace.Skip})
		}
	}
	if len(markers) == 0 {
		return
	}
	for _, then := range c.p.WithTests(slices.Concat(c.p.Tests, markers)).Requirements {
		if r := c.p.Requirement(then.ID); then.Verdict == trace.Partial && r != nil && r.Verdict == trace.Verified {
			c.add(c.waived(r), about(Regressed, r, fmt.Sprintf(
				"Its evidence type asks for a %s test, and that tier is gone since %s. Bring back its results, or change the evidence type.", then.MissingTier, c.Base.Ref)))
		}
	}
}

func counted(r *trace.Requirement) bool { return r != nil && r.Verdict != trace.Retired }

// accept is the command that records an acceptance. Only the base tells a new
// signature from one that stood there already.
func (c *checker) accept(id string) string {
	command := "`provedby accept " + id + " --by NAME"
	if c.Base.Project.Accepted.Requirements[id].By != "" {
		command += " --base " + c.Base.Ref
	}
	return command + "`."
}

// left says how a requirement left the count.
func (c *checker) left(old *trace.Requirement) Finding {
	f := about(Removed, old, "")
	how := "no matrix declares it now"
	if now := c.p.Requirement(old.ID); now != nil {
		f, how = about(Removed, now, ""), "is now retired"
	} else if _, queued := c.p.Declared.Index(old.ID); queued {
		how = "only a planned module has it now"
	} else if m := c.p.Module(old.Modules[0]); m == nil || m.Matrix == nil {
		f.File, f.Line, how = c.p.Registry.File, 0, "its module "+old.Modules[0]+" or that module's matrix is gone"
	}
	f.Message = fmt.Sprintf("It was %s at %s, and %s. Bring it back, or run %s", old.Verdict, c.Base.Ref, how, c.accept(old.ID))
	return f
}

// leavingAccepted reports whether an entry records that a requirement which
// counts at the base has left. One that stood at the base was for an earlier leaving.
func leavingAccepted(base *project.Project, id string, entry trace.Acceptance) bool {
	return entry.Gone && entry.By != "" && entry != base.Accepted.Requirements[id]
}

// provedText is the text that a requirement's evidence was taken for at the base.
func provedText(base *project.Project, id string) (string, bool) {
	if entry, ok := base.Accepted.Requirements[id]; ok {
		return entry.Text, true
	}
	if old := base.Requirement(id); old != nil && old.Verdict == trace.Verified {
		return old.Statement(), true
	}
	return "", false
}

// unacceptedText returns the text that the requirement was proved for, if it has
// another now and its entry neither makes it suspect nor shows who accepted that.
func unacceptedText(base *project.Project, r *trace.Requirement, entry *trace.Acceptance) (string, bool) {
	was, proved := provedText(base, r.ID)
	if !proved || len(r.Traces) == 0 || trace.SameText(was, r.Statement()) {
		return "", false
	}
	if entry == nil {
		return was, true
	}
	if !trace.SameText(entry.Text, r.Statement()) {
		return "", false
	}
	// A search and replace over all files changes an entry's text, and keeps its signature.
	old := base.Accepted.Requirements[r.ID]
	signed := entry.By != "" && (entry.By != old.By || entry.Was != old.Was || trace.SameText(entry.Was, was))
	return was, !signed
}

// approvedBlocks returns the reviews of the text blocks that prove a requirement.
func approvedBlocks(r *trace.Requirement) []*trace.Test {
	var blocks []*trace.Test
	if r != nil {
		for _, tr := range r.Traces {
			if t := tr.Test; t.Review != nil && t.Review.Hash != "" && t.Status == trace.Pass {
				blocks = append(blocks, t)
			}
		}
	}
	return blocks
}

// unacceptedBlocks lists the requirement's text blocks that differ from what was
// approved at the base, and that neither make it suspect nor were accepted.
func unacceptedBlocks(base, head *project.Project, r *trace.Requirement) (files []string) {
	blocks := approvedBlocks(r)
	for _, block := range blocks {
		was := approvedHash(base, r.ID, block, blocks)
		entry, has := head.Accepted.Blocks[block.File]
		if was != "" && was != block.Review.Hash && (!has || (entry.Hash == block.Review.Hash && entry.By == "")) {
			files = append(files, block.File)
		}
	}
	return files
}

// approvedHash is the digest that a block's approval was for at the base, under
// its own name or one that is gone. It is empty for an approval that is new.
func approvedHash(base *project.Project, id string, block *trace.Test, present []*trace.Test) (hash string) {
	if entry, ok := base.Accepted.Blocks[block.File]; ok {
		return entry.Hash
	}
	for _, old := range approvedBlocks(base.Requirement(id)) {
		kept := slices.ContainsFunc(present, func(t *trace.Test) bool { return t.File == old.File })
		if old.Review.By != block.Review.By || old.Review.At != block.Review.At || (kept && old.File != block.File) {
			continue
		}
		if hash = old.Review.Hash; base.Accepted.Blocks[old.File].Hash != "" {
			hash = base.Accepted.Blocks[old.File].Hash
		}
		if old.File == block.File || hash == block.Review.Hash {
			break
		}
	}
	return hash
}
