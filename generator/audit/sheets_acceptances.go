package audit

import (
	"io"
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// AcceptancesCSV writes a row for each thing that a person accepted.
func AcceptancesCSV(w io.Writer, p *project.Project) error { return writeCSV(w, byAcceptance(p)) }

// byAcceptance is the acceptance log. Its headers are not those of a matrix, and no row
// opens with an ID, so that a workbook that is read back declares nothing here.
func byAcceptance(p *project.Project) *sheet {
	log := view.AcceptanceLog(p.Accepted)
	s := &sheet{name: "Acceptances", size: len(log), columns: []column{
		{"Accepted by", 16}, {"Date", 12}, {"Subject", 20}, {"Accepted", 24}, {"Reason", 40},
		{"Accepted text", 60}, {"Text before", 60}, {"Asked for", 16}, {"With the children", 24},
	}}
	s.rows = numbered(s.size, func(i int) []string {
		e := log[i]
		return []string{
			e.By, e.Date, e.ID, e.What(), e.Reason, shortened(e.Text), shortened(e.Was), e.Demand, shortened(e.Children),
		}
	})
	return s
}

// removed lists the accepted removals that the model has no requirement for.
func removed(p *project.Project) []trace.Acceptance {
	return slices.DeleteFunc(view.Removals(p.Model, p.Accepted), func(entry trace.Acceptance) bool {
		return p.Requirement(entry.ID) != nil
	})
}

// withRemoved ends the sheet by requirement with a row for each that was removed,
// so that no ID leaves the matrix unexplained. Read back, such a row is retired.
func (s *sheet) withRemoved(removals []trace.Acceptance) *sheet {
	declared := s.rows
	header := s.header()
	s.size += len(removals)
	s.rows = func(yield func([]string) bool) {
		for row := range declared {
			if !yield(row) {
				return
			}
		}
		for _, entry := range removals {
			accepted := "Its removal was accepted by " + view.Join(" on ", entry.By, entry.Date)
			cells := map[string]string{
				"ID": entry.ID, "Requirement": entry.Text, "Verdict": string(trace.Retired), "Status": "removed",
				"Accepted by": entry.By, "Next step": view.Join(": ", accepted, entry.Reason),
			}
			if !yield(view.Map(header, func(name string) string { return cells[name] })) {
				return
			}
		}
	}
	return s
}
