package store

import (
	"context"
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
	p, unlock, err := open(ctx, dir, opts, !check)
	if err != nil {
		return nil, err
	}
	defer unlock()
	modules := slices.DeleteFunc(slices.Clone(p.Modules), func(m *project.Module) bool { return !m.Live })
	items := make([]Item, len(modules))
	err = parallel.Try(len(modules), func(i int) (err error) {
		items[i], err = itemOf(p, modules[i])
		items[i].Module = modules[i].Name
		return err
	})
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
	return items, err
}
