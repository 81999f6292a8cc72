package git

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// Ignores says which files of a folder git ignores. It asks git once, at the
// first question, and once more for each submodule that a question leads into.
// It is safe for concurrent use.
//
// It goes by the files that git keeps: those that are tracked, or would be
// added. So a name that git does not know, such as one in .git, counts as ignored.
type Ignores struct {
	dir string
	// kept returns nil where the folder is in no repository.
	kept func() (map[string]bool, error)

	mu     sync.Mutex
	nested map[string]*Ignores
}

// NewIgnores returns the Ignores of a folder, given by its absolute path.
func NewIgnores(dir string) *Ignores {
	kept := sync.OnceValues(func() (map[string]bool, error) { return keptFiles(dir) })
	return &Ignores{dir: dir, kept: kept, nested: map[string]*Ignores{}}
}

// Has reports whether git ignores a file that exists. Its name is a slash path
// in the folder, with no link among its folders. Outside git, nothing is ignored.
func (x *Ignores) Has(name string) (bool, error) {
	kept, err := x.kept()
	if err != nil {
		return true, err
	}
	if kept == nil || kept[fileKey(name)] {
		return false, nil
	}
	// Git lists a folder only where that is a repository of its own.
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if kept[fileKey(folder)] {
			return x.within(folder).Has(strings.TrimPrefix(name, folder+"/"))
		}
	}
	return true, nil
}

func (x *Ignores) within(folder string) *Ignores {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.nested[folder] == nil {
		x.nested[folder] = NewIgnores(filepath.Join(x.dir, filepath.FromSlash(folder)))
	}
	return x.nested[folder]
}

// fileKey is the same for all spellings of a name that the system takes for one file.
func fileKey(name string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(norm.NFC.String(name))
	}
	return name
}

// keptFiles returns the keys of the files that git keeps in a folder, or nil outside git.
func keptFiles(dir string) (map[string]bool, error) {
	if !belowRepository(dir) {
		return nil, nil
	}
	listing, err := Output(commandAt(dir, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
	if err == nil && listing == "" {
		// The repository ignores the whole folder, which says nothing of one file
		// or another. Only the folder's own .gitignore files do.
		cmd := commandAt(dir, "--work-tree=.", "ls-files", "-z", "--others", "--exclude-per-directory=.gitignore")
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+filepath.Join(dir, ".provedby-no-index"))
		listing, err = Output(cmd)
	}
	if err != nil && strings.Contains(err.Error(), "not a git repository (or any") {
		return nil, nil // what is named .git is no repository
	}
	if err != nil {
		return nil, fmt.Errorf("ask git which files it ignores: %w", err)
	}
	kept := map[string]bool{}
	for _, name := range Split(listing) {
		kept[fileKey(strings.TrimSuffix(name, "/"))] = true
	}
	return kept, nil
}

// belowRepository reports whether the folder, or one above it, has a .git.
func belowRepository(dir string) bool {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return true
		}
		if filepath.Dir(dir) == dir {
			return false
		}
		dir = filepath.Dir(dir)
	}
}

// commandAt prepares git to find its repository from dir. A hook's variables
// would have it take a subfolder or a submodule for the top of the work tree.
func commandAt(dir string, args ...string) *exec.Cmd {
	cmd := Command(context.Background(), dir, args...)
	Unset(cmd, "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
	return cmd
}
