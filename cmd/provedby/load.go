package main

import (
	"cmp"
	"os"

	"github.com/provedby/provedby/generator"
	"github.com/provedby/provedby/generator/project"
)

// options turns the flags into the options of a project, and reads any reports.
func (a *app) options() (project.Options, error) {
	reports, err := a.givenReports()
	matrices := cmp.Or(a.matrices, os.Getenv("REQUIREMENTS_SRC"))
	return project.Options{Config: a.config, Matrices: matrices, Reports: reports, Partial: a.partial}, err
}

// open reads the project, and leaves its warnings to the caller.
func (a *app) open() (*project.Project, error) {
	opts, err := a.options()
	if err != nil {
		return nil, err
	}
	return generator.Load(".", opts)
}

// load reads the project, and prints its warnings.
func (a *app) load() (*project.Project, error) {
	p, err := a.open()
	if err == nil {
		a.diagnose(p.Diagnostics)
	}
	return p, err
}
