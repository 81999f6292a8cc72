package project

import (
	"fmt"
	"maps"
	"slices"

	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// readRequirements reads all matrices, gathers their requirements, and gives each its modules.
func (p *Project) readRequirements() trace.Diagnostics {
	diags := runAll(p.matrixJobs())
	allRead := diags.Err() == nil
	for i, m := range p.matrices {
		if m != nil && len(m.Rows) == 0 {
			p.matrices[i] = nil
		}
	}
	distinct := p.distinctMatrices()
	placeRows(distinct)
	unlinkOthers(distinct)
	parallel.For(len(distinct), func(i int) { shareColumns(distinct[i].Rows) })
	total := 0
	for _, m := range distinct {
		total += len(m.Rows)
	}
	if len(distinct) == 1 {
		p.requirements = distinct[0].Rows[:0] // its rows stay where they are
	} else {
		p.requirements = make([]trace.Requirement, 0, total)
	}
	places := make(map[string]int, total)
	for _, m := range distinct {
		diags = append(diags, p.declareRows(m, places)...)
	}
	p.declared = trace.DeclareAll(p.requirements).WithProperties(p.Registry.IDProperties)
	if !allRead {
		return diags // a matrix that cannot be read may declare what the others mention
	}
	for _, m := range distinct {
		diags = append(diags, p.unreadIn(m)...)
	}
	return append(diags, p.unusedLinkColumns(distinct)...)
}

// distinctMatrices lists each matrix once.
func (p *Project) distinctMatrices() (distinct []*Matrix) {
	for i, m := range p.matrices {
		if m != nil && m.modules[0].Name == p.Registry.Modules[i].Name {
			distinct = append(distinct, m)
		}
	}
	return distinct
}

// placeRows gives each row the modules that show it: those whose prefixes claim it,
// or else all that name its matrix and read it.
func placeRows(matrices []*Matrix) {
	byName := map[string][]*Matrix{}
	for _, m := range matrices {
		byName[m.Name] = append(byName[m.Name], m)
		prefixes := indexPrefixes(m.modules, idPrefixes)
		for i := range m.Rows {
			m.Rows[i].Modules = prefixes.claiming(m.Rows[i].BareID())
		}
	}
	for _, namesakes := range byName {
		if len(namesakes) > 1 {
			dropClaimedElsewhere(namesakes)
		}
	}
	for _, m := range matrices {
		all := make([]string, len(m.modules))
		for i, module := range m.modules {
			all[i] = module.Name
		}
		for i := range m.Rows {
			if m.Rows[i].Modules == nil {
				m.Rows[i].Modules = all
			}
		}
	}
}

// dropClaimedElsewhere is for readings of the same files. A row that one of them
// claims leaves those that do not.
func dropClaimedElsewhere(matrices []*Matrix) {
	type row struct {
		id   string
		line int
	}
	claimed := map[row]bool{}
	for _, m := range matrices {
		for _, r := range m.Rows {
			if r.Modules != nil {
				claimed[row{r.BareID(), r.Line}] = true
			}
		}
	}
	for _, m := range matrices {
		m.Rows = slices.DeleteFunc(m.Rows, func(r trace.Requirement) bool {
			return r.Modules == nil && claimed[row{r.BareID(), r.Line}]
		})
	}
}

// unlinkOthers keeps a link to what another source holds as no requirement from being a parent.
func unlinkOthers(matrices []*Matrix) {
	others := map[string]bool{}
	for _, m := range matrices {
		maps.Copy(others, m.others)
		m.others = nil
	}
	if len(others) == 0 {
		return
	}
	for _, m := range matrices {
		for i := range m.Rows {
			delete(others, m.Rows[i].BareID())
		}
	}
	for _, m := range matrices {
		source.Unlink(m.Rows, others)
	}
}

// declareRows adds the rows of a matrix to the requirements. places finds one by its ID.
func (p *Project) declareRows(m *Matrix, places map[string]int) (diags trace.Diagnostics) {
	start := len(p.requirements)
	for _, r := range m.Rows {
		i, taken := places[r.ID]
		switch {
		case !taken:
			places[r.ID] = len(p.requirements)
			p.requirements = append(p.requirements, r)
		case i < start && p.isSameRow(&p.requirements[i], &r):
			joinReadings(&p.requirements[i], &r)
		default:
			diags.Errorf("duplicate-id", r.File, r.Line, "%s is already declared %s; %s",
				r.ID, whereFrom(&p.requirements[i], r.File), duplicateRemedy(&p.requirements[i], &r, i < start))
		}
	}
	if len(p.requirements)-start == len(m.Rows) {
		m.Rows = slices.Clip(p.requirements[start:]) // so that they are in memory once
	}
	return diags
}

// isSameRow reports whether two matrices have read one declaration.
func (p *Project) isSameRow(a, b *trace.Requirement) bool {
	matrixOf := func(r *trace.Requirement) string { return p.matrices[p.moduleIndex[r.Modules[0]]].Name }
	return a.Line == b.Line && a.Text == b.Text && (a.File == b.File || matrixOf(a) == matrixOf(b))
}

// joinReadings makes a requirement show in the modules of another reading of it,
// and demand what either does.
func joinReadings(r, other *trace.Requirement) {
	join := func(lines, more string) string {
		if lines == "" || more == "" || lines == more {
			return max(lines, more)
		}
		return lines + "\n" + more
	}
	r.Modules = slices.Concat(r.Modules, other.Modules)
	r.ParentIDs = join(r.ParentIDs, other.ParentIDs)
	r.TestCell = join(r.TestCell, other.TestCell)
	r.Columns = slices.Clone(r.Columns)
	for i, column := range r.Columns {
		column.InStatement = true
		if slices.Contains(other.Columns, column) {
			r.Columns[i] = column
		}
	}
}

func whereFrom(first *trace.Requirement, file string) string {
	switch {
	case first.Line == 0:
		return "in " + first.File
	case first.File == file:
		return fmt.Sprintf("on line %d", first.Line)
	default:
		return fmt.Sprintf("at %s:%d", first.File, first.Line)
	}
}

func duplicateRemedy(first, second *trace.Requirement, inTwoMatrices bool) string {
	const rename = "give one of the two a new ID"
	switch {
	case inTwoMatrices:
		return rename + ", or give their modules `scoped: true`"
	case first.File != second.File:
		return rename + ", or make each file a module with `each:`"
	default:
		return rename
	}
}

// unreadIn warns of what looks like a requirement in a matrix's files, and is none.
func (p *Project) unreadIn(m *Matrix) (diags trace.Diagnostics) {
	declared := p.declared
	if m.modules[0].Scoped && len(m.mentions) > 0 {
		// Its files write bare IDs, and another module's may be the same.
		ids := make([]string, len(m.Rows))
		for i := range m.Rows {
			ids[i] = m.Rows[i].BareID()
		}
		slices.Sort(ids)
		declared = trace.Declare(slices.Compact(ids))
	}
	for file, mentions := range m.mentions {
		diags = append(diags, mentions.Unread(file, declared)...)
	}
	m.mentions = nil
	return diags
}
