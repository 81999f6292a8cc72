package project

import (
	"io/fs"
	"path"

	"github.com/provedby/provedby/generator/read/report"
)

// Locate makes the files of reports relative to the project.
func (p *Project) Locate(reports ...*report.Report) {
	for _, r := range reports {
		p.locateInPackage(r)
	}
	known := map[string]bool{}
	for _, t := range p.Stored {
		known[t.File] = true
	}
	report.Locate(p.FS, p.Root, func(file string) bool { return known[file] }, reports...)
}

// locateInPackage completes the files of a report that lies in a package of a
// monorepo, and names them from there. Several packages can have a file of one name.
func (p *Project) locateInPackage(r *report.Report) {
	name, inside := relative(p.Root, r.Name)
	if !inside || path.Dir(name) == "." {
		return
	}
	var files []*string
	for i := range r.Tests {
		files = append(files, &r.Tests[i].File)
	}
	for i := range r.Errors {
		files = append(files, &r.Errors[i].File)
	}
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		moved := p.filesIn(folder, files)
		if moved == nil {
			continue
		}
		for _, file := range files {
			*file = moved[*file]
		}
		return
	}
}

// filesIn returns the path of each of the files in a folder, or nil unless it has them all.
func (p *Project) filesIn(folder string, files []*string) map[string]string {
	paths := map[string]string{"": ""}
	for _, file := range files {
		if _, done := paths[*file]; done {
			continue
		}
		paths[*file] = path.Join(folder, *file)
		info, err := fs.Stat(p.FS, paths[*file])
		if err != nil || info.IsDir() || path.IsAbs(*file) {
			return nil
		}
	}
	return paths
}
