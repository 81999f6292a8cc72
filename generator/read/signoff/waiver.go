package signoff

import (
	"io/fs"

	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// ReadWaivers reads the waivers in a file. A row that lists several IDs is a waiver for each.
func ReadWaivers(fsys fs.FS, name string, declared *trace.Declared) ([]trace.Waiver, trace.Diagnostics) {
	rows, diags := table.ReadForm(fsys, name,
		source.IDHeaders, []string{"Reason"}, []string{"Owner"}, []string{"Expires", "Expiry", "Expiry date", "Until"})
	var waivers []trace.Waiver
	lines := map[string]int{}
	for _, row := range rows {
		ids := declared.Listed(table.Plain(row.Cells[0]))
		w := trace.Waiver{Reason: row.Cells[1], Owner: row.Cells[2], File: name, Line: row.Line}
		missing := ""
		switch {
		case len(ids) == 0:
			missing = "ID"
		case w.Reason == "":
			missing = "reason"
		case w.Owner == "":
			missing = "owner"
		case row.Cells[3] == "":
			missing = "expiry"
		}
		if missing != "" {
			diags.Errorf("waiver", name, row.Line,
				"this waiver has no %s; fill in its ID, reason, owner and expiry", missing)
			continue
		}
		var err error
		w.Expires, err = table.Date(row.Cells[3])
		if err != nil {
			diags.Errorf("waiver", name, row.Line, "%v", err)
			continue
		}
		for _, id := range ids {
			if line, taken := lines[id]; taken {
				diags.Errorf("waiver", name, row.Line,
					"%s already has a waiver on line %d; keep one of the two", id, line)
			}
			lines[id] = row.Line
			w.ID = id
			waivers = append(waivers, w)
		}
	}
	return waivers, diags
}
