package view

import "github.com/provedby/provedby/generator/trace"

// Manual is what the protocols record of a manual test.
type Manual struct {
	Tester  string      `json:"tester"`
	Date    string      `json:"date" jsonschema:"The last day of the run that stands, as YYYY-MM-DD."`
	Rows    []ManualRow `json:"rows" jsonschema:"The rows that give it its status."`
	Earlier []ManualRow `json:"earlier" jsonschema:"The rows that later ones replace."`
}

// ManualRow is one run of a manual test, or one step of a run.
type ManualRow struct {
	File    string            `json:"file"`
	Line    int               `json:"line"`
	Result  string            `json:"result" jsonschema:"pass, fail, skip or not run."`
	Tester  string            `json:"tester"`
	Date    string            `json:"date"`
	Columns map[string]string `json:"columns" jsonschema:"Its other cells, by header."`
}

func manualOf(m *trace.Manual) *Manual {
	if m == nil {
		return nil
	}
	return &Manual{Tester: m.Tester, Date: m.Date, Rows: Map(m.Rows, manualRowOf), Earlier: Map(m.Earlier, manualRowOf)}
}

func manualRowOf(row trace.ManualRow) ManualRow {
	columns := make(map[string]string, len(row.Columns))
	for _, c := range row.Columns {
		columns[c.Name] = Join("\n", columns[c.Name], c.Value) // two columns may have one header
	}
	return ManualRow{row.File, row.Line, row.Outcome(), row.Tester, row.Date, columns}
}
