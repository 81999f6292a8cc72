package project

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// Artifact is a file in an evidence folder.
type Artifact struct {
	// Set is the module whose folder holds it, or registry.SharedSet.
	Set, Name string
}

type artifactIndex struct {
	has  map[Artifact]bool
	byID map[string][]Artifact
	// anywhere maps a name to the first set that has it.
	anywhere map[string]string
}

var imageExtensions = []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg"}

// IsImage reports whether a file is shown as a picture, by its extension.
func IsImage(name string) bool {
	return slices.Contains(imageExtensions, strings.ToLower(path.Ext(name)))
}

// indexArtifacts lists the evidence folders once, when they are first asked for.
func (p *Project) indexArtifacts() func() *artifactIndex {
	return sync.OnceValue(func() *artifactIndex {
		sets := p.setNames()
		listings := make([][]fs.DirEntry, len(sets))
		parallel.For(len(sets), func(i int) {
			listings[i], _ = fs.ReadDir(p.FS, p.Registry.EvidenceDir(sets[i])) // no folder, no artifacts
		})
		x := &artifactIndex{has: map[Artifact]bool{}, byID: map[string][]Artifact{}, anywhere: map[string]string{}}
		for i, listing := range listings {
			for _, entry := range listing {
				if entry.IsDir() {
					continue
				}
				a := Artifact{sets[i], entry.Name()}
				x.has[a] = true
				if id := p.ArtifactID(a); id != "" {
					x.byID[id] = append(x.byID[id], a)
				}
				if _, taken := x.anywhere[a.Name]; !taken {
					x.anywhere[a.Name] = a.Set
				}
			}
		}
		return x
	})
}

// ArtifactID returns the ID that an artifact is named after, or "". In a scoped
// module's folder, a bare ID is that module's.
func (p *Project) ArtifactID(a Artifact) string {
	id, _ := p.declared.Resolve(p.declared.ArtifactID(a.Name), []string{a.Set}, "")
	return id
}

// attach gives a test the files that are named after its IDs.
func (p *Project) attach(t *trace.Test) {
	t.SetScreenshots(nil)
	t.SetArtifacts(nil)
	index := p.artifacts()
	if len(index.byID) == 0 || t.Outside {
		return
	}
	var screenshots, others []string
	for _, id := range p.declared.Named(t) {
		for _, a := range index.byID[id] {
			files := &others
			if IsImage(a.Name) {
				files = &screenshots
			}
			if (t.In(a.Set) || a.Set == registry.SharedSet) && !slices.Contains(*files, a.Name) {
				*files = append(*files, a.Name)
			}
		}
	}
	slices.Sort(screenshots)
	slices.Sort(others)
	t.SetScreenshots(screenshots)
	t.SetArtifacts(others)
}

// FindArtifact says which folder holds a test's screenshot or artifact. If none
// does, it says where the file should be, and false.
func (p *Project) FindArtifact(t *trace.Test, name string) (Artifact, bool) {
	index := p.artifacts()
	sets := append(slices.Clip(t.Modules), registry.SharedSet)
	for _, set := range sets {
		a := Artifact{set, name}
		if index.has[a] || (strings.Contains(name, "/") && p.has(p.ArtifactFile(a))) {
			return a, true
		}
	}
	if set, ok := index.anywhere[name]; ok && len(t.Modules) == 0 {
		return Artifact{set, name}, true
	}
	return Artifact{sets[0], name}, false
}

// ArtifactFile is an artifact's path in the project.
func (p *Project) ArtifactFile(a Artifact) string {
	return path.Join(p.Registry.EvidenceDir(a.Set), a.Name)
}
