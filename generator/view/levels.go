package view

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// Levels sorts the requirements that count into levels, such as user needs, system
// requirements and software requirements. A child is always below all of its parents.
type Levels struct {
	// All lists the levels from the top. It is empty in a project with no parents.
	All []Level
	// Unlinked are the requirements of a kind of which none has a parent or a child.
	Unlinked []*trace.Requirement

	numbers map[*trace.Requirement]int
}

// Level is one level. trace.Tally of its requirements is its coverage.
type Level struct {
	// Number is 1 for the top level.
	Number int
	// Name lists its modules or, of a module that spans levels, how its IDs start.
	Name string
	// Requirements are in the order of declaration.
	Requirements []*trace.Requirement
}

// Of returns the Number of a requirement's level, or 0 for one that is retired or unlinked.
func (l *Levels) Of(r *trace.Requirement) int { return l.numbers[r] }

// Counts reports whether a requirement is there and not retired.
func Counts(r *trace.Requirement) bool { return r != nil && r.Verdict != trace.Retired }

// Tops returns the requirements that count and have no parent that does.
func Tops(m *trace.Model) (tops []*trace.Requirement) {
	for _, r := range m.Requirements {
		if Counts(r) && !slices.ContainsFunc(r.Parents, Counts) {
			tops = append(tops, r)
		}
	}
	return tops
}

// LevelsOf works out the levels. A requirement with no parent, such as an orphan or a
// derived one, stands with the others of its kind, and not among the needs.
func LevelsOf(m *trace.Model) *Levels {
	starts := startsOfKinds(m, depths(m, nil))
	levels := &Levels{numbers: depths(m, starts)}
	byDepth := make([][]*trace.Requirement, len(m.Requirements)*2+1)
	for _, r := range m.Requirements {
		if !Counts(r) {
			continue
		}
		if starts[kindOf(r)] == 0 {
			levels.Unlinked = append(levels.Unlinked, r)
			delete(levels.numbers, r)
			continue
		}
		depth := levels.numbers[r]
		byDepth[depth] = append(byDepth[depth], r)
	}
	for _, requirements := range byDepth {
		if len(requirements) > 0 {
			levels.add(requirements)
		}
	}
	levels.name()
	return levels
}

// add adds the next level down.
func (l *Levels) add(requirements []*trace.Requirement) {
	level := Level{Number: len(l.All) + 1, Requirements: requirements}
	for _, r := range requirements {
		l.numbers[r] = level.Number
	}
	l.All = append(l.All, level)
}

// kind is the requirements of one module whose IDs look alike: SYS-1 and SYS-2, or 7.1 and 8.2.
type kind struct {
	module, prefix string
	dots           int
}

func kindOf(r *trace.Requirement) kind {
	id := r.BareID()
	if prefix, _, isNamed := strings.Cut(id, "~"); isNamed {
		return kind{module: r.Modules[0], prefix: prefix}
	}
	prefix := id[:max(0, strings.IndexAny(id, "0123456789_"))]
	return kind{module: r.Modules[0], prefix: strings.Trim(prefix, "-.# "), dots: strings.Count(id, ".")}
}

// depths puts each requirement that counts one below its lowest parent. One with no
// parent is where its kind starts, or else at 1.
func depths(m *trace.Model, starts map[kind]int) map[*trace.Requirement]int {
	depth := make(map[*trace.Requirement]int, len(m.Requirements))
	for _, r := range slices.Backward(m.BottomUp()) {
		if !Counts(r) {
			continue
		}
		lowest := 0
		for _, parent := range r.Parents {
			lowest = max(lowest, depth[parent])
		}
		if lowest == 0 {
			depth[r] = max(1, starts[kindOf(r)])
		} else {
			depth[r] = lowest + 1
		}
	}
	return depth
}

// startsOfKinds gives each kind that has a link the least depth at which one of it has
// a parent of another kind, or else 1.
func startsOfKinds(m *trace.Model, depth map[*trace.Requirement]int) map[kind]int {
	starts := map[kind]int{}
	for _, r := range m.Requirements {
		own := kindOf(r)
		for _, parent := range r.Parents {
			if !Counts(r) || !Counts(parent) {
				continue
			}
			above := kindOf(parent)
			starts[above] = max(starts[above], 1)
			if above != own && (starts[own] <= 1 || depth[r] < starts[own]) {
				starts[own] = depth[r]
			}
		}
	}
	return starts
}

// name gives each level its Name.
func (l *Levels) name() {
	const most = 3
	firstLevel := map[string]int{}
	spansLevels := map[string]bool{}
	for _, level := range l.All {
		for _, r := range level.Requirements {
			module := r.Modules[0]
			if firstLevel[module] == 0 {
				firstLevel[module] = level.Number
			} else if firstLevel[module] != level.Number {
				spansLevels[module] = true
			}
		}
	}
	for i, level := range l.All {
		var names []string
		named := map[string]bool{}
		for _, r := range level.Requirements {
			name := r.Modules[0]
			if spansLevels[name] && kindOf(r).prefix != "" {
				name = kindOf(r).prefix
			}
			if !named[name] {
				named[name] = true
				names = append(names, name)
			}
		}
		l.All[i].Name = Some(names, most)
	}
}
