package site

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bep/logg"
	"github.com/go-json-experiment/json"
	"github.com/gohugoio/hugo/common/herrors"
	"github.com/gohugoio/hugo/common/loggers"
	"github.com/gohugoio/hugo/config"
	"github.com/gohugoio/hugo/config/allconfig"
	"github.com/gohugoio/hugo/deps"
	"github.com/gohugoio/hugo/hugofs"
	"github.com/gohugoio/hugo/hugolib"
	"github.com/spf13/afero"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/themes"
)

// hugoConfig is the configuration of the Hugo project. It lets a template run
// no program, make no request and read no variable.
func (s *Site) hugoConfig() map[string]any {
	none := []string{"none"}
	return map[string]any{
		"title": s.view.Title, "baseURL": "/", "theme": "provedby",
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
func viewKey(pagePath string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(pagePath)))[:16]
}

// hugoProject returns the Hugo project less its data and static files. A page
// is a stub that names its layout and its view. Only the wanted ones get a stub.
func (s *Site) hugoProject(wanted func(pagePath string) bool) (map[string][]byte, error) {
	files := maps.Clone(s.own)
	err := fs.WalkDir(themes.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files["themes/"+name], err = themes.FS.ReadFile(name)
		}
		return err
	})
	encode := func(name string, v any) {
		data, fault := json.Marshal(v, json.Deterministic(true))
		files[name], err = append(data, '\n'), errors.Join(err, fault)
	}
	encode("hugo.json", s.hugoConfig())
	encode("content/provedby/_index.md", map[string]any{"build": map[string]any{"render": "never", "list": "never"}})
	for name, p := range s.pages {
		if name != "index.html" && wanted(name) {
			encode("content/provedby/"+viewKey(name)+".md", map[string]any{
				"title": p.Title, "layout": p.Layout, "url": "/" + name,
				"build": map[string]any{"list": "never"}, "params": map[string]any{"view": viewKey(name)},
			})
		}
	}
	return files, err
}

// hugoData is what the theme finds under hugo.Data.provedby.
func (s *Site) hugoData() map[string]any {
	views := make(map[string]any, len(s.pages))
	for name, p := range s.pages {
		views[viewKey(name)] = p.view
	}
	return map[string]any{"site": s.view, "home": s.pages["index.html"].view, "views": views}
}

// runHugo renders the wanted pages, and the project's own, to out. Hugo sees
// nothing but the files of hugoProject. The warnings are Hugo's own.
func (s *Site) runHugo(out afero.Fs, wanted func(pagePath string) bool) (trace.Diagnostics, error) {
	files, err := s.hugoProject(wanted)
	if err != nil {
		return nil, err
	}
	root, memory := filepath.FromSlash("/site"), afero.NewMemMapFs()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := afero.WriteFile(memory, filepath.Join(root, filepath.FromSlash(name)), files[name], 0o644); err != nil {
			return nil, err
		}
	}
	flags := config.New()
	flags.Set("workingDir", root)
	flags.Set("cacheDir", filepath.FromSlash("/cache"))
	var log bytes.Buffer
	logger := loggers.New(loggers.Options{StdOut: &log, StdErr: &log, Level: logg.LevelWarn})
	configs, err := allconfig.LoadConfig(allconfig.ConfigSourceDescriptor{Flags: flags, Fs: memory, Logger: logger, Environ: []string{"HUGO_ENVIRONMENT=production"}})
	if err != nil {
		return nil, fmt.Errorf("configure Hugo: %w", err)
	}
	filesystems := hugofs.NewFrom(memory, configs.LoadingInfo.BaseConfig)
	filesystems.PublishDir = out
	sites, err := hugolib.NewHugoSites(deps.DepsCfg{Configs: configs, Fs: filesystems, LogLevel: logg.LevelWarn, StdOut: &log, StdErr: &log})
	if err == nil {
		// The views go in as they are: a round trip through JSON would take
		// longer than the rendering.
		sites.Data()["provedby"] = s.hugoData()
		err = errors.Join(sites.Build(hugolib.BuildCfg{NoBuildLock: true}), sites.Close())
	}
	return s.hugoDiagnostics(root, log.String(), err)
}

// hugoDiagnostics puts what Hugo said in terms of the project's files.
func (s *Site) hugoDiagnostics(root, log string, err error) (diags trace.Diagnostics, _ error) {
	folder := strings.TrimPrefix(s.p.Registry.Paths.Site+"/", "./")
	local := func(text string) string {
		return strings.ReplaceAll(filepath.ToSlash(text), filepath.ToSlash(root)+"/", folder)
	}
	for line := range strings.Lines(local(log)) {
		if message, ok := strings.CutPrefix(line, "WARN "); ok {
			diags.Warnf("hugo", "", 0, "%s", strings.TrimSpace(message))
		} else if message, ok := strings.CutPrefix(line, "ERROR "); ok {
			diags.Errorf("hugo", "", 0, "%s", strings.TrimSpace(message))
		}
	}
	if err == nil || diags.Err() != nil {
		return diags, diags.Err()
	}
	if at := herrors.UnwrapFileError(err); at != nil {
		diags.Errorf("hugo", local(at.Position().Filename), at.Position().LineNumber, "%s; mend the page or the template", local(herrors.Cause(err).Error()))
		return diags, diags.Err()
	}
	return diags, fmt.Errorf("render the site: %s", local(err.Error()))
}
