// Package generator is provedby as a library: load a project, and build its
// evidence site.
//
//	p, err := generator.Load(".", generator.LoadOptions{})
//	if err != nil {
//		return err
//	}
//	result, err := generator.Build(ctx, p, generator.Options{Out: "_site"})
//
// A flaw in the project's files comes back as a trace.Diagnostics, which lists
// every flaw with its file, line and remedy.
package generator

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/site"
	"github.com/provedby/provedby/generator/site/staging"
	"github.com/provedby/provedby/generator/trace"
)

// LoadOptions say which registry, matrices and reports to read.
type LoadOptions = project.Options

// Load reads the project in a folder, and gives each requirement its verdict.
func Load(dir string, opts LoadOptions) (*project.Project, error) { return project.Open(dir, opts) }

// Options say where a site goes, and what it shows beside its project.
type Options struct {
	// Out is the site's folder. It must be new, empty, or an earlier site.
	Out string
	// Emit is a folder for the Hugo project, under the same rule, or empty.
	Emit string
	// Change adds the Changes page. Its base must be open.
	Change *change.Change
	// Tier is the channel of a site that is published: "release", "dev" or "pr".
	// PR is the pull request's number.
	Tier string
	PR   int
	// Release gives the site of a release its version, and its links to the others.
	Release *site.Release
	// FailureText shows why tests failed. That text can hold secrets.
	FailureText bool
	// Progress, if set, is told how many of the pages are written so far.
	Progress func(done, total int)
}

// Result describes a site that was built.
type Result struct {
	// Files are its paths below Options.Out, sorted.
	Files []string
	// Tree is the state of the checkout that its pages report.
	Tree project.Tree
	// Change is Options.Change, less the screenshots that are left out.
	Change *change.Change
	// Warnings are Hugo's, and name the files that are left out. Those of the
	// project are in Project.Diagnostics.
	Warnings trace.Diagnostics
}

// ErrBroken is in the error of a build whose site has a broken link, a missing
// picture or an undocumented API item. A trace.Diagnostics beside it lists them.
var ErrBroken = errors.New("the site is broken")

// Build builds a project's site and checks its links. It writes beside
// Options.Out and then swaps the two, so that a build that fails, or is killed,
// leaves the last good site in place. Pages of that site which would come out the
// same are not rendered again.
func Build(ctx context.Context, p *project.Project, opts Options) (*Result, error) {
	planned := site.Start(p, p.Gatherer())
	result := &Result{Tree: p.Tree(ctx)}
	out, err := staging.Start(ctx, opts.Out)
	if err != nil {
		return nil, err
	}
	defer out.Discard()
	planned.Plan(site.Options{
		Channel: opts.Tier, PR: opts.PR, FailureText: opts.FailureText, Tree: result.Tree, Change: opts.Change,
	})
	if opts.Release != nil {
		planned.SetRelease(*opts.Release)
	}
	result.Change = planned.Change()
	output := &site.Output{Dir: out.Dir, Last: site.Last{Dir: out.Target, Record: out.Note}, Progress: opts.Progress}
	result.Warnings, err = write(output, planned)
	if err != nil {
		return nil, err
	}
	if opts.Emit != "" {
		if err := emit(ctx, planned, opts.Emit, out); err != nil {
			return nil, err
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("build the site: %w", err)
	}
	result.Files = output.Files()
	return result, out.Swap(result.Files, output.Record())
}

// write returns the warnings of a site, or an error with all that is wrong.
func write(output *site.Output, planned *site.Site) (trace.Diagnostics, error) {
	diags, err := output.Write(planned)
	if err != nil || diags.Err() == nil {
		return diags, err
	}
	if slices.ContainsFunc(diags, func(d trace.Diagnostic) bool { return d.Code == "api" }) {
		return nil, diags // an API model that cannot be read is unusable input
	}
	return nil, errors.Join(ErrBroken, diags)
}

// emit replaces the folder dir with the Hugo project of a site.
func emit(ctx context.Context, planned *site.Site, dir string, siteFolder *staging.Folder) error {
	if siteFolder.Overlaps(dir) {
		return fmt.Errorf("%s and the site's folder are one within the other; give --emit a folder of its own", dir)
	}
	out, err := staging.Start(ctx, dir)
	if err != nil {
		return err
	}
	defer out.Discard()
	output := &site.Output{Dir: out.Dir}
	if err := output.Emit(planned, siteFolder.Dir); err != nil {
		return fmt.Errorf("write the Hugo project: %w", err)
	}
	return out.Swap(output.Files(), nil)
}
