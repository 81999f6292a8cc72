package store

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/parallel"
)

// State says how a module's extract or coverage document stands.
type State string

// The states. Valid is an extract that reads well, with no matrix to compare it to.
const (
	Current State = "current"
	Stale   State = "stale"
	Written State = "written"
	Removed State = "removed"
	Valid   State = "valid"
	Skipped State = "skipped"
)

// Item is a module's extract or coverage document.
type Item struct {
	Module string `json:"module"`
	File   string `json:"file"`
	State  State  `json:"state"`
	// Note says why a module is skipped, or why a file is stale as a whole.
	Note    string    `json:"note"`
	Changes []Changed `json:"changes"`

	// text is the file's new content, or nil if the file stays as it is.
	text []byte
	// isStray marks a file that is to be removed.
	isStray bool
}

func (item Item) with(state State, note string) Item {
	item.State = state
	item.Note = note
	return item
}

// itemMaker compares a module's file with what it should hold.
type itemMaker func(*project.Project, *project.Module) (Item, error)

// eachModule makes an item for each live module. Unless check is set, it writes those that have new content.
func eachModule(ctx context.Context, dir string, opts project.Options, check bool, itemOf itemMaker) ([]Item, error) {
	return syncItems(ctx, dir, opts, check, func(p *project.Project) ([]Item, error) {
		return itemsOf(p, func(m *project.Module) bool { return m.Live }, itemOf)
	})
}

// itemsOf makes an item for each module that is wanted.
func itemsOf(p *project.Project, wanted func(*project.Module) bool, itemOf itemMaker) ([]Item, error) {
	modules := slices.DeleteFunc(slices.Clone(p.Modules), func(m *project.Module) bool { return !wanted(m) })
	items := make([]Item, len(modules))
	err := parallel.Try(len(modules), func(i int) (err error) {
		items[i], err = itemOf(p, modules[i])
		items[i].Module = modules[i].Name
		return err
	})
	return items, err
}

// syncItems lists a project's items. Unless check is set, it brings their files up to date.
func syncItems(
	ctx context.Context, dir string, opts project.Options, check bool, list func(*project.Project) ([]Item, error),
) ([]Item, error) {
	p, unlock, err := open(ctx, dir, opts, !check)
	if err != nil {
		return nil, err
	}
	defer unlock()
	items, err := list(p)
	if err != nil || check {
		return items, err
	}
	files := map[string][]byte{}
	for i, item := range items {
		if item.text != nil {
			files[item.File] = item.text
			items[i].State = Written
		}
	}
	_, err = write(ctx, p, files)
	for i, item := range items {
		if item.isStray && err == nil {
			err = os.Remove(filepath.Join(p.Root, filepath.FromSlash(item.File)))
			items[i].State = Removed
		}
	}
	return items, err
}
