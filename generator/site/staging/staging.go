// Package staging replaces an output folder as a whole. The new files are written
// beside it and then swapped in, so a build that fails or is killed leaves the old
// ones. It replaces only a folder that is empty, or that it wrote itself.
package staging

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/provedby/provedby/generator/project"
)

// Folder is the next content of an output folder. One process has it at a time.
type Folder struct {
	// Dir is where the new files are to be written.
	Dir string
	// Target is the output folder, and Note is what Swap was told of the files that it holds now.
	Target string
	Note   []byte

	// work is a hidden folder beside the target, which holds Dir. The lock is on
	// work, since the target is replaced.
	work   string
	unlock func()
}

// Start checks that the folder dir may be replaced, and starts the one that will
// replace it. The caller must Discard it.
func Start(ctx context.Context, dir string) (*Folder, error) {
	target, err := resolve(dir)
	if err != nil {
		return nil, fmt.Errorf("%w; name another output folder", err)
	}
	work := filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".provedby-next")
	unlock, err := lockWork(ctx, work)
	if err != nil {
		return nil, fmt.Errorf("start the output folder: %w", err)
	}
	f := &Folder{Dir: filepath.Join(work, "next"), Target: target, work: work, unlock: unlock}
	marker, _ := os.ReadFile(filepath.Join(target, project.OutputMarker)) // with none, every file is a stray
	listing, note, _ := bytes.Cut(marker, []byte("\n\n"))
	f.Note = note
	if stray := strayFile(target, listing); stray != "" {
		f.Discard()
		return nil, fmt.Errorf("%s holds %s, which is not of an earlier site, and a build would delete it; "+
			"name a new or empty folder", dir, stray)
	}
	if err := f.prepare(); err != nil {
		f.Discard()
		return nil, fmt.Errorf("start the output folder: %w", err)
	}
	return f, nil
}

// resolve returns the absolute path that dir leads to, though it need not exist.
func resolve(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		resolved, err = resolve(filepath.Dir(dir))
		resolved = filepath.Join(resolved, filepath.Base(dir))
	}
	return resolved, err
}

func within(name, dir string) bool {
	rel, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(rel)
}

// Overlaps reports whether dir is in the output folder, or holds it.
func (f *Folder) Overlaps(dir string) bool {
	other, err := resolve(dir)
	return err == nil && (within(other, f.Target) || within(f.Target, other))
}

// lockWork makes a work folder and locks it. The build that holds the lock removes
// the folder when it ends, so one that waited has to make it again.
func lockWork(ctx context.Context, work string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(work), 0o777); err != nil {
		return nil, err
	}
	if info, err := os.Lstat(work); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is in the way; remove it", work)
	}
	for {
		if err := os.Mkdir(work, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		unlock, err = project.Lock(ctx, work)
		if !errors.Is(err, fs.ErrNotExist) {
			return unlock, err
		}
	}
}

// prepare clears what a killed build left in the work folder, and hides the folder from git.
func (f *Folder) prepare() error {
	left, err := os.ReadDir(f.work)
	if err != nil {
		return err
	}
	for _, entry := range left {
		if err := os.RemoveAll(filepath.Join(f.work, entry.Name())); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(f.work, ".gitignore"), []byte("*\n"), 0o666); err != nil {
		return err
	}
	return os.Mkdir(f.Dir, 0o777)
}

// strayFile returns a file or folder in dir that is no part of an earlier site, or "".
func strayFile(dir string, listing []byte) (stray string) {
	listed := map[string]bool{project.OutputMarker: true}
	for name := range strings.Lines(string(listing)) {
		listed[strings.TrimSuffix(name, "\n")] = true
	}
	isOurs := func(name string, entry fs.DirEntry) bool {
		if entry.IsDir() {
			return name == "." || len(listing) > 0
		}
		return listed[name] || entry.Name() == ".DS_Store"
	}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		isNew := name == "." && errors.Is(err, fs.ErrNotExist)
		if isNew || (err == nil && isOurs(name, entry)) {
			return nil
		}
		stray = name
		return fs.SkipAll
	})
	if stray == "." {
		return "no folder that can be read"
	}
	return stray
}

// Swap puts Dir in the output folder's place. files lists what Dir holds. The
// folder's marker keeps that list and then, after an empty line, the note.
func (f *Folder) Swap(files []string, note []byte) error {
	marker := append([]byte(strings.Join(files, "\n")+"\n\n"), note...)
	if err := os.WriteFile(filepath.Join(f.Dir, project.OutputMarker), marker, 0o666); err != nil {
		return err
	}
	if exchange(f.Dir, f.Target) == nil {
		return nil
	}
	old := filepath.Join(f.work, "old")
	if err := os.Rename(f.Target, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("replace the output folder: %w; name a folder below it, if it is a mount point", err)
	}
	if err := os.Rename(f.Dir, f.Target); err != nil {
		_ = os.Rename(old, f.Target) // there may be none to put back
		return fmt.Errorf("replace the output folder: %w", err)
	}
	return nil
}

// Discard removes what is left beside the output folder: an unfinished site, or the one before.
func (f *Folder) Discard() {
	// The site goes first, while the .gitignore still hides it. The next build removes whatever stays.
	_ = os.RemoveAll(f.Dir)
	_ = os.RemoveAll(f.work)
	f.unlock()
}
