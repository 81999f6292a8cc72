package change

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/internal/git"
)

// Screenshot is a picture in an evidence folder that came, went or changed.
type Screenshot struct {
	project.Artifact
	// ID is the requirement that it is named after, or empty.
	ID string
	// Before is its path in Base.Project.FS, and After that in Head.FS. Each is
	// empty on a side that lacks it.
	Before, After string
}

// Verb is "added", "removed" or "changed".
func (s Screenshot) Verb() string { return verb(s.Before != "", s.After != "") }

// Pictures reads a screenshot as it was and as it is, with nil for a side that
// lacks it. The base must still be open.
func (c *Change) Pictures(s Screenshot) (before, after []byte, err error) {
	if s.Before != "" {
		before, err = c.Base.files.ReadFile(s.Before)
	}
	if s.After != "" && err == nil {
		after, err = fs.ReadFile(c.Head.FS, s.After)
	}
	return before, after, err
}

// picturesOf maps a project's screenshots to their paths.
func picturesOf(p *project.Project) map[project.Artifact]string {
	pictures := map[project.Artifact]string{}
	listed := map[string]bool{}
	sets := []string{registry.SharedSet}
	for _, m := range p.Modules {
		sets = append(sets, m.Name)
	}
	for _, set := range sets {
		dir := p.Registry.EvidenceDir(set)
		if listed[dir] {
			continue
		}
		listed[dir] = true
		entries, _ := fs.ReadDir(p.FS, dir) // no folder, no pictures
		for _, entry := range entries {
			a := project.Artifact{Set: set, Name: entry.Name()}
			if !entry.IsDir() && project.IsImage(a.Name) {
				pictures[a] = p.ArtifactFile(a)
			}
		}
	}
	// A test may also name a picture in a subfolder.
	for _, t := range p.Tests {
		for _, name := range t.Screenshots() {
			if !strings.Contains(name, "/") {
				continue
			}
			if a, found := p.FindArtifact(t, name); found {
				pictures[a] = p.ArtifactFile(a)
			}
		}
	}
	return pictures
}

func screenshots(ctx context.Context, base *Base, head *project.Project) ([]Screenshot, error) {
	var before map[project.Artifact]string
	if !base.empty() {
		before = picturesOf(base.Project)
	}
	after := picturesOf(head)
	var changed, kept []Screenshot
	for a, file := range after {
		s := Screenshot{Artifact: a, ID: head.ArtifactID(a), Before: before[a], After: file}
		if s.Before == "" {
			changed = append(changed, s)
		} else {
			kept = append(kept, s)
		}
	}
	for a, file := range before {
		if after[a] == "" {
			changed = append(changed, Screenshot{Artifact: a, ID: base.Project.ArtifactID(a), Before: file})
		}
	}
	edited, err := base.edited(ctx, head.FS, kept)
	if err != nil {
		return nil, fmt.Errorf("compare the screenshots with %s: %w", base.Ref, err)
	}
	changed = append(changed, edited...)
	slices.SortFunc(changed, func(a, b Screenshot) int {
		return cmp.Or(cmp.Compare(a.Set, b.Set), cmp.Compare(a.Name, b.Name))
	})
	return changed, nil
}

// edited returns the screenshots whose content differs. Git's index rules out
// most without reading them. Git hashes the rest itself, since it may store a
// file through a filter, as LFS does.
func (b *Base) edited(ctx context.Context, head fs.FS, kept []Screenshot) ([]Screenshot, error) {
	if len(kept) == 0 {
		return nil, nil
	}
	names, err := git.List(ctx, b.dir,
		"diff-index", "--name-only", "--relative", "--no-renames", "-z", b.Commit, "--", ".")
	if err != nil {
		return nil, err
	}
	touched := map[string]bool{}
	for _, name := range names {
		touched[name] = true
	}
	kept = slices.DeleteFunc(kept, func(s Screenshot) bool {
		info, err := b.files.Lstat(s.Before)
		if err == nil && !info.Mode().IsRegular() {
			// The index says nothing of a link's target, so that is hashed if it exists.
			_, err := fs.Stat(head, s.After)
			return err != nil
		}
		return s.Before == s.After && !touched[s.After]
	})
	var edited []Screenshot
	for batch := range slices.Chunk(kept, 100) { // a Windows command line is short
		args := []string{"hash-object", "--"}
		for _, s := range batch {
			args = append(args, s.After)
		}
		out, err := git.Run(ctx, b.dir, args...)
		if err != nil {
			return nil, err
		}
		for i, id := range strings.Fields(out) {
			old, err := b.files.BlobID(batch[i].Before)
			if err != nil || old != id {
				edited = append(edited, batch[i])
			}
		}
	}
	return edited, nil
}
