package project

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/generator/trace"
)

// Gatherer decides which of a project's files may leave the machine, in one
// site or bundle, and keeps a warning for each that may not. It is safe for
// concurrent use.
type Gatherer struct {
	// disk is nil for a project that is not on disk, where nothing is left out.
	disk *guardedFS
	// named holds the files that the registry names, or gives a place.
	named          map[string]bool
	publishIgnored []string

	mu sync.Mutex
	// reasons says why each file that was asked about is left out, or has "".
	reasons map[string]string
	err     error
}

// Gatherer returns a new Gatherer of the project's files.
func (p *Project) Gatherer() *Gatherer {
	disk, _ := p.FS.(*guardedFS)
	return &Gatherer{
		disk: disk, named: p.namedFiles(), publishIgnored: p.Registry.PublishIgnored, reasons: map[string]string{},
	}
}

// namedFiles returns the files that the registry names, or gives a place.
func (p *Project) namedFiles() map[string]bool {
	reg := p.Registry
	files := append(p.registeredFiles(), packageFile)
	for _, m := range p.Modules {
		hero, _ := p.Hero(m)
		files = append(files, hero, p.GuideFile(m), path.Join(reg.Paths.DemoData, m.Data))
		files = append(files, slices.Concat(m.Demo.Scripts, m.Demo.Styles, m.Demo.Data)...)
	}
	for _, m := range p.distinctMatrices() {
		files = append(files, m.named...)
	}
	named := make(map[string]bool, len(files))
	for _, file := range files {
		named[file] = true
	}
	return named
}

// Admits reports whether a file that exists may be published. Whoever publishes
// it still opens it through Project.FS, which may refuse.
func (g *Gatherer) Admits(file string) bool {
	if g.disk == nil || g.named[file] {
		return true
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	reason, asked := g.reasons[file]
	if !asked {
		var err error
		reason, err = g.whyNot(file)
		if err != nil {
			g.err = err
			return false
		}
		g.reasons[file] = reason
	}
	return reason == ""
}

// whyNot says why a file is left out and what to do about it, or returns "".
func (g *Gatherer) whyNot(file string) (string, error) {
	if isHidden(path.Base(file)) {
		return "it is hidden, so it is left out; give it a name that starts with no dot", nil
	}
	link, _, _ := followLinks(g.disk.links, file) // whoever opens the file reports a link that leads nowhere
	if !g.lists(file) {
		// Git knows a link, and nothing that lies beyond it.
		ignored, err := g.disk.ignores.Has(cmp.Or(link, file))
		if err != nil {
			return "", err
		}
		if ignored {
			return "git ignores it, so it is left out; to publish it, list it under `publishIgnored`", nil
		}
	}
	if link == "" {
		return "", nil
	}
	if info, err := g.disk.Stat(file); err == nil && info.IsDir() {
		return "it is a link to a folder, so it is left out; put the folder itself in its place", nil
	}
	err := g.disk.checkLink(file)
	if private, ok := errors.AsType[privateLink](err); ok {
		return fmt.Sprintf("%v, so it is left out; to publish it, put a copy in the link's place", private), nil
	}
	return "", err
}

// lists reports whether a glob of publishIgnored matches a file, or a folder that holds it.
func (g *Gatherer) lists(file string) bool {
	return slices.ContainsFunc(g.publishIgnored, func(glob string) bool {
		glob = path.Clean(strings.TrimPrefix(glob, "/"))
		return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
	})
}

// Warnings lists the files that were left out so far.
func (g *Gatherer) Warnings() (diags trace.Diagnostics) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, file := range slices.Sorted(maps.Keys(g.reasons)) {
		if reason := g.reasons[file]; reason != "" {
			diags.Warnf("left-out", file, 0, "%s", reason)
		}
	}
	return diags
}

// Err is not nil if git could not say what it ignores. Nothing that was
// gathered may then be published.
func (g *Gatherer) Err() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.err == nil {
		return nil
	}
	return fmt.Errorf("%w; mend that, or list the files to publish under `publishIgnored`", g.err)
}
