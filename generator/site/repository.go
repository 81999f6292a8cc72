package site

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/git"
)

// repository links the project's files under repoUrl, at the commit that was
// judged. Outside git it links them on sourceBranch.
type repository struct {
	fsys fs.FS
	// commit is empty outside git.
	commit string
	// base is the address of the project's folder, with a final slash, or "" with no repoUrl.
	base string
	// matrices is matrixBaseUrl, which is moved to the commit if it is in this repository.
	matrices string
	// changed holds the files that differ from the commit.
	changed map[string]bool
	// byName lists the commit's files and folders by their last part. It is nil where git was not asked.
	byName map[string][]string
}

func openRepository(p *project.Project, tree project.Tree) *repository {
	reg := p.Registry
	repo := &repository{fsys: p.FS, commit: tree.Commit, matrices: reg.MatrixBaseURL, changed: map[string]bool{}}
	if reg.RepoURL == "" {
		return repo
	}
	for _, file := range tree.Changed {
		repo.changed[file] = true
	}
	folder := ""
	if tree.Commit != "" && p.Root != "" {
		folder = repo.list(p.Root)
	}
	blobs := reg.RepoURL + "/blob/"
	branch := escapePath(reg.SourceBranch) + "/"
	ref := branch
	if repo.commit != "" {
		ref = repo.commit + "/"
	}
	repo.base = blobs + ref + escapePath(folder)
	if rest, ok := strings.CutPrefix(reg.MatrixBaseURL+"/", blobs+branch); ok {
		repo.matrices = strings.TrimSuffix(blobs+ref+rest, "/")
	}
	return repo
}

// list asks git what the commit holds of a folder, and returns the way down to that folder.
func (repo *repository) list(dir string) (folder string) {
	files, err := git.List(context.Background(), dir, "ls-tree", "-r", "-t", "-z", "--name-only", repo.commit)
	// Below the top, git first lists the folders on the way down, as "../" and "./".
	if err != nil || len(files) == 0 || strings.HasSuffix(files[len(files)-1], "./") {
		repo.commit = "" // the project only lies in that repository's work tree
		clear(repo.changed)
		return ""
	}
	repo.byName = make(map[string][]string, len(files))
	for _, file := range files {
		name := path.Base(file)
		repo.byName[name] = append(repo.byName[name], file)
	}
	if !strings.HasSuffix(files[0], "./") {
		return ""
	}
	around, _ := git.Open(context.Background(), dir) // it has just answered
	return around.Prefix
}

// url links a file, or is "" with no repoUrl.
func (repo *repository) url(file string) string {
	if repo.base == "" || !fs.ValidPath(file) {
		return ""
	}
	return repo.base + escapePath(file)
}

// judgedURL is url for a file that a verdict rests on. It is "" unless the commit has the file as it was read.
func (repo *repository) judgedURL(file string) string {
	if repo.changed[file] || repo.find(file) != file {
		return ""
	}
	return repo.url(file)
}

// testURL is judgedURL for a test's file, which a report may name from its package's folder.
func (repo *repository) testURL(file string) string {
	if repo.base == "" || file == "" {
		return ""
	}
	if repo.byName == nil {
		if _, err := fs.Stat(repo.fsys, file); err != nil {
			return ""
		}
	}
	return repo.judgedURL(repo.find(file))
}

// find returns the commit's file of that name, or else the only one that ends in it, or "".
func (repo *repository) find(name string) string {
	if repo.byName == nil {
		return name
	}
	var found []string
	for _, file := range repo.byName[path.Base(name)] {
		if file == name {
			return file
		}
		if strings.HasSuffix(file, "/"+name) {
			found = append(found, file)
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// atLine points a file's address at a line. A forge shows lines only where it does not render the file.
func atLine(address string, line int) string {
	if address == "" || line == 0 {
		return address
	}
	return address + "?plain=1#L" + strconv.Itoa(line)
}

// matrixURL links the file of a matrix at the commit, or else under matrixBaseUrl.
func (repo *repository) matrixURL(m *project.Matrix, file string) string {
	if repo.changed[file] {
		return ""
	}
	judged := ""
	if isInProject(m) {
		judged = repo.judgedURL(file)
	}
	if repo.commit != "" && judged != "" {
		return judged
	}
	return cmp.Or(repo.underMatrices(m, file), judged)
}

// underMatrices is the address of a matrix's file under matrixBaseUrl, or "".
func (repo *repository) underMatrices(m *project.Matrix, file string) string {
	if repo.matrices == "" || m == nil {
		return ""
	}
	if m.File == "" {
		return repo.matrices + "/" + escapePath(m.Name)
	}
	return repo.matrices + "/" + escapePath(m.NameOf(file))
}
