package qa

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/store"
)

// none is the rank of committed evidence, which is below that of every run.
const none = -1

// maxNamesakes is how many committed records of its title a test is compared with.
const maxNamesakes = 64

// row is a test as one branch has it.
type row struct {
	*entry
	// test is the entry's with the status that counts. Verdicts are made from it.
	test *trace.Test
	// result is the mark that gives the status, unless ran is none.
	result mark
	// ran is the rank of the newest run with a result, and seen that of the
	// newest run or catalog that has the test at all.
	ran, seen int
	outcome   store.Outcome
	// stored is the committed record of the same test, and listed the newest
	// catalog's. Either may be nil.
	stored, listed *entry
	// extraIDs are what a failure names beside the IDs of its own definition.
	extraIDs []string
	marks    []mark

	// number is its place in a view.
	number     int
	behaviours []*behaviour
}

// sweep is a claim to hold every test of a scope. It is stored as JSON.
type sweep struct {
	// Suite is the scope of a complete run, and Workspaces that of a catalog.
	Suite      string   `json:"suite,omitempty"`
	Workspaces []string `json:"workspaces,omitempty"`
	Tiers      []string `json:"tiers"`
	// Projects are the Playwright projects that a complete run had.
	Projects []string `json:"projects,omitempty"`
	// Spares are the statuses that it does not take out. Dropping a pass never
	// improves a verdict; dropping any other result may.
	Spares []trace.Status `json:"spares,omitempty"`
	// Millis is how long the suite took.
	Millis uint32 `json:"millis,omitzero"`
}

var scriptExtensions = []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"}

// takesOut reports whether the sweep's lacking a test means that it is deleted.
func (s *sweep) takesOut(r *row) bool {
	t, status := r.entry.test, r.outcome.Status()
	switch {
	case !slices.Contains(s.Tiers, t.Tier) || slices.Contains(s.Spares, status):
		return false
	case len(s.Projects) > 0 && r.project != "" && !slices.Contains(s.Projects, r.project) && status != trace.Pass:
		return false
	case t.File == "":
		// It may be another runner's, unless the suite is that of its whole tier.
		return !t.Outside && (s.Suite != "" && slices.Contains(r.suites, s.Suite) || s.Suite == "" && (status == trace.Pass || status == ""))
	case s.Suite != "":
		return slices.Contains(r.suites, s.Suite)
	default:
		return slices.Contains(scriptExtensions, path.Ext(t.File)) && slices.Contains(s.Workspaces, r.workspace)
	}
}

// scope is the files and the runs as one branch sees them.
type scope struct {
	*source
	ledger *ledger
	branch string
	// entries are those of the ledger's definitions.
	entries []*entry
}

// folding works out which tests a branch has, and which result of each counts.
type folding struct {
	*scope
	rows []row
}

// counts reports whether a run speaks for a tier on the branch. The reports that
// the service was started with stand in for all that came before them.
func (f *scope) counts(r *run, tier string) bool {
	if given := f.given; given != nil && f.branch == f.defaultBranch && slices.Contains(given.tiers, tier) && r.number <= given.run {
		return r.number == given.run
	}
	return r.Branch == f.branch
}

// fold returns the branch's tests: those of the committed evidence in its
// order, then the others in the order in which they were first stored.
func (sc *scope) fold(p prepared) []row {
	f := &folding{sc, make([]row, 0, max(len(p.stored), len(sc.ledger.records)))}
	for _, e := range p.stored {
		f.rows = append(f.rows, row{entry: e, stored: e, ran: none, seen: none, outcome: store.OutcomeOf(e.test.Status)})
	}
	var unmatched []record
	for _, rec := range f.ledger.records {
		r, ok := f.newest(rec)
		if !ok {
			continue
		}
		if r.storedAt != none {
			f.lay(r, r.storedAt)
		} else {
			unmatched = append(unmatched, rec)
		}
	}
	f.keepWorstStored(p)
	f.layByTitle(unmatched)
	if given := f.given; given != nil && f.branch == f.defaultBranch {
		f.rows = slices.DeleteFunc(f.rows, func(r row) bool {
			return r.ran == none && r.stored != nil && slices.Contains(given.tiers, r.stored.test.Tier)
		})
	}
	f.sweep()
	f.settleOutside()
	return f.rows
}

