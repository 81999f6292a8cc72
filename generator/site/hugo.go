package site

import (
	"bytes"
	"errors"
	"path/filepath"

	"github.com/bep/logg"
	"github.com/gohugoio/hugo/common/loggers"
	"github.com/gohugoio/hugo/config"
	"github.com/gohugoio/hugo/config/allconfig"
	"github.com/gohugoio/hugo/deps"
	"github.com/gohugoio/hugo/hugofs"
	"github.com/gohugoio/hugo/hugolib"
	"github.com/spf13/afero"

	"github.com/provedby/provedby/generator/trace"
)

// hugoRoot is where the Hugo project is, in memory.
var hugoRoot = filepath.FromSlash("/site")

// engine is Hugo with its templates compiled, ready for one build. It sees no
// files but those that it is given.
type engine struct {
	memory afero.Fs
	pages  *pageWriter
	sites  *hugolib.HugoSites
	log    bytes.Buffer
	// err says why it did not start.
	err error
}

// startHugo compiles the templates. That needs no view, so it can run while the
// views are worked out.
func (s *Site) startHugo() *engine {
	e := &engine{memory: afero.NewMemMapFs(), pages: &pageWriter{Fs: afero.NewMemMapFs()}}
	e.err = e.start(s)
	return e
}

func (e *engine) start(s *Site) error {
	files, err := s.frame()
	if err := errors.Join(err, e.add(files)); err != nil {
		return err
	}
	flags := config.New()
	flags.Set("workingDir", hugoRoot)
	flags.Set("cacheDir", filepath.FromSlash("/cache"))
	configs, err := allconfig.LoadConfig(allconfig.ConfigSourceDescriptor{
		Flags: flags, Fs: e.memory, Environ: []string{"HUGO_ENVIRONMENT=production"},
		Logger: loggers.New(loggers.Options{StdOut: &e.log, StdErr: &e.log, Level: logg.LevelWarn}),
	})
	if err != nil {
		return err
	}
	filesystems := hugofs.NewFrom(e.memory, configs.LoadingInfo.BaseConfig)
	filesystems.PublishDir = e.pages
	e.sites, err = hugolib.NewHugoSites(deps.DepsCfg{
		Configs: configs, Fs: filesystems, LogLevel: logg.LevelWarn, StdOut: &e.log, StdErr: &e.log,
	})
	return err
}

func (e *engine) add(files hugoFiles) error {
	for name, data := range files {
		if err := afero.WriteFile(e.memory, filepath.Join(hugoRoot, name), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// build renders the pages, and the project's own, to out. Templates find data
// under hugo.Data.provedby.
func (e *engine) build(out receiver, pages map[string]*page, data object) error {
	if e.err != nil {
		return e.err
	}
	files := hugoFiles{}
	if err := files.addStubs(pages); err != nil {
		return err
	}
	if err := e.add(files); err != nil {
		return err
	}
	// The views go in as they are: a round trip through JSON would take longer than the rendering.
	hugoData := e.sites.Data()
	hugoData["provedby"] = data
	e.pages.out = out
	err := errors.Join(e.sites.Build(hugolib.BuildCfg{NoBuildLock: true}), e.sites.Close())
	// Hugo's package variables keep the last build alive, and would keep the model with it.
	clear(hugoData)
	e.pages.out = nil
	return err
}

// render renders some of the site's pages to out. The warnings are Hugo's.
func (s *Site) render(out receiver, pages map[string]*page) (trace.Diagnostics, error) {
	e := s.engine()
	s.engine = nil // so that Hugo's memory is not kept with the site
	err := e.build(out, pages, object{"site": s.view, "home": s.pages[homePage].view, "views": s.views()})
	if e.pages.err != nil {
		return nil, e.pages.err
	}
	return s.hugoDiagnostics(e.log.String(), err)
}
