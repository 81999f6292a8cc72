package trace

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/provedby/provedby/internal/parallel"
)

// Input is all that bears on the verdicts. Link changes none of it.
type Input struct {
	// Requirements are in the order of Declared. One with no Modules belongs to a
	// planned module: its ID resolves, but it gets no verdict.
	Requirements []Requirement
	Declared     *Declared
	Tests        []*Test
	// Rows are the coverage rows, in a list for each document.
	Rows     [][]CoverageRow
	Waivers  []Waiver
	Accepted Accepted
	// Tiers are those that the project configures, beside those of its tests.
	Tiers []string
	// EvidenceTypes maps more words of an Evidence Type to the tiers that they mean.
	EvidenceTypes map[string]string
	// Retired are more statuses that take a requirement out of the count.
	Retired []string
	// BrokenChains, if set, returns the results files that are missing or changed,
	// of the chains on which a test's proof of a requirement rests.
	BrokenChains func(*Requirement, *Test) []string
	// ParentModules lists, for a module, those in which each of its requirements must have a parent.
	ParentModules map[string][]string
	// CodeLinks are the claims in the product's code. They prove nothing.
	CodeLinks []Claim
	// NoMatrix holds the modules that declare nothing. The IDs that only their
	// tests name are not reported one by one.
	NoMatrix map[string]bool
}

// Model is a project's requirements with their tests and verdicts.
type Model struct {
	// Requirements holds each requirement once, in the order of declaration.
	Requirements []*Requirement
	// Undeclared are the IDs that tests trace to and no matrix declares. They
	// have no text, and are never counted.
	Undeclared []*Requirement
	// Tests are those of the Input, then those that a TestCell names and that have no result.
	Tests    []*Test
	Declared *Declared
	// Diagnostics are the flaws that tracing found.
	Diagnostics Diagnostics

	all        []Requirement
	undeclared map[string]*Requirement
	reported   map[string]bool
	untitled   map[*CoverageRow]bool
	bottomUp   []*Requirement
	hasLevels  bool
	proves     func() map[*Test][]*Requirement
}

// Requirement returns the requirement of that ID, or nil if the model has none.
func (m *Model) Requirement(id string) *Requirement {
	if i, ok := m.Declared.Index(id); ok && len(m.all[i].Modules) > 0 {
		return &m.all[i]
	}
	return nil
}

// Proves returns the requirements that a test traces to.
func (m *Model) Proves(t *Test) []*Requirement { return m.proves()[t] }

// Link traces the tests to the requirements, and gives each its verdict.
func Link(in Input) *Model {
	in.Requirements = slices.Clone(in.Requirements)
	return LinkInPlace(in)
}

// LinkInPlace is Link for a caller that owns the requirements of in, and spares a copy of
// them. They become the model's, and can still be given to Link.
func LinkInPlace(in Input) *Model {
	m := &Model{
		Tests:      slices.Clip(in.Tests),
		Declared:   in.Declared,
		all:        in.Requirements,
		undeclared: map[string]*Requirement{},
		reported:   map[string]bool{},
	}
	for i := range m.all {
		r := &m.all[i]
		r.unlink()
		r.place = int32(i)
		r.retired = isRetired(r.Status, in.Retired)
		if len(r.Modules) > 0 {
			m.Requirements = append(m.Requirements, r)
		}
	}
	m.linkNames(in.NoMatrix)
	m.linkRows(in.Rows, in.NoMatrix)
	m.linkNamedTests()
	m.spreadOutsideFailures()
	m.linkCode(in.CodeLinks)
	m.linkParents()
	m.findOrphans(in.ParentModules)
	m.decideAll(in)
	m.waive(in.Waivers)
	m.proves = sync.OnceValue(func() map[*Test][]*Requirement {
		proves := make(map[*Test][]*Requirement, len(m.Tests))
		for _, r := range m.Requirements {
			for _, t := range r.Traces {
				proves[t.Test] = append(proves[t.Test], r)
			}
		}
		return proves
	})
	return m
}

// find is Requirement, but also returns one that is planned or undeclared.
func (m *Model) find(id string) *Requirement {
	if i, ok := m.Declared.Index(id); ok {
		return &m.all[i]
	}
	return m.undeclared[id]
}

// target returns the requirement that a test traces to. It adds one to Undeclared
// if no matrix declares the ID.
func (m *Model) target(id string) *Requirement {
	r := m.find(id)
	if r == nil {
		r = &Requirement{ID: id}
		m.undeclared[id] = r
		m.Undeclared = append(m.Undeclared, r)
	}
	return r
}

// unresolved reports an ID that is not declared, once.
func (m *Model) unresolved(r *Requirement, file string, line int) {
	if r.File == "" && m.undeclared[r.ID] == r && !m.reported[r.ID] {
		m.reported[r.ID] = true
		m.Diagnostics.Warnf(m.Declared.codeOfUnknown(r.ID), file, line,
			"no matrix declares %s; %s", r.ID, m.Declared.Suggest(r.ID))
	}
}

