package site

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/site/linkcheck"
)

// placeMounts lists the files of the registry's mounts, so that documents can link them.
func (s *Site) placeMounts() {
	for _, mount := range s.p.Registry.Mounted() {
		for _, file := range s.filesOf(mount) {
			name := path.Join(mount.Path, strings.TrimPrefix(file+"/", mount.Source+"/"))
			if !s.gatherer.Admits(file) {
				s.withheld[name] = true
				continue
			}
			s.mounted = append(s.mounted, registry.Place{Path: name, Source: file, Line: mount.Line})
			s.expected[name] = true
			if _, hasPlace := s.published[file]; !hasPlace {
				s.published[file] = name
			}
		}
	}
}

// filesOf returns the files of a mount. To have none is an error, as where the step that makes them has failed.
func (s *Site) filesOf(mount registry.Place) []string {
	info, err := fs.Stat(s.p.FS, mount.Source)
	if err != nil {
		s.errorf("missing-file", s.p.Registry.File, mount.Line,
			"the mount %s cannot be read (%v); make its folder before the site, or mend the name", mount.Path, err)
		return nil
	}
	if !info.IsDir() {
		return []string{mount.Source}
	}
	files := s.p.Files(mount.Source)
	if len(files) == 0 {
		s.errorf("missing-file", s.p.Registry.File, mount.Line,
			"%s has nothing to publish as %s, since hidden files and provedby's own sites are left out; "+
				"make its files before the site, or mend the name", mount.Source, mount.Path)
	}
	return files
}

// addMountsAndRedirects comes after all else is planned, since neither may take the place of anything.
func (s *Site) addMountsAndRedirects() {
	if len(s.mounted)+len(s.p.Registry.Redirected()) == 0 {
		return
	}
	taken := s.takenPaths()
	for _, file := range s.mounted {
		// A demo's library may be in a mounted folder too.
		if have := s.files[file.Path]; have != nil && have.from == file.Source && have.data == nil {
			continue
		}
		if s.take(taken, file, "the mounted file "+file.Source) {
			s.addFile(file.Path, file.Source, nil)
		}
	}
	s.addRedirects(taken)
}

// takenPaths says what is published at each path of the site, in words for a message.
// A folder's path ends with a slash. Only Hugo knows where the project's own pages
// go, so a clash with one of those is found when it is written.
type takenPaths map[string]string

func (s *Site) takenPaths() takenPaths {
	taken := takenPaths{}
	for name := range s.pages {
		taken.add(name, "a page that provedby makes")
	}
	for name, file := range s.files {
		if file.from == "" {
			taken.add(name, "a file that provedby makes")
		} else {
			taken.add(name, file.from)
		}
	}
	return taken
}

func (t takenPaths) add(name, what string) {
	t[name] = what
	for dir := path.Dir(name); dir != "." && t[dir+"/"] == ""; dir = path.Dir(dir) {
		t[dir+"/"] = "a folder"
	}
}

// inTheWay returns the path that keeps a file from being published under a name, or "".
func (t takenPaths) inTheWay(name string) string {
	if t[name+"/"] != "" || name == "." {
		return name + "/"
	}
	for ; name != "."; name = path.Dir(name) {
		if t[name] != "" {
			return name
		}
	}
	return ""
}

// take claims a path of the site for what is described, and reports whether it was free.
func (s *Site) take(taken takenPaths, place registry.Place, what string) bool {
	other := taken.inTheWay(place.Path)
	if other == "" {
		taken.add(place.Path, what)
		return true
	}
	s.errorf("clash", s.p.Registry.File, place.Line, "%s would be published as %s, but %s is %s; give it another path",
		what, place.Path, other, cmp.Or(taken[other], "the site itself"))
	return false
}

// unanchored lists the paths whose anchors are not checked. A mounted page may use
// them as routes, and a redirect hands them on.
func (s *Site) unanchored() (paths []string) {
	for _, place := range slices.Concat(s.mounted, s.p.Registry.Redirected()) {
		if linkcheck.IsPage(place.Path) {
			paths = append(paths, place.Path)
		}
	}
	return paths
}
