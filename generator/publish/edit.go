package publish

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Change is one file that a publish adds, changes or removes.
type Change struct {
	Action string `json:"action"`
	Path   string `json:"path"`
	// content is nil for a removal.
	content *blob
}

// edit gives one tier new files. It can be worked out against any tip.
type edit struct {
	tier      Tier
	files     map[string]*blob
	overwrite bool
}

// changes lists what it takes to make the edit on the fetched tip.
func (b *Branch) changes(ctx context.Context, e edit) ([]Change, error) {
	published, err := b.published(ctx, e)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for name := range published {
		if e.files[name] == nil {
			changes = append(changes, Change{Action: "remove", Path: name})
		}
	}
	for name, content := range e.files {
		switch id, exists := b.files[name]; {
		case !exists:
			changes = append(changes, Change{"add", name, content})
		case id != content.id && !slices.Contains(settingFiles, name):
			changes = append(changes, Change{"change", name, content})
		}
	}
	if foreign := b.displaced(changes, published); len(foreign) > 0 && !e.overwrite {
		if len(foreign) > 3 {
			foreign = append(foreign[:3], fmt.Sprint(len(foreign)-3, " more"))
		}
		return nil, fmt.Errorf("the site would replace files on %s that provedby did not publish (%s); replace them with --overwrite, or publish elsewhere with --branch",
			b.name, strings.Join(foreign, ", "))
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

// published returns the files on the tip that an earlier publish of the tier wrote.
func (b *Branch) published(ctx context.Context, e edit) (map[string]bool, error) {
	listPath := e.tier.Folder() + listName
	id, exists := b.files[listPath]
	if !exists {
		return nil, nil
	}
	var list string
	if same := e.files[listPath]; same != nil && same.id == id {
		list = same.text // saves a fetch
	} else {
		var err error
		if list, err = b.read(ctx, listPath); err != nil {
			return nil, err
		}
	}
	published := map[string]bool{listPath: true}
	for name := range strings.Lines(list) {
		name = e.tier.Folder() + strings.TrimRight(name, "\r\n")
		if _, exists := b.files[name]; exists && e.tier.holds(name) && !slices.Contains(settingFiles, name) {
			published[name] = true
		}
	}
	return published, nil
}

// displaced lists the files of others that the changes would write over, also
// as a file in place of their folder or a folder in place of their file.
func (b *Branch) displaced(changes []Change, published map[string]bool) []string {
	written, folders := map[string]bool{}, map[string]bool{}
	for _, c := range changes {
		if c.content != nil {
			written[c.Path] = true
			for dir := path.Dir(c.Path); dir != "."; dir = path.Dir(dir) {
				folders[dir] = true
			}
		}
	}
	foreign := map[string]bool{}
	for name := range b.files {
		for at := name; at != "." && at != "/" && !published[name]; at = path.Dir(at) {
			if written[at] || folders[name] {
				foreign[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(foreign))
}
