package site

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"math/bits"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/themes"
)

// hugoConfig is the configuration of the Hugo project. It lets a template run
// no program, make no request and read no variable.
func (s *Site) hugoConfig() map[string]any {
	none := []string{"none"}
	return map[string]any{
		"title": s.p.Registry.SiteTitle, "baseURL": "/", "theme": "provedby",
		"uglyURLs": true, "disablePathToLower": true, "noBuildLock": true, "disableHugoGeneratorInject": true,
		"disableKinds": []string{"taxonomy", "term", "rss", "sitemap", "robotstxt", "404"},
		// A page with a date is built whatever today's date is.
		"buildFuture": true, "buildExpired": true, "timeout": "30m",
		"minify": map[string]any{"minifyOutput": true, "tdewolff": map[string]any{"html": map[string]any{"keepEndTags": false}}},
		"markup": map[string]any{"highlight": map[string]any{"codeFences": false}},
		"security": map[string]any{
			"exec": map[string]any{"allow": none, "osEnv": none}, "funcs": map[string]any{"getenv": none},
			"http": map[string]any{"urls": none, "methods": none},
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
	return files, cmp.Or(err, files.encode("hugo.json", s.hugoConfig()),
		files.encode(stubs+"_index.md", map[string]any{"build": map[string]any{"render": "never", "list": "never"}}))
}

const stubs = "content/_provedby/"

// addStubs adds a content file for each wanted page, which names its layout and its view.
func (s *Site) addStubs(files hugoFiles, wanted func(pagePath string) bool) error {
	for name, p := range s.pages {
		if name == "index.html" || !wanted(name) {
			continue
		}
		// Hugo renders in the order of these names. With the long pages first, no
		// core is left with one at the end.
		stub := fmt.Sprintf("%s%02d-%s.md", stubs, bits.LeadingZeros64(uint64(p.rows)), viewKey(name))
		if err := files.encode(stub, map[string]any{
			"title": p.Title, "layout": p.Layout, "url": "/" + name,
			"build": map[string]any{"list": "never"}, "params": map[string]any{"view": viewKey(name)},
		}); err != nil {
			return err
		}
	}
	return nil
}

// hugoData is what the theme finds under hugo.Data.provedby.
func (s *Site) hugoData() map[string]any {
	views := make(map[string]any, len(s.pages))
	for name, p := range s.pages {
		views[viewKey(name)] = p.view
	}
	return map[string]any{"site": s.view, "home": s.pages["index.html"].view, "views": views}
}
