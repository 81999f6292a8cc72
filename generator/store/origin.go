package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/evidence"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/shell"
)

// A command under `environment:` may take versionTimeout, and maxVersion bytes of its answer are kept.
const (
	versionTimeout = 30 * time.Second
	maxVersion     = 200
)

// origin is the provenance of a run.
type origin struct {
	evidence.Provenance
	// foreign lists, for each tier, the names in the environment that only the reports of other tiers gave.
	foreign map[string][]string
	// started holds the earliest time that a tier's reports give, if any does.
	started map[string]time.Time
}

func (r *run) newOrigin(tree project.Tree) *origin {
	o := &origin{foreign: map[string][]string{}, started: map[string]time.Time{}}
	o.Provenance = evidence.Provenance{
		GeneratedAt: timestamp(r.opts.Now()),
		Run:         evidence.CurrentRun(r.opts.Getenv),
		Commit:      tree.Commit,
		Dirty:       r.isDirty(tree),
		Environment: map[string]any{"os": strings.TrimSpace(runtime.GOOS + " " + osRelease())},
	}
	givenBy := map[string][]string{} // the tiers that gave each name
	tiers := map[string]bool{}
	for _, given := range r.reports {
		tiers[given.Tier] = true
		earliest, known := o.started[given.Tier]
		if !given.Time.IsZero() && (!known || given.Time.Before(earliest)) {
			o.started[given.Tier] = given.Time
		}
		for name, version := range given.Environment {
			o.Environment[name] = version
			givenBy[name] = append(givenBy[name], given.Tier)
		}
	}
	for tier := range tiers {
		for name, givers := range givenBy {
			if !slices.Contains(givers, tier) && r.p.Registry.Environment[name] == "" {
				o.foreign[tier] = append(o.foreign[tier], name)
			}
		}
	}
	return o
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// of returns the provenance of a tier's results.
func (o *origin) of(tier string) evidence.Provenance {
	own := o.Provenance
	if started, known := o.started[tier]; known {
		own.GeneratedAt = timestamp(started)
	}
	return own
}

// matches reports whether a tier's stored results come from this environment. The time, the
// commit and the CI run do not count, so that a run which changes nothing changes no file.
func (o *origin) matches(tier string, stored evidence.Provenance) bool {
	for name, version := range o.Environment {
		was, _ := stored.Environment[name].(string)
		if was != version && !slices.Contains(o.foreign[tier], name) {
			return false
		}
	}
	return true
}

// askVersions adds what the registry's `environment:` commands print, and warns of each that fails.
func (o *origin) askVersions(ctx context.Context, p *project.Project) (warnings trace.Diagnostics) {
	reg := p.Registry
	names := slices.Sorted(maps.Keys(reg.Environment))
	versions := make([]string, len(names))
	faults := make([]error, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		asking.Go(func() { versions[i], faults[i] = askVersion(ctx, p.Root, reg.Environment[name]) })
	}
	asking.Wait()
	for i, name := range names {
		if faults[i] != nil {
			warnings.Warnf("environment", reg.File, reg.Line("environment."+name),
				"the version of %s is not recorded, since its command failed (%v); mend the command", name, faults[i])
		} else {
			o.Environment[name] = versions[i]
		}
	}
	return warnings
}

// askVersion returns the first line that a command prints. Some tools, such as
// java, print their version on standard error.
func askVersion(ctx context.Context, dir, command string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := shell.Command(ctx, dir, command)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		return "", err
	}
	printed := cmp.Or(strings.TrimSpace(stdout.String()), strings.TrimSpace(stderr.String()))
	if printed == "" {
		return "", errors.New("it printed nothing")
	}
	line, _, _ := strings.Cut(printed, "\n")
	return strings.ToValidUTF8(strings.TrimSpace(line[:min(len(line), maxVersion)]), ""), nil
}

// isDirty reports whether the code under test has uncommitted changes. The
// reports, and the files that `evidence` itself writes, are no part of that code.
func (r *run) isDirty(tree project.Tree) bool {
	reg := r.p.Registry
	ours := map[string]bool{reg.Paths.Accepted: true, reg.EvidenceFile(registry.SharedSet): true}
	for _, m := range r.p.Modules {
		ours[reg.EvidenceFile(m.Name)] = true
	}
	for _, given := range r.reports {
		ours[strings.TrimPrefix(path.Clean(given.Name), filepath.ToSlash(r.p.Root)+"/")] = true
	}
	return slices.ContainsFunc(tree.Changed, func(name string) bool { return !ours[name] })
}
