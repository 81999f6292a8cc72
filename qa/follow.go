package qa

import (
	"errors"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/provedby/provedby/internal/watch"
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
	if err == nil {
		s.background.Go(func() { _ = w.Run(s.lifetime, func() { signal(changed) }) }) // its error is that of closing
	}
	return err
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
		s.every(unwatchedEvery, func() { signal(changed) })
	}
	// Reports are often in a folder that is not watched, such as test-results.
	if given := s.current.Load().given; given != nil {
		seen := given.key
		s.every(time.Second, func() {
			if key, _ := s.givenKey(); key != seen { // the reload tells of an error
				seen = key
				signal(changed)
			}
		})
	}
	s.background.Go(func() {
		for {
			select {
			case <-changed:
				// The log may be a file of the project, so a fault is written there once.
				before := s.current.Load().problem
				if err := s.Reload(s.lifetime); err != nil && s.lifetime.Err() == nil && s.current.Load().problem != before {
					slog.Warn("the project's files cannot be read; serving them as they last were", "error", err)
				}
			case <-s.lifetime.Done():
				return
			}
		}
	})
}

func (s *Service) every(interval time.Duration, do func()) {
	s.background.Go(func() {
		for tick := time.Tick(interval); ; {
			select {
			case <-tick:
				do()
			case <-s.lifetime.Done():
				return
			}
		}
	})
}