// newest finds a test's newest result on the branch. The definition is that of
// the result, since a listing can lack what a report has.
func (f *folding) newest(rec record) (row, bool) {
	r := row{ran: none, seen: none, marks: rec.marks}
	tier := f.ledger.definitions[rec.definitions[0]].Tier
	for _, m := range slices.Backward(rec.marks) {
		if !f.counts(f.ledger.runs[m.run], tier) {
			continue
		}
		r.seen = max(r.seen, f.ledger.rank[m.run])
		if m.Outcome != 0 {
			r.entry, r.result, r.ran, r.outcome = f.entries[m.Definition], m, f.ledger.rank[m.run], m.Outcome
			break
		}
		if r.listed == nil {
			r.entry, r.listed = f.entries[m.Definition], f.entries[m.Definition]
		}
	}
	return r, r.entry != nil
}

// lay puts what the runs say of a test over its committed record. Evidence that
// was taken after the run arrived, and is worse, stands.
func (f *folding) lay(r row, at int) {
	under := &f.rows[at]
	if r.ran == none || under.outcome > r.outcome && under.takenAt.After(f.ledger.runs[r.result.run].ReceivedAt) {
		under.seen, under.listed, under.marks = r.seen, r.listed, r.marks
		if under.entry.test.File == "" && r.ran == none {
			under.entry = under.stored.inFileOf(r.entry)
		}
		return
	}
	r.stored = under.stored
	// JUnit has no tags, and a failure must still reach what the test proves.
	if t := r.entry.test; r.outcome.Status() == trace.Fail && len(t.Tags)+len(t.Annotations) == 0 {
		r.extraIDs = f.named(r.stored.test)
	}
	*under = r
}

// keepWorstStored sees to it that the results of some Playwright projects
// replace the best committed records of their title, since those name no project.
func (f *folding) keepWorstStored(p prepared) {
	for i, replaced := range p.stored {
		outcome := store.OutcomeOf(replaced.test.Status)
		if r := &f.rows[i]; r.ran == none || r.project == "" || r.outcome >= outcome {
			continue
		}
		var best *row
		for n := 1; ; n++ {
			at, ok := p.storedByID[numbered(titleID(replaced.id), n)]
			if !ok {
				break
			}
			if r := &f.rows[at]; r.ran == none && (best == nil || r.outcome < best.outcome) {
				best = r
			}
		}
		if best != nil && best.outcome < outcome {
			moved := *replaced
			moved.id = best.id
			best.entry, best.stored, best.outcome = &moved, &moved, outcome
		}
	}
}

// layByTitle pairs tests with committed records where one of the two has no
// file, and so another ID. It adds the tests that are left.
func (f *folding) layByTitle(unmatched []record) {
	// taken says how many at the head of a long list of namesakes are paired.
	taken := map[*int32]int{}
	for _, rec := range unmatched {
		r, _ := f.newest(rec)
		t, free := r.entry.test, r.namesakes
		if len(free) > 1 {
			head := &free[0]
			for taken[head] < len(free) && f.rows[free[taken[head]]].seen != none {
				taken[head]++
			}
			free = first(free[taken[head]:], maxNamesakes)
		}
		i := slices.IndexFunc(free, func(at int32) bool {
			stored := f.rows[at].stored.test
			return f.rows[at].seen == none && (stored.File == "" || t.File == "") && (len(stored.Groups) == 0 || slices.Equal(stored.Groups, t.Groups))
		})
		if i < 0 {
			f.rows = append(f.rows, r)
		} else {
			f.lay(r, int(free[i]))
		}
	}
}

