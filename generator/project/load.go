package project

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/coverage"
	"github.com/provedby/provedby/generator/read/evidence"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// inputs holds what was read, before any tracing. The lists by module are in the
// registry's order.
type inputs struct {
	moduleIndex  map[string]int
	matrices     []*Matrix
	coverage     []*coverage.Document
	requirements []trace.Requirement
	declared     *trace.Declared
	reviews      []*trace.Test
	textBlocks   []string
	hasReviews   bool
	router       *router
	artifacts    func() *artifactIndex
	readDiags    trace.Diagnostics
	distinct     *evidence.Distinct
	// setFiles holds the paths of the evidence sets.
	setFiles map[string]bool
	*testFiles
	protocols
	claimed
	// intact says of each results file of a stored chain whether it is as the chain has it.
	intact map[Results]bool
	// ownFiles holds the paths that are no sources, wherever a glob or a folder finds them.
	ownFiles map[string]bool
	// hasExtracts is true of a project whose matrices live in another repository.
	hasExtracts func() bool
}

// Load reads the project at the root of fsys. If any of it is unusable, the
// error is a trace.Diagnostics with every flaw that was found.
func Load(fsys fs.FS, opts Options) (*Project, error) {
	reg, diags := registry.Read(fsys, opts.Config)
	if reg == nil {
		return nil, diags.Err()
	}
	return newProject(fsys, reg, diags, opts).load()
}

// LoadBy is Load for files that are older than their registry, and so may lack
// some of its matrices.
func LoadBy(fsys fs.FS, reg *registry.Registry, opts Options) (*Project, error) {
	return newProject(fsys, reg, nil, opts).load()
}

func newProject(fsys fs.FS, reg *registry.Registry, diags trace.Diagnostics, opts Options) *Project {
	return &Project{
		Root: opts.root, FS: fsys, Options: opts, Registry: reg, Sets: map[string]*evidence.Set{},
		inputs: &inputs{
			moduleIndex: map[string]int{},
			readDiags:   diags,
			testFiles:   &testFiles{},
		},
	}
}

func (p *Project) load() (*Project, error) {
	p.run(p.expandModules)
	if err := p.readDiags.Err(); err != nil {
		return nil, err
	}
	reg := p.Registry
	p.coverage = make([]*coverage.Document, len(reg.Modules))
	for i, m := range reg.Modules {
		p.moduleIndex[m.Name] = i
	}
	sets := p.readFiles()
	p.run(
		func() trace.Diagnostics {
			p.distinct = evidence.NewDistinct(sets, registry.SharedSet, reg.CopiesShared())
			p.Stored = p.distinct.Tests
			return nil
		},
		p.findDeleted, p.checkChains)
	p.router = newRouter(reg)
	p.artifacts = p.indexArtifacts()
	p.run(p.readClaims)
	p.run(p.readWaivers, p.readReviews, p.readProtocols)
	p.link(p.layReports(), trace.LinkInPlace)
	if p.readDiags.Err() != nil {
		// What an unreadable file would have declared or proved is unknown, so
		// the warnings of tracing would mislead.
		return nil, p.readDiags.Err()
	}
	if err := p.Diagnostics.Err(); err != nil {
		return nil, err
	}
	return p, nil
}

// run does independent jobs at once, and keeps their diagnostics.
func (p *Project) run(jobs ...func() trace.Diagnostics) {
	p.readDiags = append(p.readDiags, runAll(jobs)...)
}

func runAll(jobs []func() trace.Diagnostics) trace.Diagnostics {
	found := parallel.Map(jobs, func(job func() trace.Diagnostics) trace.Diagnostics { return job() })
	return slices.Concat(found...)
}

func (p *Project) has(name string) bool { return exists(p.FS, name) }

// setNames lists the evidence sets that the project may have.
func (p *Project) setNames() []string {
	names := make([]string, 0, len(p.Registry.Modules)+1)
	for _, m := range p.Registry.Modules {
		names = append(names, m.Name)
	}
	return append(names, registry.SharedSet)
}

// readFiles reads all that needs no other file, and returns the evidence sets.
func (p *Project) readFiles() []*evidence.Set {
	conflicts := &conflicts{p: p}
	defer conflicts.close()
	names := p.setNames()
	sets := make([]*evidence.Set, len(names))
	// The requirements come first, so that the other files can take the memory that their reading frees.
	jobs := []func() trace.Diagnostics{p.readRequirements}
	for i, name := range names {
		jobs = append(jobs, func() (diags trace.Diagnostics) {
			if file := p.Registry.EvidenceFile(name); p.has(file) {
				read := func(fsys fs.FS) (*evidence.Set, trace.Diagnostics) { return evidence.Read(fsys, file, name) }
				sets[i], diags = readOrMerge(conflicts, file, read, evidence.Merge)
			}
			return diags
		})
	}
	for i, m := range p.Registry.Modules {
		jobs = append(jobs, func() (diags trace.Diagnostics) {
			if file := p.Registry.CoverageFile(m.Name); p.has(file) {
				p.coverage[i], diags = coverage.Read(p.FS, file, m.Name)
			}
			return diags
		})
	}
	p.run(append(jobs, p.findStraySets, func() (diags trace.Diagnostics) {
		file := p.Registry.Paths.Accepted
		read := func(fsys fs.FS) (trace.Accepted, trace.Diagnostics) { return signoff.ReadAccepted(fsys, file) }
		p.Accepted, diags = readOrMerge(conflicts, file, read, signoff.MergeAccepted)
		return diags
	})...)
	p.Merged = conflicts.merged
	sets = slices.DeleteFunc(sets, func(s *evidence.Set) bool { return s == nil })
	p.setFiles = make(map[string]bool, len(sets))
	for _, set := range sets {
		p.Sets[set.Module] = set
		p.setFiles[set.File] = true
	}
	return sets
}

// findStraySets warns of evidence that no module reads, as after a rename.
func (p *Project) findStraySets() (diags trace.Diagnostics) {
	before, after, _ := strings.Cut(p.Registry.EvidenceFile("*"), "*")
	files, _ := fs.Glob(p.FS, before+"*"+after) // a folder that is no pattern has no strays
	for _, file := range files {
		name := strings.TrimSuffix(strings.TrimPrefix(file, before), after)
		if _, listed := p.moduleIndex[name]; !listed && name != registry.SharedSet {
			diags.Warnf("stray-evidence", file, 0, "the registry lists no module %s, so these results are not read; "+
				"list the module, or give the folder the module's new name", name)
		}
	}
	return diags
}
