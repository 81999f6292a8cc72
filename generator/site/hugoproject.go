package site

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"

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
	return object{
		"title": s.p.Registry.SiteTitle, "baseURL": "/", "theme": "provedby",
		"uglyURLs": true, "disablePathToLower": true, "noBuildLock": true, "disableHugoGeneratorInject": true,
		"disableKinds": []string{"taxonomy", "term", "rss", "sitemap", "robotstxt", "404"},
		// A page with a date is built whatever today's date is.
		"buildFuture": true, "buildExpired": true, "timeout": "30m",
		"minify": object{"minifyOutput": true, "tdewolff": object{"html": object{"keepEndTags": false}}},
		"markup": object{"highlight": object{"codeFences": false}},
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
	noPage := object{"build": object{"render": "never", "list": "never"}}
	return files, errors.Join(err, files.encode("hugo.json", s.hugoConfig()), files.encode(stubs+"_index.md", noPage))
}

// addStubs adds a content file for each of the pages, which names its layout and
// its view. Hugo makes the home page without one.
func (f hugoFiles) addStubs(pages map[string]*page) error {
	for name, p := range pages {
		if name == homePage {
			continue
		}
		key := viewKey(name)
		frontMatter := object{
			"title": p.title, "layout": p.layout, "url": "/" + name,
			"build": object{"list": "never"}, "params": object{"view": key},
		}
		if err := f.encode(stubs+key+".md", frontMatter); err != nil {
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
