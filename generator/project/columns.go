package project

import (
	"hash/maphash"
	"slices"

	"github.com/provedby/provedby/generator/trace"
)

// shareColumns lets the rows that have the same columns hold one list of them. A
// large matrix repeats a few areas, types and statuses.
func shareColumns(rows []trace.Requirement) {
	var hash maphash.Hash
	known := map[uint64][]trace.Column{}
	for i := range rows {
		columns := rows[i].Columns
		hash.Reset()
		for _, column := range columns {
			_, _ = hash.WriteString(column.Value) // it takes all that is written
		}
		if same := known[hash.Sum64()]; same != nil && slices.Equal(same, columns) {
			rows[i].Columns = same
		} else {
			known[hash.Sum64()] = slices.Clip(columns)
		}
	}
}
