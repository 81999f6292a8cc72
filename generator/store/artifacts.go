package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/evidence"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// hasher hashes each artifact once. It is safe for concurrent use.
type hasher struct {
	p        *project.Project
	gatherer *project.Gatherer
	mu       sync.Mutex
	hashes   map[string]func() (string, error)
}

func newHasher(p *project.Project) *hasher {
	return &hasher{p: p, gatherer: p.Gatherer(), hashes: map[string]func() (string, error){}}
}

// find returns the path of an artifact that a set's record names, and whether it is there.
func (h *hasher) find(set, name string) (string, bool) {
	holder := &trace.Test{}
	if set != registry.SharedSet {
		holder.Modules = []string{set}
	}
	artifact, found := h.p.FindArtifact(holder, name)
	return h.p.ArtifactFile(artifact), found
}

func (h *hasher) hash(file string) (string, error) {
	h.mu.Lock()
	hash := h.hashes[file]
	if hash == nil {
		hash = sync.OnceValues(func() (string, error) { return h.p.Hash(file) })
		h.hashes[file] = hash
	}
	h.mu.Unlock()
	return hash()
}

// isPublished reports whether a site would hold a file. Where git cannot say, the answer is yes.
func (h *hasher) isPublished(file string) bool {
	return h.gatherer.Admits(file) || h.gatherer.Err() != nil
}

// artifactsOf returns the tiers of the records that name each screenshot or artifact.
func artifactsOf(records []trace.Test) map[string][]string {
	tiers := map[string][]string{}
	for i := range records {
		t := &records[i]
		for _, name := range slices.Concat(t.Screenshots(), t.Artifacts()) {
			if !slices.Contains(tiers[name], t.Tier) {
				tiers[name] = append(tiers[name], t.Tier)
			}
		}
	}
	return tiers
}

// hashArtifacts sets the hashes of a set. An artifact that only kept records name
// keeps its hash, since it belongs to their run. One that is not published, such
// as a trace that git ignores, has none: no other checkout has the file.
func (r *run) hashArtifacts(old, next *evidence.Set, ran, kept []trace.Test) error {
	next.Hashes = map[string]string{}
	toHash := artifactsOf(ran)
	for name := range artifactsOf(kept) {
		if toHash[name] == nil && old.Hashes[name] != "" {
			next.Hashes[name] = old.Hashes[name]
		} else {
			toHash[name] = nil
		}
	}
	names := slices.Sorted(maps.Keys(toHash))
	hashes := make([]string, len(names))
	err := parallel.Try(len(names), func(i int) (err error) {
		file, found := r.artifacts.find(next.Module, names[i])
		if found && r.artifacts.isPublished(file) {
			hashes[i], err = r.artifacts.hash(file)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("hash an artifact: %w; mend the file, or take it out of the evidence folder", err)
	}
	for i, name := range names {
		if hashes[i] != "" {
			next.Hashes[name] = hashes[i]
		}
	}
	return nil
}

type storedArtifact struct{ file, hash, tier string }

// changedArtifacts lists the artifacts, of any tier, that no longer have their stored hash.
func (r *run) changedArtifacts() []evidence.Change {
	var all []storedArtifact
	for _, set := range r.p.Sets {
		if len(set.Hashes) == 0 {
			continue
		}
		for name, tiers := range artifactsOf(set.Tests) {
			if hash := set.Hashes[name]; hash != "" {
				file, _ := r.artifacts.find(set.Module, name)
				all = append(all, storedArtifact{file, hash, r.tierToName(tiers)})
			}
		}
	}
	changes := parallel.Map(all, r.compareArtifact)
	changes = slices.DeleteFunc(changes, func(c evidence.Change) bool { return c.Detail == "" })
	slices.SortFunc(changes, func(a, b evidence.Change) int {
		return cmp.Or(cmp.Compare(a.Tier, b.Tier), cmp.Compare(a.File, b.File))
	})
	return slices.Compact(changes)
}

// tierToName returns one of an artifact's tiers, and prefers those of the run.
func (r *run) tierToName(tiers []string) string {
	inRun := slices.IndexFunc(tiers, func(tier string) bool { return slices.Contains(r.Tiers, tier) })
	return tiers[max(0, inRun)]
}

// compareArtifact says how an artifact has changed. The detail is empty if it has not.
func (r *run) compareArtifact(a storedArtifact) evidence.Change {
	change := evidence.Change{Kind: evidence.Artifact, Tier: a.tier, Title: a.file, File: a.file}
	hash, err := r.artifacts.hash(a.file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		change.Detail = "is gone"
	case err != nil:
		change.Detail = "cannot be read"
	case project.SameHash(a.hash, hash):
		return change
	default:
		change.Detail = "has changed"
	}
	if !slices.Contains(r.Tiers, a.tier) {
		change.Detail += "; restore it, or record a run of its tier"
	}
	return change
}