// The codes of the warnings that tracing gives.
const (
	CodeUnresolved  = "unresolved-id"
	CodeStaleRow    = "stale-coverage-row"
	CodeStaleWaiver = "stale-waiver"
	CodeUnclaimed   = "unclaimed-id"
)

// refuseRange reports a range of IDs that is over a limit, unless tooWide is empty.
func (m *Model) refuseRange(tooWide, file string, line int) {
	if tooWide != "" {
		m.Diagnostics.Errorf("range-too-wide", file, line,
			"the range %s is over the limit of %d IDs, or of %d with the ranges before it; "+
				"name only what the test proves", tooWide, MaxRange, maxRanged)
	}
}

// linkNames adds a trace for each ID that a test names.
func (m *Model) linkNames(noMatrix map[string]bool) {
	namings := make([]naming, min(batchSize, len(m.Tests)))
	warned := map[string]bool{}
	var ranged atomic.Int64
	for batch := range slices.Chunk(m.Tests, batchSize) {
		parallel.Light(len(batch), func(i int) {
			if ranged.Load() > maxAllRanged {
				return
			}
			namings[i] = m.Declared.name(batch[i])
			if namings[i].ranged > 0 {
				ranged.Add(int64(namings[i].ranged))
			}
		})
		if ranged.Load() > maxAllRanged {
			m.Diagnostics.Errorf("range-too-wide", "", 0,
				"the ranges of all tests are over the limit of %d IDs; name only what each test proves", maxAllRanged)
			return
		}
		for i, t := range batch {
			m.warnOfMentions(t, namings[i], warned)
			m.linkNamed(t, namings[i], noMatrix)
		}
	}
}

// linkNamed adds the traces of one test.
func (m *Model) linkNamed(t *Test, named naming, noMatrix map[string]bool) {
	m.refuseRange(named.tooWide, t.Origin, t.Line)
	m.noteRevisions(t, named)
	for n, id := range named.ids {
		tr := Trace{Test: t, Via: named.via(n)}
		if slices.Contains(named.ambiguous, id) {
			m.linkAmbiguous(id, tr)
			continue
		}
		r := m.target(id)
		r.Traces = append(r.Traces, tr)
		if r.File == "" && (len(t.Modules) == 0 || !noMatrix[t.Modules[0]]) {
			file, line := m.Declared.whereNamed(t, id)
			m.unresolved(r, file, line)
		}
	}
}

func (m *Model) decideAll(in Input) {
	tiers := slices.Clone(in.Tiers)
	for _, t := range m.Tests {
		if !slices.Contains(tiers, t.Tier) {
			tiers = append(tiers, t.Tier)
		}
	}
	kinds := newKinds(tiers, in.EvidenceTypes)
	for _, r := range slices.Concat(m.bottomUp, m.Undeclared) {
		if m.undeclared[r.ID] == nil {
			r.Log = in.Accepted.Log(r.ID)
			r.Accepted = r.Log.Standing(r)
		}
		for _, tr := range r.Traces {
			r.noteDoubts(tr.Test, in)
		}
		r.Demand = kinds.demand(r)
		r.MissingTier = kinds.missing(r)
		r.MissingNeeds = r.missingNeeds(m.Declared)
		r.decide()
	}
}

// noteDoubts notes where a test's result is for other files than the project has now.
func (r *Requirement) noteDoubts(t *Test, in Input) {
	if t.Review() != nil && t.Review().Hash != "" && t.Status == Pass {
		if block, ok := in.Accepted.Blocks[t.File]; ok && block.Hash != t.Review().Hash {
			r.Stale = append(r.Stale, t.File)
		}
	}
	if in.BrokenChains == nil {
		return
	}
	for _, file := range in.BrokenChains(r, t) {
		if !slices.Contains(r.BrokenChains, file) {
			r.BrokenChains = append(r.BrokenChains, file)
		}
	}
}

// waive gives each requirement its waiver, and warns of a waiver that excuses nothing.
func (m *Model) waive(waivers []Waiver) {
	for i := range waivers {
		w := &waivers[i]
		warn := func(format string, args ...any) {
			m.Diagnostics.Warnf(CodeStaleWaiver, w.File, w.Line, format, args...)
		}
		r := m.Requirement(w.ID)
		_, declared := m.Declared.Index(w.ID)
		switch {
		case !declared:
			warn("this waiver is for %s, which no matrix declares; %s", w.ID, m.Declared.Suggest(w.ID))
		case r == nil:
			warn("%s belongs to a planned module, and needs no waiver; remove this row", w.ID)
		default:
			r.Waiver = w
			if !r.Gap() && !r.has(Fail) {
				warn("%s is %s, so its waiver is no longer needed; remove this row", w.ID, r.Verdict)
			}
		}
	}
}
