package qa

import (
	"errors"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/watch"
	"github.com/provedby/provedby/qa/internal/lists"
)

// unwatchedEvery is how often the files are read where the system will not watch them.
const unwatchedEvery = 10 * time.Second

func signal(changed chan<- struct{}) {
	select {
	case changed <- struct{}{}:
	default: // a reload is due already
	}
}

// watch signals each change below a folder, for as long as the service lives.
func (s *Service) watch(dir string, changed chan<- struct{}) error {
	w, err := watch.New(dir)
	if err != nil {
		return err
	}
	includeSources := func() {
		if reg := project.OpenRegistry(s.opts.Dir, s.opts.Project); reg != nil {
			w.Include(reg.PathNames())
		}
	}
	includeSources()
	s.background.Go(func() {
		_ = w.Run(s.lifetime, func() { // its error is that of closing
			includeSources()
			signal(changed)
		})
	})
	return nil
}

// follow reloads the project after each change. unwatched says why its folder
// could not be watched.
func (s *Service) follow(changed chan struct{}, unwatched error) {
	if p := s.Project(); p.Options.MatrixFS != nil {
		dir := filepath.FromSlash(p.Options.Matrices)
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(s.opts.Dir, dir)
		}
		unwatched = errors.Join(unwatched, s.watch(dir, changed))
	}
	if unwatched != nil {
		slog.Warn("the project's files cannot be watched; reading them every "+unwatchedEvery.String(), "error", unwatched)
		each(s, time.Tick(unwatchedEvery), func() { signal(changed) })
	}
	poll := s.poller(changed)
	poll()
	each(s, time.Tick(time.Second), poll)
	each(s, changed, func() {
		// The log may be a file of the project, so a fault is written there once.
		before := s.current.Load().problem
		err := s.Reload(s.lifetime)
		if err != nil && s.lifetime.Err() == nil && s.current.Load().problem != before {
			slog.Warn("the project's files cannot be read; serving them as they last were", "error", err)
		}
	})
}

// poller returns a function that signals a change of the inputs in folders that
// are not watched, such as test-results: the given reports, and the files that
// results rest on.
func (s *Service) poller(changed chan<- struct{}) func() {
	states := map[string]any{}
	note := func(name string, state any) {
		if was, known := states[name]; known && was != state {
			signal(changed)
		}
		states[name] = state
	}
	var listed *snapshot
	var files []string
	return func() {
		key, _ := s.givenKey() // the reload tells of an error
		note("", key)
		if now := s.current.Load(); now != listed {
			listed = now
			files = lists.Without(now.inputs(), watch.Sees)
		}
		for _, name := range files {
			note(name, fileState(listed.project.FS, name))
		}
	}
}

// inputs lists the evidence sets, the files of tests, and the results files of chains.
func (snap *snapshot) inputs() []string {
	files := append(evidenceFiles(snap.project.Registry), snap.project.ResultsFiles()...)
	add := func(file string) {
		if file != files[len(files)-1] { // a file's tests mostly stand together
			files = append(files, file)
		}
	}
	for _, t := range snap.project.Stored {
		add(t.File)
	}
	for _, d := range snap.ledger.Definitions {
		add(d.File)
	}
	return lists.Distinct(files)
}

// each calls do after each event, for as long as the service lives.
func each[T any](s *Service, events <-chan T, do func()) {
	s.background.Go(func() {
		for {
			select {
			case <-events:
				do()
			case <-s.lifetime.Done():
				return
			}
		}
	})
}
