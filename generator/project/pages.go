package project

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/apidoc"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// Hero returns the file of a module's picture, or "" if it names none. found
// says whether that file exists.
func (p *Project) Hero(m *Module) (file string, found bool) {
	switch {
	case m.HeroAsset != "":
		file = path.Join(p.Registry.Paths.Assets, m.HeroAsset)
	case m.Hero != "":
		file = p.ArtifactFile(Artifact{m.Name, m.Hero})
	default:
		return "", false
	}
	return file, p.has(file)
}

// GuideFile is the path of a module's guide.
func (p *Project) GuideFile(m *Module) string { return path.Join(p.Registry.Paths.Guides, m.Guide) }

// Demo is the files of a module's demo, by their paths in the project.
type Demo struct {
	registry.Demo
	// Script is the module's own script, which loads last, as demo.js. It is
	// empty where the registry lists the scripts.
	Script string
	// DataDir is the folder that the data files keep their paths below, if any.
	DataDir string
}

// Demo returns a module's demo, or nil if it has no script. The files that the
// registry names may be missing.
func (p *Project) Demo(m *Module) *Demo {
	demo := &Demo{Demo: m.Demo}
	if len(demo.Scripts) == 0 {
		demo.Script = p.Registry.DemoFile(m.Name)
		if !p.has(demo.Script) {
			return nil
		}
		scripts, styles := p.bundle()
		demo.Scripts = scripts
		if len(demo.Styles) == 0 {
			demo.Styles = styles
		}
	}
	if len(demo.Data) > 0 {
		return demo
	}
	demo.DataDir = p.Registry.Paths.DemoData
	if m.Data != "" {
		demo.Data = []string{path.Join(demo.DataDir, m.Data)}
	} else {
		demo.Data = p.Files(demo.DataDir)
	}
	return demo
}

const packageFile = "package.json"

// Package returns the name and version in package.json, if there is one.
func (p *Project) Package() (name, version string) {
	var manifest struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	_ = textfile.ReadJSON(p.FS, packageFile, &manifest) // it is optional, and another program's to check
	return manifest.Name, manifest.Version
}

// bundleDir is dist/<name>-<version>, the folder of the built library, or "" where there is no package.
func (p *Project) bundleDir() string {
	name, version := p.Package()
	if name == "" {
		return ""
	}
	return path.Join("dist", name+"-"+version)
}

// IsInBundle reports whether a file is part of the built library.
func (p *Project) IsInBundle(file string) bool { return path.Dir(file) == p.bundleDir() }

// bundle lists the built library.
func (p *Project) bundle() (scripts, styles []string) {
	dir := p.bundleDir()
	if dir == "" {
		return nil, nil
	}
	for _, file := range p.Files(dir) {
		switch {
		case path.Dir(file) != dir || strings.HasSuffix(file, ".esm.js"):
		case path.Ext(file) == ".js":
			scripts = append(scripts, file)
		case path.Ext(file) == ".css":
			styles = append(styles, file)
		}
	}
	return scripts, styles
}

// Files lists the files below a folder, which need not exist. Hidden files and
// built sites are left out.
func (p *Project) Files(dir string) []string {
	entries, _ := fs.ReadDir(p.FS, dir)
	if isBuiltSite(entries) {
		return nil
	}
	var files []string
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name()); {
		case isHidden(entry.Name()):
		case entry.IsDir():
			files = append(files, p.Files(name)...)
		default:
			files = append(files, name)
		}
	}
	return files
}

// API reads a module's API model. It is nil where the module has none, or where
// the diagnostics hold an error. Once the project has an API folder, an
// available module with no model in it is such an error.
func (p *Project) API(m *Module) (*apidoc.API, trace.Diagnostics) {
	return p.readAPI(m, p.FS)
}

// GatherAPI is API for a site, whose Gatherer says which files of a Go package are read.
func (p *Project) GatherAPI(m *Module, g *Gatherer) (*apidoc.API, trace.Diagnostics) {
	return p.readAPI(m, goFiles{p.FS, g})
}

func (p *Project) readAPI(m *Module, sources fs.FS) (*apidoc.API, trace.Diagnostics) {
	if m.API.Go != "" {
		return apidoc.ReadGo(sources, m.API.Go)
	}
	file := p.Registry.APIFile(m.Module)
	if p.has(file) {
		return apidoc.ReadJSON(p.FS, file)
	}
	var diags trace.Diagnostics
	if m.API.File != "" || (!m.Planned() && p.has(path.Dir(file))) {
		diags.Errorf(apidoc.CodeUndocumented, p.Registry.File, m.Line, "%s has no API model; write %s", m.Name, file)
	}
	return nil, diags
}

// goFiles lists only the Go files that a Gatherer admits.
type goFiles struct {
	fs.FS
	gatherer *Gatherer
}

// ReadDir implements fs.ReadDirFS.
func (f goFiles) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(f.FS, dir)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return path.Ext(entry.Name()) != ".go" || !f.gatherer.Admits(path.Join(dir, entry.Name()))
	}), err
}
