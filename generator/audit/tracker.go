package audit

import (
	"io/fs"
	"slices"
	"sync"

	"github.com/provedby/provedby/generator/project"
)

// recorder is a file system that notes which files are opened. So a bundle holds
// all that was read for it, and nothing else, whatever the readers come to read.
type recorder struct {
	fsys   fs.FS
	opened sync.Map
}

func (r *recorder) Open(name string) (fs.File, error) {
	f, err := r.fsys.Open(name)
	if err != nil {
		return nil, err
	}
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		r.opened.Store(name, nil)
	}
	return f, nil
}

// Stat and ReadDir keep a question about a file from counting as a reading.
func (r *recorder) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(r.fsys, name) }
func (r *recorder) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(r.fsys, name) }

// names lists the files that were opened, sorted.
func (r *recorder) names() (names []string) {
	for key := range r.opened.Range {
		name, _ := key.(string)
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// checkAdmitted fails if a file that was opened so far may not be published. A
// bundle cannot leave out what its verdicts are computed from.
func (r *recorder) checkAdmitted(gatherer *project.Gatherer) error {
	var refused []string
	for _, name := range r.names() {
		if !gatherer.Admits(name) {
			refused = append(refused, name)
		}
	}
	if len(refused) == 0 || gatherer.Err() != nil {
		return gatherer.Err()
	}
	diags := gatherer.Warnings()
	for _, name := range refused {
		diags.Errorf("left-out", name, 0, "the verdicts are computed from this file, so a bundle cannot do without it; "+
			"let it be published, or move it away")
	}
	return diags
}

// addTo adds files that were opened to a bundle, in the folder dir.
func (r *recorder) addTo(files contents, dir string, admits func(name string) bool) {
	for _, name := range r.names() {
		if !admits(name) {
			continue // a page only gives its hash
		}
		files[dir+"/"+name] = member{fsys: r.fsys, name: name}
	}
}
