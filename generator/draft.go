package generator

import (
	"context"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/site"
	"github.com/provedby/provedby/generator/trace"
)

// Draft is a site that is rebuilt in place, for a preview. Each build redoes
// only what changed. It shows failure text, and is written even when it is
// broken, so it must not be published.
type Draft struct {
	output site.Output
}

// NewDraft returns a draft in a folder, which must be empty.
func NewDraft(dir string) *Draft { return &Draft{site.Output{Dir: dir}} }

// Build brings the draft up to date. Its warnings and errors are those of the function Build.
func (d *Draft) Build(ctx context.Context, p *project.Project) (trace.Diagnostics, error) {
	planned := site.Start(p, p.Gatherer())
	planned.Plan(site.Options{FailureText: true, Tree: p.Tree(ctx)})
	diags, err := write(&d.output, planned)
	d.output.Last = site.Last{Dir: d.output.Dir, Record: d.output.Record()}
	return diags, err
}