// sweep takes out the tests that a newer catalog or complete run lacks.
func (f *folding) sweep() {
	type claim struct {
		*sweep
		run *run
	}
	var claims []claim
	made := map[string]bool{}
	for _, r := range f.ledger.newestFirst() {
		for i := range r.Sweeps {
			s := &r.Sweeps[i]
			if !slices.ContainsFunc(s.Tiers, func(tier string) bool { return f.counts(r, tier) }) {
				continue
			}
			if scope := fmt.Sprint(s.Suite, s.Workspaces, s.Tiers, s.Projects, s.Spares); !made[scope] {
				made[scope], claims = true, append(claims, claim{s, r})
			}
		}
	}
	if len(claims) == 0 {
		return
	}
	gone := func(r *row) bool {
		var takenAt time.Time
		if r.stored != nil && r.stored.test.Status != trace.Pass {
			takenAt = r.stored.takenAt
		}
		return slices.ContainsFunc(claims, func(c claim) bool {
			return f.ledger.rank[c.run.number] > r.seen && !takenAt.After(c.run.ReceivedAt) && c.takesOut(r) && f.counts(c.run, r.entry.test.Tier)
		})
	}
	f.drop(func(r *row) bool { return !r.entry.test.Outside && gone(r) })
	// A file's load failure goes with the last of its tests, and no sooner.
	if slices.ContainsFunc(f.rows, isOutside) {
		files := f.byFile()
		f.drop(func(r *row) bool { return r.entry.test.Outside && len(files[placeOf(r)]) == 0 && gone(r) })
	}
}

func (f *folding) drop(unwanted func(*row) bool) {
	kept := f.rows[:0]
	for i := range f.rows {
		if !unwanted(&f.rows[i]) {
			kept = append(kept, f.rows[i])
		}
	}
	f.rows = kept
}

func isOutside(r row) bool { return r.entry.test.Outside }

type place struct{ tier, file string }

func placeOf(r *row) place { return place{r.entry.test.Tier, r.entry.test.File} }

func (f *folding) byFile() map[place][]*row {
	files := map[place][]*row{}
	for i := range f.rows {
		if r := &f.rows[i]; !r.entry.test.Outside {
			files[placeOf(r)] = append(files[placeOf(r)], r)
		}
	}
	return files
}

// settleOutside keeps a failure outside any test until every test that it
// stands for has run again. No later report says that it is gone.
func (f *folding) settleOutside() {
	if !slices.ContainsFunc(f.rows, isOutside) {
		return
	}
	files, tiers, over := f.byFile(), map[string][]*row{}, map[*entry]bool{}
	for at, rows := range files {
		tiers[at.tier] = append(tiers[at.tier], rows...)
	}
	for i := range f.rows {
		o := &f.rows[i]
		if !o.entry.test.Outside {
			continue
		}
		covered := files[placeOf(o)]
		if o.entry.test.File == "" {
			tier := tiers[o.entry.test.Tier]
			group := report.Error{Group: strings.TrimSuffix(o.entry.test.Title, " failed outside any test")}
			covered = nil
			for _, r := range tier {
				if group.Covers(r.entry.test) {
					covered = append(covered, r)
				}
			}
			if len(covered) == 0 {
				over[o.entry] = rerun(o, tier, func(r *row) bool { return r.ran == o.ran })
				continue
			}
		}
		over[o.entry] = rerun(o, covered, func(*row) bool { return true })
		for _, r := range covered {
			o.extraIDs = append(o.extraIDs, f.named(r.entry.test)...)
		}
		o.extraIDs = sorted(o.extraIDs)
	}
	f.drop(func(r *row) bool { return over[r.entry] })
}

// rerun reports whether some of the tests have run since the failure o, and
// none that it stands for has not.
func rerun(o *row, tests []*row, stands func(*row) bool) bool {
	return slices.ContainsFunc(tests, func(r *row) bool { return r.ran > o.ran }) &&
		!slices.ContainsFunc(tests, func(r *row) bool { return r.outcome != 0 && r.ran <= o.ran && stands(r) })
}
