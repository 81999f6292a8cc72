// Package gitfs shows a project as it was at a git ref, or on each side of a
// conflict, as an fs.FS. It also says which files git has lost. It writes nothing.
package gitfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/internal/git"
)

var (
	errEscapes = errors.New("a symbolic link leads out of the project")
	errLoop    = errors.New("too many levels of symbolic links")
	errIsDir   = errors.New("is a directory")
	errNotDir  = errors.New("not a directory")
)

const maxLinks = 40

// FS is one folder of one commit. It is safe for concurrent use.
type FS struct {
	ctx     context.Context
	dir     string
	commit  string
	entries map[string]*entry
	blobs   blobs
}

func newFS(ctx context.Context, dir, commit string) *FS {
	return &FS{
		ctx: ctx, dir: dir, commit: commit,
		entries: map[string]*entry{".": {name: ".", mode: dirMode}},
		blobs:   blobs{cmd: git.Command(ctx, dir, "cat-file", "--batch")},
	}
}

// Open shows the folder dir, anywhere in a repository, as it was at ref. The FS
// is empty if the folder did not exist then, and a submodule is an empty folder.
// It can be read until ctx ends or it is closed.
func Open(ctx context.Context, dir, ref string) (*FS, error) {
	commit, err := git.Resolve(ctx, dir, ref)
	if err != nil {
		return nil, err
	}
	listing, err := git.Run(ctx, dir, "ls-tree", "-r", "-z", "--long", commit)
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", ref, err)
	}
	f := newFS(ctx, dir, commit)
	for _, listed := range git.Entries(listing) {
		fields := listed.Fields // mode, type, ID, size
		if len(fields) != 4 || !fs.ValidPath(listed.Name) {
			continue // no fs.FS can hold that name
		}
		e := &entry{mode: modeOf(fields[0])}
		if !e.IsDir() {
			e.id = fields[2]
			e.size, err = strconv.ParseInt(fields[3], 10, 64)
		}
		if err != nil {
			return nil, fmt.Errorf(
				"list %s: the repository lacks %s; repair it with `git fsck` or clone it again", ref, listed.Name)
		}
		f.add(listed.Name, e)
	}
	for _, e := range f.entries {
		slices.SortFunc(e.children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return f, nil
}

func (f *FS) add(name string, e *entry) {
	e.name = path.Base(name)
	f.entries[name] = e
	parent := f.entries[path.Dir(name)]
	if parent == nil {
		parent = &entry{mode: dirMode}
		f.add(path.Dir(name), parent)
	}
	parent.children = append(parent.children, e)
}

// Commit is the full ID of the commit.
func (f *FS) Commit() string { return f.commit }

// BlobID returns git's ID for a file's content, which is equal for equal files.
func (f *FS) BlobID(name string) (string, error) {
	e, err := f.findFile("stat", name)
	if err != nil {
		return "", err
	}
	return e.id, nil
}

// Close ends the git process that reads files.
func (f *FS) Close() error { return f.blobs.close() }

// Open implements fs.FS. A file's content is fetched when it is first read.
func (f *FS) Open(name string) (fs.File, error) {
	e, err := f.find("open", name, true)
	if err != nil {
		return nil, err
	}
	if e.IsDir() {
		return &dir{entry: e.as(name), rest: slices.Clone(e.children)}, nil
	}
	return newFile(e.as(name), func() ([]byte, error) { return f.ReadFile(name) }), nil
}

// ReadFile implements fs.ReadFileFS.
func (f *FS) ReadFile(name string) ([]byte, error) {
	e, err := f.findFile("read", name)
	if err != nil {
		return nil, err
	}
	data, err := f.blobs.read(e)
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return data, nil
}

// ReadDir implements fs.ReadDirFS.
func (f *FS) ReadDir(name string) ([]fs.DirEntry, error) {
	e, err := f.find("readdir", name, true)
	if err != nil {
		return nil, err
	}
	if !e.IsDir() {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: errNotDir}
	}
	return slices.Clone(e.children), nil
}

// Stat implements fs.StatFS.
func (f *FS) Stat(name string) (fs.FileInfo, error) {
	e, err := f.find("stat", name, true)
	if err != nil {
		return nil, err
	}
	return e.as(name), nil
}

// Lstat implements fs.ReadLinkFS.
func (f *FS) Lstat(name string) (fs.FileInfo, error) {
	e, err := f.find("lstat", name, false)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// ReadLink implements fs.ReadLinkFS.
func (f *FS) ReadLink(name string) (string, error) {
	e, err := f.find("readlink", name, false)
	if err != nil {
		return "", err
	}
	if !e.isLink() {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	target, err := f.blobs.read(e)
	return string(target), err
}

func (f *FS) findFile(op, name string) (*entry, error) {
	e, err := f.find(op, name, true)
	if err == nil && e.IsDir() {
		return nil, &fs.PathError{Op: op, Path: name, Err: errIsDir}
	}
	return e, err
}

// find returns the entry of a name. op names the caller's operation, for the error.
func (f *FS) find(op, name string, followLast bool) (*entry, error) {
	e := f.entries[name]
	if e != nil && !e.isLink() {
		return e, nil
	}
	e, err := f.walk(name, followLast)
	if err != nil {
		return nil, &fs.PathError{Op: op, Path: name, Err: err}
	}
	return e, nil
}

// walk resolves a name one step at a time, as a kernel does: ".." after a link
// to a folder is that folder's parent.
func (f *FS) walk(name string, followLast bool) (*entry, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	at := "."
	links := 0
	steps := strings.Split(name, "/")
	for len(steps) > 0 {
		next := path.Join(at, steps[0])
		steps = steps[1:]
		e := f.entries[next]
		switch {
		case next == "..":
			return nil, errEscapes
		case e == nil || !f.entries[at].IsDir():
			return nil, fs.ErrNotExist
		case !e.isLink() || (len(steps) == 0 && !followLast):
			at = next
			continue
		case links == maxLinks:
			return nil, errLoop
		}
		links++
		target, err := f.blobs.read(e)
		if err != nil {
			return nil, err
		}
		if path.IsAbs(string(target)) {
			return nil, errEscapes
		}
		steps = append(strings.Split(string(target), "/"), steps...)
	}
	return f.entries[at], nil
}
