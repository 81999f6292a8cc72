package audit

import (
	"errors"
	"io"
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/site"
	"github.com/provedby/provedby/generator/trace"
)

// Report writes the validation report as one HTML page. The warnings name the
// files that are missing or left out.
func Report(w io.Writer, p *project.Project, opts Options) (warnings trace.Diagnostics, err error) {
	gatherer := p.Gatherer()
	warnings, err = writeReport(w, p, gatherer, opts)
	return slices.Concat(warnings, gatherer.Warnings()).Sorted(), err
}

func writeReport(w io.Writer, p *project.Project, gatherer *project.Gatherer, opts Options) (trace.Diagnostics, error) {
	diags, err := site.WriteReport(w, p, gatherer, opts.forSite(), opts.Version)
	if err != nil {
		return nil, err
	}
	if diags.Err() != nil {
		return nil, errors.Join(ErrBrokenSite, diags)
	}
	return diags, nil
}

// forSite leaves the code of the tests unread, since a bundle holds each file that its site opens.
func (o Options) forSite() site.Options {
	return site.Options{FailureText: o.FailureText, Tree: o.Tree, WithoutTestCode: true}
}
