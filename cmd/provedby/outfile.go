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
	for _, input := range p.Inputs() {
		info, err := os.Stat(input)
		if err == nil && os.SameFile(info, target) {
			return fmt.Errorf("%s is one of the project's inputs; write to another file", out)
		}
	}
	return nil
}
