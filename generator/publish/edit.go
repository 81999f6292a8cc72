package publish

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Change is one file that a publish adds, changes or removes.
type Change struct {
	Action string `json:"action"`
	Path   string `json:"path"`
	// Foreign says that the file which is changed or removed was not provedby's.
	Foreign bool `json:"foreign"`
	// content is nil for a removal.
	content *blob
}

// edit gives one channel new files, or none. It can be worked out against any tip.
type edit struct {
	channel Channel
	files   map[string]*blob
}

// changes lists what it takes to make the edit on the fetched tip.
func (b *Branch) changes(ctx context.Context, e edit) ([]Change, error) {
	published, err := b.published(ctx, e)
	if err != nil {
		return nil, err
	}
	var changes []Change
	takenDown := e.files == nil && e.channel.PR > 0
	for name := range b.files {
		if published[name] && e.files[name] == nil || takenDown && e.channel.holds(name) {
			changes = append(changes, Change{"remove", name, !published[name], nil})
		}
	}
	for name, content := range e.files {
		switch id, exists := b.files[name]; {
		case !exists:
			changes = append(changes, Change{"add", name, false, content})
		case id != content.id && !slices.Contains(settingFiles, name):
			changes = append(changes, Change{"change", name, !published[name], content})
		}
	}
	if blocked := b.blocked(changes, published); len(blocked) > 0 {
		return nil, fmt.Errorf("%s on %s, which provedby did not publish, is in the way: a name cannot be both a file and a folder; move it, or rename the site's",
			slices.Min(blocked), b.name)
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

// published returns the files on the tip that an earlier publish of the channel wrote.
func (b *Branch) published(ctx context.Context, e edit) (map[string]bool, error) {
	listPath := e.channel.Folder() + listName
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
		name = e.channel.Folder() + strings.TrimRight(name, "\r\n")
		if _, exists := b.files[name]; exists && e.channel.holds(name) && !slices.Contains(settingFiles, name) {
			published[name] = true
		}
	}
	return published, nil
}

// blocked lists the files of others that would be lost because the site has a
// file in place of their folder, or a folder in place of them.
func (b *Branch) blocked(changes []Change, published map[string]bool) (names []string) {
	added, folders := map[string]bool{}, map[string]bool{}
	for _, c := range changes {
		if c.Action == "add" {
			added[c.Path] = true
			for dir := path.Dir(c.Path); dir != "."; dir = path.Dir(dir) {
				folders[dir] = true
			}
		}
	}
	for name := range b.files {
		for at := name; at != "." && at != "/" && !published[name]; at = path.Dir(at) {
			if added[at] || folders[name] {
				names = append(names, name)
				break
			}
		}
	}
	return names
}
