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
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/shell"
)

// versionTimeout is how long a command under `environment:` may take.
const versionTimeout = 30 * time.Second

// origin is the provenance of a run.
type origin struct {
	evidence.Provenance
	// foreign lists for each tier the keys that only other tiers' reports gave.
	foreign map[string][]string
	// started holds the earliest time that a tier's reports give, if any does.
	started map[string]time.Time
}

// of returns the provenance of a tier's results.
func (o *origin) of(tier string) evidence.Provenance {
	own := o.Provenance
	if started, known := o.started[tier]; known {
		own.GeneratedAt = started.UTC().Format(time.RFC3339)
	}
	return own
}

// startsOf returns origin.started.
func startsOf(reports []*report.Report) map[string]time.Time {
	started := map[string]time.Time{}
	for _, r := range reports {
		other, known := started[r.Tier]
		if !r.Time.IsZero() && (!known || r.Time.Before(other)) {
			started[r.Tier] = r.Time
		}
	}
	return started
}

// matches reports whether a tier ran in this environment before. The time, the
// commit and the CI run are no part of it, so that git stays quiet.
func (o *origin) matches(tier string, stored evidence.Provenance) bool {
	for name, version := range o.Environment {
		if was, _ := stored.Environment[name].(string); was != version && !slices.Contains(o.foreign[tier], name) {
			return false
		}
	}
	return true
}

func observe(ctx context.Context, p *project.Project, reports []*report.Report, tree project.Tree, opts Options) (*origin, trace.Diagnostics) {
	o := &origin{foreign: map[string][]string{}, started: startsOf(reports), Provenance: evidence.Provenance{
		GeneratedAt: opts.Now().UTC().Format(time.RFC3339), Run: evidence.CurrentRun(opts.Getenv),
		Commit: tree.Commit, Dirty: isDirty(p, tree, reports),
		Environment: map[string]any{"os": strings.TrimSpace(runtime.GOOS + " " + osRelease())},
	}}
	own := map[[2]string]bool{}
	for _, r := range reports {
		for name, version := range r.Environment {
			o.Environment[name], own[[2]string{r.Tier, name}] = version, true
		}
		o.foreign[r.Tier] = nil
	}
	for tier := range o.foreign {
		for key := range own {
			if !own[[2]string{tier, key[1]}] && p.Registry.Environment[key[1]] == "" {
				o.foreign[tier] = append(o.foreign[tier], key[1])
			}
		}
	}
	names := slices.Sorted(maps.Keys(p.Registry.Environment))
	versions, faults := make([]string, len(names)), make([]error, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		asking.Go(func() { versions[i], faults[i] = askVersion(ctx, p.Root, p.Registry.Environment[name]) })
	}
	asking.Wait()
	var warnings trace.Diagnostics
	for i, name := range names {
		if faults[i] != nil {
			warnings.Warnf("environment", p.Registry.File, p.Registry.Line("environment."+name),
				"the version of %s is not recorded, since its command failed (%v); mend the command", name, faults[i])
		} else {
			o.Environment[name] = versions[i]
		}
	}
	return o, warnings
}

// askVersion returns the first line that a command prints. Some tools, such as
// java, print their version on standard error.
func askVersion(ctx context.Context, dir, command string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := shell.Command(ctx, dir, command)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", err
	}
	line, _, _ := strings.Cut(cmp.Or(strings.TrimSpace(stdout.String()), strings.TrimSpace(stderr.String())), "\n")
	if line == "" {
		return "", errors.New("it printed nothing")
	}
	return strings.ToValidUTF8(strings.TrimSpace(line[:min(len(line), 200)]), ""), nil
}

// isDirty leaves out the reports, and what `evidence` itself writes: neither is
// the code under test.
func isDirty(p *project.Project, tree project.Tree, reports []*report.Report) bool {
	ours := map[string]bool{p.Registry.Paths.Accepted: true, p.Registry.EvidenceFile(registry.SharedSet): true}
	for _, m := range p.Modules {
		ours[p.Registry.EvidenceFile(m.Name)] = true
	}
	for _, r := range reports {
		name, _ := strings.CutPrefix(path.Clean(r.Name), filepath.ToSlash(p.Root)+"/")
		ours[name] = true
	}
	return slices.ContainsFunc(tree.Changed, func(name string) bool { return !ours[name] })
}
