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

// edit is the files that one channel should have, or nil to take it down.
type edit struct {
	channel Channel
	files   map[string]*blob
}

// editPlan returns the edits for the fetched tip. It is called again after a lost race.
type editPlan func(context.Context) ([]edit, error)

// always is the plan of edits that do not depend on the tip.
func always(edits ...edit) editPlan {
	return func(context.Context) ([]edit, error) { return edits, nil }
}

// allChanges lists, by path, what it takes to follow a plan on the fetched tip.
func (b *Branch) allChanges(ctx context.Context, plan editPlan) ([]Change, error) {
	edits, err := plan(ctx)
	if err != nil {
		return nil, err
	}
	all := []Change{}
	for _, e := range edits {
		changes, err := b.changes(ctx, e)
		if err != nil {
			return nil, err
		}
		all = append(all, changes...)
	}
	slices.SortFunc(all, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	// Each edit adds .nojekyll where that is missing.
	return slices.CompactFunc(all, func(a, b Change) bool { return a.Path == b.Path }), nil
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
		if (published[name] && e.files[name] == nil) || (takenDown && e.channel.holds(name)) {
			changes = append(changes, Change{Action: "remove", Path: name, Foreign: !published[name]})
		}
	}
	for name, content := range e.files {
		id, exists := b.files[name]
		switch {
		case !exists:
			changes = append(changes, Change{Action: "add", Path: name, content: content})
		case id != content.id && !slices.Contains(settingFiles, name):
			changes = append(changes, Change{Action: "change", Path: name, Foreign: !published[name], content: content})
		}
	}
	blocked := b.blocked(changes, published)
	if len(blocked) > 0 {
		return nil, fmt.Errorf("%s on %s, which provedby did not publish, is in the way: "+
			"a name cannot be both a file and a folder; move it, or rename the site's", slices.Min(blocked), b.options.Branch)
	}
	return changes, nil
}

// published returns the files on the tip that an earlier publish of the channel wrote.
func (b *Branch) published(ctx context.Context, e edit) (map[string]bool, error) {
	listPath := e.channel.Folder() + listName
	if b.files[listPath] == "" {
		return nil, nil
	}
	list, err := b.readList(ctx, listPath, e.files[listPath])
	if err != nil {
		return nil, err
	}
	published := map[string]bool{listPath: true}
	for name := range strings.Lines(list) {
		name = e.channel.Folder() + strings.TrimRight(name, "\r\n")
		if b.files[name] != "" && e.channel.holds(name) && !slices.Contains(settingFiles, name) {
			published[name] = true
		}
	}
	return published, nil
}

// readList reads a channel's list on the tip. It fetches nothing where the new list is the same.
func (b *Branch) readList(ctx context.Context, listPath string, next *blob) (string, error) {
	if next != nil && next.id == b.files[listPath] {
		return next.text, nil
	}
	return b.read(ctx, listPath)
}

// blocked lists the files of others that would be lost because the site has a
// file in place of their folder, or a folder in place of them.
func (b *Branch) blocked(changes []Change, published map[string]bool) (names []string) {
	added := map[string]bool{}
	folders := map[string]bool{}
	for _, c := range changes {
		if c.Action == "add" {
			added[c.Path] = true
			for dir := path.Dir(c.Path); dir != "."; dir = path.Dir(dir) {
				folders[dir] = true
			}
		}
	}
	for name := range b.files {
		if published[name] {
			continue
		}
		inTheWay := folders[name]
		for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
			inTheWay = inTheWay || added[dir]
		}
		if inTheWay {
			names = append(names, name)
		}
	}
	return names
}
