// Package watch says when the files of a folder tree change.
package watch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// quiet is how long no file must change before a change is told, since an editor saves in several steps.
const quiet = 15 * time.Millisecond

// ignored are the folders that are large, and hold no input. Hidden ones are ignored too.
var ignored = []string{"node_modules", "vendor", "__pycache__", "venv", "_site", "test-results", "playwright-report"}

// Watcher watches folder trees.
type Watcher struct {
	events *fsnotify.Watcher
	// roots are watched with all below them, and folders by themselves.
	roots, folders []string
	// included holds the names that are watched although they would be ignored.
	included map[string]bool
}

// New starts to watch the folders and all below them. A change from then on
// is not missed, however late Run is called.
func New(dirs ...string) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{events: events, included: map[string]bool{}}
	for _, dir := range dirs {
		if err := w.AddTree(dir); err != nil {
			_ = events.Close() // the first error says more
			return nil, err
		}
	}
	return w, nil
}

func isIgnored(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") || slices.Contains(ignored, name)
}

// Sees reports whether a Watcher tells of a file, given as a slash path from its folder.
func Sees(file string) bool { return !slices.ContainsFunc(strings.Split(file, "/"), isIgnored) }

func (w *Watcher) ignores(name string) bool { return isIgnored(name) && !w.included[name] }

// Include watches the files and folders of some names from now on, even if they are hidden.
// Like AddTree, it is called before Run, or by the function that Run calls.
func (w *Watcher) Include(names []string) {
	before := len(w.included)
	for _, name := range names {
		if isIgnored(name) {
			w.included[name] = true
		}
	}
	if len(w.included) == before {
		return
	}
	for _, root := range w.roots {
		_ = w.addTree(root) // past the system's limit, the rest is still watched
	}
}

// AddTree watches one more folder and all below it.
func (w *Watcher) AddTree(dir string) error {
	if !slices.Contains(w.roots, dir) {
		w.roots = append(w.roots, dir)
	}
	return w.addTree(dir)
}

// addTree watches a folder, and those below it that are not ignored.
func (w *Watcher) addTree(root string) error {
	return filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil //nolint:nilerr // what cannot be listed cannot be an input
		}
		if dir != root && w.ignores(entry.Name()) {
			return fs.SkipDir
		}
		err = w.events.Add(dir)
		if errors.Is(err, fs.ErrNotExist) {
			return nil // it was removed meanwhile
		}
		return err
	})
}

// Run calls changed after each burst of changes, one call at a time, until ctx
// ends. Then it closes the watcher.
func (w *Watcher) Run(ctx context.Context, changed func()) error {
	var rested <-chan time.Time
	hasNewFolder := false
	lost := w.losses()
	for {
		select {
		case <-ctx.Done():
			return w.events.Close()
		case event := <-w.events.Events:
			name := filepath.Clean(event.Name)
			if event.Op == fsnotify.Chmod || (w.ignores(filepath.Base(name)) && !slices.Contains(w.folders, name)) {
				continue
			}
			hasNewFolder = hasNewFolder || (event.Has(fsnotify.Create) && isFolder(name))
			rested = time.After(quiet)
		case <-lost: // events were lost, so anything may have changed
			hasNewFolder = true
			rested = time.After(quiet)
		case <-rested:
			if hasNewFolder {
				w.watchAnew()
			}
			hasNewFolder = false
			changed()
		}
	}
}

// losses signals the errors of the system's watcher. They are taken as they come, since
// no folder can be added while one waits.
func (w *Watcher) losses() <-chan struct{} {
	lost := make(chan struct{}, 1)
	go func() {
		for range w.events.Errors {
			select {
			case lost <- struct{}{}:
			default: // one is signalled already
			}
		}
	}()
	return lost
}

func isFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

// watchAnew watches the folders as they are now. Adding a new one is not enough: if it was
// renamed, the system still knows it and those below it by their old names.
func (w *Watcher) watchAnew() {
	for _, dir := range w.events.WatchList() {
		_ = w.events.Remove(dir) // it may be gone
	}
	for _, root := range w.roots {
		_ = w.addTree(root) // past the system's limit, the rest is still watched
	}
	for _, dir := range w.folders {
		_ = w.events.Add(dir) // it may come back later
	}
}

// Add watches one more folder, without those below it, if it can. It may be one that would be
// ignored, and it may be deleted and made again. Add is called as AddTree is.
func (w *Watcher) Add(dir string) {
	dir = filepath.Clean(dir)
	if !slices.Contains(w.folders, dir) {
		w.folders = append(w.folders, dir)
	}
	_ = w.events.Add(dir) // it may come later
}
