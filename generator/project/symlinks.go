package project

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/provedby/provedby/internal/git"
)

// guardedFS is a folder on disk in which no link opens a hidden or ignored
// file. Every reader goes through it, so none can be led to a .env or into .git.
type guardedFS struct {
	fs.FS
	// links is the same folder, for looking at links. It is quicker than FS,
	// and lets nothing but a link's target be read.
	links   fs.FS
	ignores *git.Ignores
}

// guard returns the files of an open folder.
func guard(root *os.Root) *guardedFS {
	return &guardedFS{FS: root.FS(), links: os.DirFS(root.Name()), ignores: git.NewIgnores(root.Name())}
}

// Open implements fs.FS.
func (g *guardedFS) Open(name string) (fs.File, error) {
	if err := g.checkLink(name); err != nil {
		return nil, fmt.Errorf("open %s: %w; put a copy in the link's place", name, err)
	}
	return g.FS.Open(name)
}

// These four show no file's content.

func (g *guardedFS) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(g.FS, name) }
func (g *guardedFS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(g.FS, name) }
func (g *guardedFS) Lstat(name string) (fs.FileInfo, error)     { return fs.Lstat(g.FS, name) }
func (g *guardedFS) ReadLink(name string) (string, error)       { return fs.ReadLink(g.FS, name) }

// privateLink is the error of a link that is not followed.
type privateLink struct {
	target, reason string
}

func (l privateLink) Error() string {
	return fmt.Sprintf("a link leads to %s, which %s", l.target, l.reason)
}

// checkLink returns a privateLink if links lead from a name to a hidden or
// ignored file. Any other error says that this could not be found out.
func (g *guardedFS) checkLink(name string) error {
	first, target, err := followLinks(g.links, name)
	if err != nil {
		if _, statErr := g.Stat(name); statErr != nil {
			return nil //nolint:nilerr // it cannot be opened either, and Open says why
		}
		return err
	}
	if first == "" || withinPackages(first, target) {
		return nil
	}
	if info, err := g.Stat(target); err == nil && info.IsDir() {
		return nil // each of its files is checked as it is opened
	}
	if entersHidden(first, target) {
		return privateLink{target, "is hidden"}
	}
	ignored, err := g.ignores.Has(target)
	if err == nil && ignored {
		return privateLink{target, "git ignores"}
	}
	return err
}

// LinksToHidden reports whether links lead from a name to a hidden file. That is
// all there is to ask of the files of a commit, none of which is ignored.
func LinksToHidden(fsys fs.FS, name string) bool {
	first, target, err := followLinks(fsys, name)
	return err == nil && first != "" && entersHidden(first, target)
}

// maxLinks is more links than any system follows in one path.
const maxLinks = 255

// followLinks returns the first link in a path, or "", and the path with no
// link that it stands for. It fails where that leads nowhere, or out of fsys.
func followLinks(fsys fs.FS, name string) (first, target string, err error) {
	at := "."
	followed := 0
	steps := strings.Split(name, "/")
	for len(steps) > 0 {
		next := path.Join(at, steps[0])
		steps = steps[1:]
		info, err := fs.Lstat(fsys, next)
		if err != nil {
			return first, "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			at = next
			continue
		}
		if first == "" {
			first = next
		}
		to, err := fs.ReadLink(fsys, next)
		if err != nil {
			return first, "", err
		}
		to = filepath.ToSlash(to)
		followed++
		if path.IsAbs(to) || followed > maxLinks {
			return first, "", fmt.Errorf("the link %s cannot be followed", next)
		}
		steps = append(strings.Split(to, "/"), steps...)
	}
	return first, at, nil
}

// isHidden reports whether the name of a file or folder is a hidden one.
func isHidden(name string) bool { return strings.HasPrefix(name, ".") && name != ".well-known" }

// entersHidden reports whether a link's target is hidden, or is in a hidden
// folder that the link is not in itself.
func entersHidden(link, target string) bool {
	shared := path.Dir(link)
	for shared != "." && !strings.HasPrefix(target, shared+"/") {
		shared = path.Dir(shared)
	}
	return slices.ContainsFunc(strings.Split(strings.TrimPrefix(target, shared+"/"), "/"), isHidden)
}

// withinPackages reports whether a link leads from one installed package to
// another. pnpm installs every package as a link into node_modules/.pnpm.
func withinPackages(link, target string) bool {
	return strings.Contains("/"+link, "/node_modules/") && strings.Contains("/"+target, "/node_modules/.pnpm/")
}
