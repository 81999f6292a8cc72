package generator

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/provedby/provedby/generator/project"
)

// staging is where the next content of an output folder is written.
type staging struct {
	target string
	// work is a hidden folder beside the target. It carries the lock, which the
	// target cannot, since a build replaces it.
	work string
	// dir is the next content, in work.
	dir    string
	unlock func()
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

// stage checks that a folder may be replaced, and starts the one that will.
func stage(ctx context.Context, dir string) (*staging, error) {
	target, err := resolve(dir)
	if err != nil {
		return nil, fmt.Errorf("%w; name another output folder", err)
	}
	work := filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".provedby-next")
	unlock, err := lockWork(ctx, work)
	if err != nil {
		return nil, fmt.Errorf("start the output folder: %w", err)
	}
	s := &staging{target: target, work: work, dir: filepath.Join(work, "next"), unlock: unlock}
	if stray := strayFile(target); stray != "" {
		s.discard()
		return nil, fmt.Errorf("%s holds %s, which is not of an earlier site, and a build would delete it; "+
			"name a new or empty folder", dir, stray)
	}
	if err := s.start(); err != nil {
		s.discard()
		return nil, fmt.Errorf("start the output folder: %w", err)
	}
	return s, nil
}

// lockWork makes a work folder and locks it. A build removes the folder as it
// ends, so one that waited for it starts again.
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

// start clears what a killed build left in the work folder, and hides the folder from git.
func (s *staging) start() error {
	left, err := os.ReadDir(s.work)
	if err != nil {
		return err
	}
	for _, entry := range left {
		if err := os.RemoveAll(filepath.Join(s.work, entry.Name())); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(s.work, ".gitignore"), []byte("*\n"), 0o666); err != nil {
		return err
	}
	return os.Mkdir(s.dir, 0o777)
}

// strayFile returns a file in dir that the marker of an earlier site does not list, or "".
func strayFile(dir string) (stray string) {
	listing, _ := os.ReadFile(filepath.Join(dir, project.OutputMarker)) // with no marker, every file is a stray
	ours := map[string]bool{project.OutputMarker: true}
	for name := range strings.Lines(string(listing)) {
		ours[strings.TrimSuffix(name, "\n")] = true
	}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "." && errors.Is(err, fs.ErrNotExist) {
			return fs.SkipAll
		}
		if err != nil || (!entry.IsDir() && !ours[name] && entry.Name() != ".DS_Store") || (entry.IsDir() && name != "." && len(listing) == 0) {
			stray = strings.TrimPrefix(name, "./")
			return fs.SkipAll
		}
		return nil
	})
	if stray == "." {
		return "no folder that can be read"
	}
	return stray
}

// swap puts the staged files in the target's place.
func (s *staging) swap(files []string) error {
	listing := []byte(strings.Join(files, "\n") + "\n")
	if err := os.WriteFile(filepath.Join(s.dir, project.OutputMarker), listing, 0o666); err != nil {
		return err
	}
	if exchange(s.dir, s.target) == nil {
		return nil
	}
	old := filepath.Join(s.work, "old")
	if err := os.Rename(s.target, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("replace the output folder: %w; name a folder below it, if it is a mount point", err)
	}
	if err := os.Rename(s.dir, s.target); err != nil {
		_ = os.Rename(old, s.target) // there may be none to put back
		return fmt.Errorf("replace the output folder: %w", err)
	}
	return nil
}

// discard removes what is left beside the target: an unfinished site, or the one before.
func (s *staging) discard() {
	// The site goes first, while the .gitignore still hides it. What stays, the next build removes.
	_ = os.RemoveAll(s.dir)
	_ = os.RemoveAll(s.work)
	s.unlock()
}
