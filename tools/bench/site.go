package main

import (
	"fmt"
	"path/filepath"
)

// build times a whole build, with the link check, into an empty folder.
func (b *bench) build(work, dir string, target figure, flags ...string) figure {
	out := filepath.Join(b.scratch, "site")
	p := process{dir: dir, target: target, before: func() { remove(out) }}
	return b.time(work, p, append([]string{"build", "--out", out}, flags...)...)
}

// benchSite has no targets of time for a build: those are ratios to the peer, which is run apart.
func benchSite(b *bench) {
	b.time("`--version`: start and exit", process{}, "--version")
	b.build("`build`, safety.viz", b.real("safety.viz"), figure{})
	b.build("`build`, open.csr", b.real("open.csr"), figure{})
	b.time("`status`, safety.viz", process{dir: b.real("safety.viz")}, "status")
	small := b.buildAndStatus(100, figure{}, figure{})
	large := b.buildAndStatus(1000, figure{memory: 400}, figure{memory: 250})
	row("`build`, ten times the input against twelve times the cost", large, figure{12 * small.time, 12 * small.memory})
	b.rebuild(100)
	b.rebuild(1000)
}

// rebuild times a build of 100 modules over its last site, after an edit to one matrix.
func (b *bench) rebuild(each int) {
	const matrix = "matrices/module-aaa.md"
	dir := b.copyOf(b.generated(100, each))
	defer remove(dir)
	run(dir, b.binary, "build")
	edit := func() { write(dir, matrix, changed(dir, matrix, "shall show", "shall display")) }
	work := fmt.Sprintf("`build` over its last site, after an edit to one matrix, 100 modules of %d", each)
	b.time(work, process{dir: dir, before: edit}, "build")
}

// buildAndStatus times a project of 100 modules, and returns the figure of its build.
func (b *bench) buildAndStatus(each int, buildTarget, statusTarget figure) figure {
	dir := b.generated(100, each)
	shape := fmt.Sprintf("100 modules of %d", each)
	build := b.build("`build`, "+shape, dir, buildTarget)
	b.time("`status`, "+shape, process{dir: dir, target: statusTarget}, "status")
	b.time("`status --json`, "+shape, process{dir: dir}, "status", "--json")
	return build
}
