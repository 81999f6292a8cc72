package main

import (
	"cmp"
	"fmt"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// untracedJSON is what `status --untraced --json` prints. It folds no cases.
type untracedJSON struct {
	Files    []untracedFile `json:"files"`
	Untraced int            `json:"untraced"`
	Tests    int            `json:"tests"`
	Results  string         `json:"results"`
}

type untracedFile struct {
	File  string      `json:"file"`
	Tests []view.Test `json:"tests"`

	tests []*trace.Test
}

// showUntraced lists the tests that prove nothing, by file.
func (a *app) showUntraced(p *project.Project) error {
	untraced := view.Untraced(p.Model)
	result := untracedJSON{Untraced: len(untraced), Tests: len(p.Tests), Results: p.ResultsFrom()}
	for i, t := range untraced {
		if i == 0 || t.File != untraced[i-1].File {
			result.Files = append(result.Files, untracedFile{File: t.File})
		}
		file := &result.Files[len(result.Files)-1]
		file.tests = append(file.tests, t)
		if a.json {
			file.Tests = append(file.Tests, view.TestOf(t))
		}
	}
	return a.show(result, func(out printer) {
		for _, file := range result.Files {
			a.printUntraced(out, file)
		}
		out.linef("%d of %d tests prove no requirement (%s)", result.Untraced, result.Tests, result.Results)
	})
}

// printUntraced prints a file's tests, under a heading for each tier.
func (a *app) printUntraced(out printer, file untracedFile) {
	tier := ""
	for _, line := range view.FoldTests(file.tests) {
		t := line.Test
		if t.Tier != tier {
			tier = t.Tier
			out.linef("%s (%s)", cmp.Or(file.File, "No file is known"), tier)
		}
		out.write("  ", a.paint(string(t.Status), fmt.Sprintf("%-5s", t.Outcome())), " ", oneLine(line.String()), "\n")
	}
	out.write("\n")
}
