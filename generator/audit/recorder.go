package audit

import (
	"io/fs"
	"sync"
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

// addTo adds the files that were opened to a bundle, in the folder dir.
func (r *recorder) addTo(files contents, dir string) {
	for key := range r.opened.Range {
		name, _ := key.(string)
		files[dir+"/"+name] = member{fsys: r.fsys, name: name}
	}
}
