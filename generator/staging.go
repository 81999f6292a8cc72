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

// staging is a folder beside an output folder, in which its next content is written.
type staging struct {
	dir, target string
	unlock      func()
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
	unlock, err := project.Lock(ctx, target+".output")
	if err != nil {
		return nil, err
	}
	s := &staging{filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".provedby-next"), target, unlock}
	if stray := strayFile(target); stray != "" {
		unlock()
		return nil, fmt.Errorf("%s holds %s, which is not of an earlier site, and a build would delete it; name a new or empty folder", dir, stray)
	}
	// A build that was killed may have left its folders behind.
	if err := errors.Join(s.clear(), os.MkdirAll(s.dir, 0o777), s.mark(nil)); err != nil {
		s.discard()
		return nil, fmt.Errorf("start the output folder: %w", err)
	}
	return s, nil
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

func (s *staging) mark(files []string) error {
	return os.WriteFile(filepath.Join(s.dir, project.OutputMarker), []byte(strings.Join(files, "\n")+"\n"), 0o666)
}

// swap puts the staged files in the target's place.
func (s *staging) swap(files []string) error {
	if err := s.mark(files); err != nil {
		return err
	}
	if exchange(s.dir, s.target) == nil {
		return nil
	}
	if err := os.Rename(s.target, s.dir+"-old"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("replace the output folder: %w; name a folder below it, if it is a mount point", err)
	}
	if err := os.Rename(s.dir, s.target); err != nil {
		_ = os.Rename(s.dir+"-old", s.target) // there may be none to put back
		return fmt.Errorf("replace the output folder: %w", err)
	}
	return nil
}

func (s *staging) clear() error { return errors.Join(os.RemoveAll(s.dir), os.RemoveAll(s.dir+"-old")) }

// discard removes what is left beside the target: an unfinished site, or the one before.
func (s *staging) discard() {
	_ = s.clear() // the next build tries again
	s.unlock()
}
