package audit

import (
	"cmp"
	"errors"
	"io/fs"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// checkVerdicts computes the verdicts from the bundled inputs, and compares them with
// what the bundle shows. It catches an edit whose author also wrote a new manifest.
func (v *Verification) checkVerdicts(archive fs.FS, r *recipe) {
	p, fault := r.loadInputs(archive)
	if p == nil {
		v.found("inputs", projectDir, "they cannot be read, so no verdict was computed: %s", fault)
		return
	}
	v.checkShown(archive, r, p)
}

// checkShown compares the totals, the tables and the pages of a bundle with a project.
func (v *Verification) checkShown(archive fs.FS, r *recipe, p *project.Project) {
	v.Totals = trace.Tally(p.Requirements)
	v.checkTotals(r, v.Totals, "the inputs give")
	checks := []func(*Verification){
		func(part *Verification) { part.checkMatrix(archive, p) },
		func(part *Verification) { part.checkTests(archive, p) },
	}
	// The first bundles of this format have no report.
	if _, err := fs.Stat(archive, reportFile); err == nil {
		checks = append(checks, func(part *Verification) { part.checkPage(archive, p, reportFile, p.Requirements) })
	}
	for _, m := range p.Modules {
		if m.Live {
			checks = append(checks, func(part *Verification) { part.checkPage(archive, p, pageOf(m.Name), m.Requirements) })
		}
	}
	// The checks run side by side, so each has a Verification of its own.
	parts := make([]Verification, len(checks))
	parallel.For(len(checks), func(i int) { checks[i](&parts[i]) })
	for _, part := range parts {
		v.Problems = append(v.Problems, part.Problems...)
	}
}

// checkTotals compares the recipe's totals with others. whose says where those are from.
func (v *Verification) checkTotals(r *recipe, totals trace.Totals, whose string) {
	for _, verdict := range trace.Verdicts {
		if r.Totals[verdict] != totals[verdict] {
			v.found("verdict", recipeFile, "it counts %d as %s, and %s %d",
				r.Totals[verdict], verdict, whose, totals[verdict])
		}
	}
}

func (v *Verification) checkMatrix(archive fs.FS, p *project.Project) {
	rows, ok := v.readMatrix(archive)
	if !ok {
		return
	}
	for _, row := range rows {
		r := p.Requirement(row.id)
		switch {
		case r == nil && row.verdict == trace.Retired && p.Accepted.Requirements[row.id].Gone:
		case r == nil:
			v.found("verdict", matrixFile, "it lists %s, which the inputs do not count", row.id)
		case r.Verdict != row.verdict:
			v.found("verdict", matrixFile, "it calls %s %s, and the inputs give %s", row.id, row.verdict, r.Verdict)
		case !trace.SameText(row.text, cellText(r.FullText())) && !trace.SameText(row.text, cellText(r.Text)):
			// A bundle of format 1 lists only the main text.
			v.found("verdict", matrixFile, "it has another text for %s than the inputs", row.id)
		}
	}
	v.checkComplete(matrixFile, rows, p.Requirements)
}

// checkComplete checks that a file has a row for each of the requirements.
func (v *Verification) checkComplete(file string, rows []shownRow, requirements []*trace.Requirement) {
	shown := verdictsByID(rows)
	for _, r := range requirements {
		if _, ok := shown[r.ID]; !ok {
			v.found("verdict", file, "it leaves out %s, which is %s", r.ID, r.Verdict)
		}
	}
}

// checkTests compares the number of tests of each status with the list of tests.
func (v *Verification) checkTests(archive fs.FS, p *project.Project) {
	outcomes, err := countOutcomes(archive)
	if err != nil {
		v.found("verdict", testsFile, "it cannot be read: %v", err)
		return
	}
	given := map[trace.Status]int{}
	statusOf := map[string]trace.Status{}
	for _, t := range p.Tests {
		given[t.Status]++
		statusOf[t.Outcome()] = t.Status
	}
	listed := map[trace.Status]int{}
	for outcome, count := range outcomes {
		listed[cmp.Or(statusOf[outcome], trace.Status(outcome))] += count
	}
	for _, status := range trace.Statuses {
		if listed[status] != given[status] {
			v.found("verdict", testsFile, "it counts %d as %s, and the inputs give %d",
				listed[status], status, given[status])
		}
	}
}

// checkPage compares the report or an evidence page with the inputs, which give it a row for each of want.
func (v *Verification) checkPage(archive fs.FS, p *project.Project, name string, want []*trace.Requirement) {
	rows, err := readPage(archive, name)
	if errors.Is(err, fs.ErrNotExist) {
		v.found("verdict", name, "the inputs give a module that has no page")
		return
	}
	if err != nil {
		v.found("verdict", name, "it cannot be read: %v", err)
		return
	}
	for _, row := range rows {
		if r := p.Requirement(row.id); r != nil && row.verdict != r.Verdict {
			v.found("verdict", name, "it shows %s as %s, and the inputs give %s", row.id, row.verdict, r.Verdict)
		}
	}
	v.checkComplete(name, rows, want)
}
