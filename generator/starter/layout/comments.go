package layout

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/read/claims"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

// Comments returns the globs of the project's tests, and of the code that claims a requirement of the layout.
func (t *Tree) Comments(l Layout) (comments registry.Comments) {
	var code []string
	for _, file := range t.Files {
		switch {
		case !claims.IsSource(file) || strings.Contains(file, "src/test/resources/"):
		case isTest(file):
			comments.Tests = append(comments.Tests, testGlob(file))
		case path.Ext(file) == ".rs": // its tests stand beside its code
			comments.Tests = append(comments.Tests, t.codeGlob(file))
			code = append(code, t.codeGlob(file))
		default:
			code = append(code, t.codeGlob(file))
		}
	}
	comments.Tests = shortened(comments.Tests)
	comments.Code = shortened(code)
	if len(l.Modules) == 0 {
		return registry.Comments{Tests: comments.Tests}
	}
	never := func(string) bool { return false }
	found, _ := claims.Read(t.FS, claims.Options{ // loading the project reports the faults
		Registry: &registry.Registry{Comments: comments}, Declared: t.declared(l),
		Route: func(string) []string { return nil }, IsIgnored: never, IsElsewhere: never,
	})
	comments.Code = slices.DeleteFunc(comments.Code, func(glob string) bool {
		return !slices.ContainsFunc(found.CodeLinks, func(c trace.Claim) bool {
			return doublestar.MatchUnvalidated(glob, c.File)
		})
	})
	return comments
}

// declared returns the IDs of a layout's requirements.
func (t *Tree) declared(l Layout) *trace.Declared {
	var all []trace.Requirement
	seen := map[string]bool{}
	for _, m := range l.Modules {
		for _, d := range m.documents {
			module := cmp.Or(d.scope, m.Name)
			if m.Numbered && t.has(d.path) {
				d.read(t.FS, registry.Reading{Numbered: true})
			}
			for _, r := range d.Requirements {
				r.Modules = []string{module}
				if m.Scoped || d.scope != "" {
					r.Scope = module
					r.ID = module + "/" + r.ID
				}
				if !seen[r.ID] {
					seen[r.ID] = true
					all = append(all, r)
				}
			}
		}
	}
	return trace.DeclareAll(all)
}

// testGlob returns the glob of a test file and those like it.
func testGlob(file string) string {
	if folder := testFolderOf(file); folder != "" {
		// Maven keeps the data of its tests beside these.
		if language, _, _ := strings.Cut(file[len(folder)+1:], "/"); language == "java" || language == "kotlin" {
			folder += "/" + language
		}
		return GlobOf(folder) + "/**"
	}
	stem := tree.Stem(path.Base(file))
	switch extension := path.Ext(file); {
	case tree.IsScript(file):
		return "**/*" + path.Ext(stem) + extension
	case testEndingOf(file) != "":
		return "**/*" + testEndingOf(file)
	default:
		return "**/test*" + extension
	}
}

// codeGlob returns the glob of the folder, directly in its package, that holds a file of code.
func (t *Tree) codeGlob(file string) string {
	home := t.PackageOf(file)
	inner := strings.TrimPrefix(file, home+"/")
	folder, _, isInFolder := strings.Cut(inner, "/")
	switch {
	case !isInFolder:
		return path.Join(GlobOf(home), "*"+path.Ext(file))
	case strings.HasPrefix(inner, "src/main/"):
		folder = "src/main"
	}
	return GlobOf(path.Join(home, folder)) + "/**"
}

// shortened puts one glob, such as **/src/test/**, in the place of many that end alike.
func shortened(globs []string) (short []string) {
	const mostAlike = 4
	endOf := func(glob string) string {
		if _, end, found := strings.Cut("/"+glob, "/src/"); found {
			return "src/" + end
		}
		return path.Join(path.Base(path.Dir(glob)), path.Base(glob))
	}
	globs = distinct(globs)
	alike := map[string]int{}
	for _, glob := range globs {
		alike[endOf(glob)]++
	}
	for _, glob := range globs {
		if alike[endOf(glob)] > mostAlike {
			glob = "**/" + endOf(glob)
		}
		short = append(short, glob)
	}
	return distinct(short)
}
