package audit

import (
	"slices"
	"strconv"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

const chainName = "Chain"

// cellsOfALevel are a requirement's ID, text and verdict.
const cellsOfALevel = 3

// byChain has a row for each way from the top level to a test. Its headers are not
// those of a matrix. The error means that the chain is over a limit.
func byChain(p *project.Project) (*sheet, error) {
	chain, err := view.ChainOf(p.Model)
	if err != nil {
		return nil, err
	}
	s := &sheet{name: chainName, judged: []string{"Result"}, size: chain.Size}
	for i := range chain.Width {
		level := "Level " + strconv.Itoa(i+1)
		named := level
		if i < len(chain.Levels.All) {
			named += ": " + chain.Levels.All[i].Name
		}
		s.columns = append(s.columns, column{named, 20}, column{level + " text", 50}, column{level + " verdict", 16})
		s.judged = append(s.judged, level+" verdict")
	}
	s.columns = append(s.columns, column{"Test", 70}, column{"Result", 15}, column{"Tier", 12}, column{"File", 40})
	s.rows = func(yield func([]string) bool) {
		for row := range chain.Rows() {
			if !yield(chainCells(row, len(s.columns))) {
				return
			}
		}
	}
	return s, nil
}

func chainCells(row view.ChainRow, width int) []string {
	cells := make([]string, width)
	for i, r := range row.Path {
		if r != nil {
			copy(cells[i*cellsOfALevel:], []string{r.ID, r.FullText(), string(r.Verdict)})
		}
	}
	copy(cells[len(row.Path)*cellsOfALevel:], resultCells(row.Trace.Test))
	return cells
}

func resultCells(t *trace.Test) []string {
	if t == nil {
		return []string{"", "no test"}
	}
	return []string{t.FullTitle(), t.Outcome(), t.Tier, t.File}
}

// chainOrRefusal is the chain as a sheet of a workbook. Over a limit, the sheet says so,
// since the rest of the workbook is whole without it.
func chainOrRefusal(p *project.Project) *sheet {
	s, err := byChain(p)
	if err == nil {
		return s
	}
	rows := [][]string{{err.Error()}}
	return &sheet{name: chainName, columns: []column{{"Not written", 100}}, size: 1, rows: slices.Values(rows)}
}
