package signoff

import (
	"io/fs"
	"slices"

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
		ids, reason, owner := declared.Listed(table.Plain(row.Cells[0])), row.Cells[1], row.Cells[2]
		if i := slices.Index([]bool{len(ids) == 0, reason == "", owner == "", row.Cells[3] == ""}, true); i >= 0 {
			diags.Errorf("waiver", name, row.Line, "this waiver has no %s; fill in its ID, reason, owner and expiry", [...]string{"ID", "reason", "owner", "expiry"}[i])
			continue
		}
		expires, err := table.Date(row.Cells[3])
		if err != nil {
			diags.Errorf("waiver", name, row.Line, "%v", err)
			continue
		}
		for _, id := range ids {
			if line, taken := lines[id]; taken {
				diags.Errorf("waiver", name, row.Line, "%s already has a waiver on line %d; keep one of the two", id, line)
			}
			lines[id] = row.Line
			waivers = append(waivers, trace.Waiver{ID: id, Reason: reason, Owner: owner, Expires: expires, File: name, Line: row.Line})
		}
	}
	return waivers, diags
}
