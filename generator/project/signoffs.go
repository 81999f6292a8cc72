package project

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/trace"
)

func (p *Project) readWaivers() (diags trace.Diagnostics) {
	if file := p.Registry.Paths.Waivers; p.has(file) {
		p.Waivers, diags = signoff.ReadWaivers(p.FS, file, p.declared)
	}
	return diags
}

func (p *Project) readReviews() (diags trace.Diagnostics) {
	var reviews []signoff.Review
	if file := p.Registry.Paths.Reviews; p.has(file) {
		reviews, diags = signoff.ReadReviews(p.FS, file, p.declared)
		p.hasReviews = true
	}
	blocks, err := doublestar.Glob(p.FS, p.Registry.Paths.TextBlocks, doublestar.WithFilesOnly())
	if err != nil {
		diags.Errorf("registry", p.Registry.File, p.Registry.Line("paths.textBlocks"),
			"%v; write a folder or a glob", err)
	}
	slices.Sort(blocks)
	p.textBlocks = blocks
	for _, file := range blocks {
		found, faults := signoff.ReadBlock(p.FS, file, p.declared)
		reviews = append(reviews, found...)
		diags = append(diags, faults...)
		p.hasReviews = true
	}
	p.reviews = signoff.Standing(reviews)
	for _, t := range p.reviews {
		t.Modules = p.claimants(t.IDs, true)
	}
	return p.excusePast(diags)
}
