package main

import (
	"fmt"
	"os"

	"github.com/provedby/provedby/generator/project"
)

// checkOutputFile keeps an output from replacing a folder, a device, or a file
// that the verdicts come from.
func checkOutputFile(p *project.Project, out string) error {
	target, err := os.Stat(out)
	if err != nil {
		return nil //nolint:nilerr // nothing is there to lose
	}
	if !target.Mode().IsRegular() {
		return fmt.Errorf("%s is no regular file; name a file to write", out)
	}
	reg := p.Registry
	inputs := []string{reg.File, reg.Paths.Waivers, reg.Paths.Reviews, reg.Paths.Accepted}
	inputs = append(inputs, p.Protocols()...)
	for _, m := range p.Modules {
		inputs = append(inputs, reg.ExtractFile(m.Name), reg.CoverageFile(m.Name), reg.APIFile(m.Module))
		if m.Matrix != nil {
			inputs = append(inputs, m.Matrix.Files...)
		}
	}
	for _, set := range p.Sets {
		inputs = append(inputs, set.File)
	}
	for _, r := range p.Options.Reports {
		inputs = append(inputs, r.Name)
	}
	for _, input := range inputs {
		info, err := os.Stat(input)
		if err == nil && os.SameFile(info, target) {
			return fmt.Errorf("%s is one of the project's inputs; write to another file", out)
		}
	}
	return nil
}
