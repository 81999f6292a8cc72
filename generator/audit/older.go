package audit

import (
	"io/fs"

	"github.com/provedby/provedby/generator/trace"
)

// Older is what today's rules make of a bundle that was written under earlier
// ones. None of it is a Problem.
type Older struct {
	Format int `json:"format"`
	// Unread says why today's rules cannot read the inputs, if they cannot.
	Unread      string       `json:"unread"`
	Differences []Difference `json:"differences"`
}

// Difference is a requirement that has another verdict today. A verdict is empty
// where the requirement is not counted.
type Difference struct {
	ID    string        `json:"id"`
	Shown trace.Verdict `json:"shown"`
	Today trace.Verdict `json:"today"`
}

// checkOlder checks that the verdicts of an older bundle agree with each other,
// and lists those that today's rules do not give.
func (v *Verification) checkOlder(archive fs.FS, r *recipe) {
	v.Older = &Older{Format: r.Format}
	rows, ok := v.readMatrix(archive)
	if !ok {
		return
	}
	shown := verdictsByID(rows)
	v.checkAgreement(archive, r, shown)

	p, fault := r.loadInputs(archive)
	if p == nil {
		v.Older.Unread = fault
		return
	}
	v.Totals = trace.Tally(p.Requirements)
	for _, today := range p.Requirements {
		if shown[today.ID] != today.Verdict {
			v.Older.Differences = append(v.Older.Differences, Difference{today.ID, shown[today.ID], today.Verdict})
		}
	}
	for _, row := range rows {
		if p.Requirement(row.id) == nil {
			v.Older.Differences = append(v.Older.Differences, Difference{ID: row.id, Shown: shown[row.id]})
		}
	}
}

// checkAgreement compares the totals and the pages with the verdicts of the bundle's matrix.
func (v *Verification) checkAgreement(archive fs.FS, r *recipe, shown map[string]trace.Verdict) {
	totals := trace.Totals{}
	for _, verdict := range shown {
		totals[verdict]++
	}
	v.checkTotals(r, totals, matrixFile+" has")
	pages, _ := fs.Glob(archive, pageOf("*")) // the pattern is valid
	for _, name := range pages {
		rows, err := readPage(archive, name)
		if err != nil {
			v.found("verdict", name, "it cannot be read: %v", err)
		}
		for _, row := range rows {
			if verdict, listed := shown[row.id]; listed && verdict != row.verdict {
				v.found("verdict", name, "it shows %s as %s, and %s has %s", row.id, row.verdict, matrixFile, verdict)
			}
		}
	}
}
