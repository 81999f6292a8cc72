package site

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/themes"
)

// object is a JSON object.
type object = map[string]any

// hugoConfig is the configuration of the Hugo project. It lets a template run
// no program, make no request and read no variable.
func (s *Site) hugoConfig() object {
	none := []string{"none"}
	// The minifier takes quadratic time over the entities of one attribute, and a framed artifact
	// can have millions. It leaves an attribute alone that holds the comment <!--as-is-->.
	minifier := object{"keepEndTags": false, "templateDelims": []string{"<!--as-is", "-->"}}
	return object{
		"title": s.p.Registry.SiteTitle, "baseURL": "/", "theme": "provedby",
		"uglyURLs": true, "disablePathToLower": true, "noBuildLock": true, "disableHugoGeneratorInject": true,
		"disableKinds": []string{"taxonomy", "term", "rss", "sitemap", "robotstxt", "404"},
		// A page with a date is built whatever today's date is.
		"buildFuture": true, "buildExpired": true, "timeout": "30m",
		"minify": object{"minifyOutput": !s.isReport, "tdewolff": object{"html": minifier}},
		// The theme publishes aliases itself, with relative links.
		"disableAliases": true, "pluralizeListTitles": false,
		"markup": object{
			"highlight": object{"codeFences": false},
			// The project's own pages keep their HTML, as its templates and static files do.
			"goldmark": object{"renderer": object{"unsafe": true}},
		},
		"security": object{
			"exec":  object{"allow": none, "osEnv": none},
			"funcs": object{"getenv": none},
			"http":  object{"urls": none, "methods": none},
		},
	}
}

// viewKey names a page's view, in a form that can name a data file.
func viewKey(pagePath string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(pagePath))) }

// hugoFiles are files by their path in a Hugo project.
type hugoFiles map[string][]byte

func (f hugoFiles) encode(name string, v any) error {
	data, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	f[name] = append(data, '\n')
	return err
}

// stubs is the folder of the content files that stand for our pages.
const stubs = "content/_provedby/"

// isOfReport reports whether a file is a template of the validation report alone.
func isOfReport(file string) bool {
	file = strings.TrimPrefix(file, "themes/provedby/")
	return strings.HasPrefix(file, "layouts/_partials/report/") || file == "layouts/report.html" ||
		file == "layouts/report-piece.html"
}

// frame returns the part of the Hugo project that does not depend on the model:
// the configuration, the theme, and the project's own files.
func (s *Site) frame() (hugoFiles, error) {
	files := hugoFiles(maps.Clone(s.own))
	err := fs.WalkDir(themes.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files["themes/"+name], err = themes.FS.ReadFile(name)
		}
		return err
	})
	if !s.isReport {
		// Hugo would compile them once for each layout, which is a good part of a small build.
		maps.DeleteFunc(files, func(name string, _ []byte) bool { return isOfReport(name) })
	}
	noPage := object{"build": object{"render": "never", "list": "never"}}
	return files, errors.Join(err, files.encode("hugo.json", s.hugoConfig()), files.encode(stubs+"_index.md", noPage))
}

// addStubs adds a content file for each of the pages, which names its layout and
// its view. Hugo makes the home page without one.
//
// Hugo renders in the order of the files' names, so they are numbered with the longest
// page first. A long Gaps page that starts last keeps one core waiting for the other,
// which makes a build of 10,000 requirements, 7,000 of them untested, 5% slower.
func (f hugoFiles) addStubs(pages map[string]*page) error {
	longestFirst := slices.SortedFunc(maps.Keys(pages), func(a, b string) int {
		return cmp.Or(cmp.Compare(pages[b].rows, pages[a].rows), cmp.Compare(a, b))
	})
	for number, name := range longestFirst {
		if name == homePage {
			continue
		}
		p := pages[name]
		frontMatter := object{
			"title": p.title, "layout": p.layout, "url": "/" + name,
			"build": object{"list": "never"}, "params": object{"view": viewKey(name), "late": p.isLate()},
		}
		if err := f.encode(fmt.Sprintf("%s%06d.md", stubs, number), frontMatter); err != nil {
			return err
		}
	}
	return nil
}

// views returns the view of each page, by its key.
func (s *Site) views() object {
	views := make(object, len(s.pages))
	for name, p := range s.pages {
		views[viewKey(name)] = p.view
	}
	return views
}
