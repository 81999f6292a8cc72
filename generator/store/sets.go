package store

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/evidence"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
	"github.com/provedby/provedby/internal/textfile"
)

// chainFile, in an evidence folder, supplies the traceability of its set.
const chainFile = "traceability.json"

// sets returns the evidence files that must change, by path.
func (r *run) sets(origin *origin) (map[string][]byte, error) {
	names, testsOf, copied := r.distribute()
	texts := make([][]byte, len(names))
	err := parallel.Try(len(names), func(i int) (err error) {
		texts[i], err = r.set(names[i], testsOf[names[i]], copied, origin)
		return err
	})
	files := map[string][]byte{}
	for i, text := range texts {
		if text != nil {
			files[r.p.Registry.EvidenceFile(names[i])] = text
		}
	}
	return files, err
}

// distribute names the sets that the project will have, with the run's tests for each.
// The scaffold is the tests of no module. If copied is set, every module's set gets
// a copy of it. Otherwise it goes to the shared set.
func (r *run) distribute() (names []string, testsOf map[string][]*trace.Test, copied bool) {
	testsOf = map[string][]*trace.Test{}
	var scaffold []*trace.Test
	for _, t := range slices.Concat(r.Tests, r.reviews, r.notRun) {
		if len(t.Modules) == 0 {
			scaffold = append(scaffold, t)
		}
		for _, module := range t.Modules {
			testsOf[module] = append(testsOf[module], t)
		}
	}
	copied = r.p.Registry.CopiesShared()
	for _, m := range r.p.Modules {
		hasTests := m.Set != nil || testsOf[m.Name] != nil
		if hasTests || !m.Planned() && (copied && scaffold != nil || r.hasChain(m.Name)) {
			names = append(names, m.Name)
		}
	}
	copied = copied && names != nil
	if copied {
		for _, name := range names {
			testsOf[name] = append(testsOf[name], scaffold...)
		}
	} else {
		testsOf[registry.SharedSet] = scaffold
	}
	if r.p.Sets[registry.SharedSet] != nil || testsOf[registry.SharedSet] != nil {
		names = append(names, registry.SharedSet)
	}
	return names, testsOf, copied
}

func (r *run) hasChain(set string) bool {
	_, err := fs.Stat(r.p.FS, path.Join(r.p.Registry.EvidenceDir(set), chainFile))
	return err == nil
}

// set returns the new text of one evidence file, or nil if it stays untouched.
func (r *run) set(name string, fresh []*trace.Test, copied bool, origin *origin) ([]byte, error) {
	old := r.p.Sets[name]
	if old == nil {
		old = r.initialSet(name, copied)
	}
	next := old.Successor()
	fresh, next.NotRun = splitNotRun(fresh)
	next.Tests = make([]trace.Test, 0, max(len(fresh), len(old.Tests)))
	annotated := r.annotatedRecords(old)
	for _, t := range fresh {
		next.Tests = append(next.Tests, r.inherit(name, t, annotated))
	}
	keepReviewTitles(old, next.Tests)
	next.Tests = append(next.Tests, r.keptRecords(old, slices.ContainsFunc(fresh, isLiveReview))...)
	ran := next.Tests[:len(fresh)]
	kept := next.Tests[len(fresh):]
	stamped := r.stamp(old, next, ran, kept, origin)
	next.External = r.externalFiles(old, ran, kept)
	if err := r.readChain(next); err != nil {
		return nil, err
	}
	if err := r.hashArtifacts(old, next, ran, kept); err != nil {
		return nil, err
	}
	return encode(old, next, r.isNewRun(old, next, stamped, origin))
}

// encode returns the text of a set, or nil if it says nothing new. With the same
// records, it keeps its old provenance unless newRun is set.
func encode(old, next *evidence.Set, newRun bool) ([]byte, error) {
	records, err := next.Records()
	if err != nil {
		return nil, err
	}
	before, err := old.Records()
	if err != nil {
		return nil, err
	}
	if records.Equal(before) && !newRun {
		if sameAnnotations(old, next) {
			return nil, nil
		}
		next.Provenance = old.Provenance
		next.Tiers = old.Tiers
	}
	text, err := next.Encode(records)
	if len(text) > textfile.MaxSize {
		return nil, fmt.Errorf("%s would be over the limit of %d MiB, and could not be read again; "+
			"route its tests to several modules", next.File, textfile.MaxSize>>20)
	}
	return text, err
}

// keptRecords returns the records of a set whose tests stay as they are stored.
// reviewed says that the set gets reviews from their sources.
func (r *run) keptRecords(set *evidence.Set, reviewed bool) (kept []trace.Test) {
	if r.p.Sets[set.Module] == nil {
		return set.Tests // initialSet holds kept tests alone
	}
	for i, record := range set.Tests {
		// Reviews that another program has stored give way to their sources.
		superseded := record.Tier == trace.TierReview && reviewed
		if stored := r.p.StoredAs(set, i); r.isKept[stored] && !superseded {
			record.SetClaims(stored.Claims())
			kept = append(kept, record)
		}
	}
	return kept
}

// sameAnnotations reports whether two sets agree in all but their records and provenance.
// An older set has no list of external files, and is not rewritten just to add one.
func sameAnnotations(old, next *evidence.Set) bool {
	sameExternal := old.External == nil || slices.Equal(old.External, next.External)
	sameNotRun := slices.EqualFunc(old.NotRun, next.NotRun, evidence.NotRun.Equal)
	return sameExternal && sameNotRun && maps.Equal(old.Hashes, next.Hashes) && reflect.DeepEqual(old.Chain, next.Chain)
}

// initialSet returns the set that a module starts from when it has none on disk.
// Where the scaffold is copied, it starts with the scaffold's kept tests, as the other sets have them.
func (r *run) initialSet(name string, copied bool) *evidence.Set {
	set := &evidence.Set{Module: name, File: r.p.Registry.EvidenceFile(name), Tiers: map[string]evidence.Provenance{}}
	set.Shape = r.usualShape()
	if !copied {
		return set
	}
	for _, t := range r.kept {
		if len(t.Modules) > 0 {
			continue
		}
		set.Tests = append(set.Tests, *t)
		if _, ok := set.Tiers[t.Tier]; ok {
			continue
		}
		for _, from := range r.p.Sets {
			if from.File == t.Origin {
				set.Tiers[t.Tier] = from.Of(t.Tier)
				set.External = from.External
			}
		}
	}
	return set
}

// usualShape returns the shape of the project's first set, which a new one takes.
func (r *run) usualShape() evidence.Shape {
	for _, m := range r.p.Modules {
		if m.Set != nil {
			return m.Set.Shape
		}
	}
	return evidence.Shape{}
}

// readChain gives a set the chain of its folder's chainFile, if there is one.
func (r *run) readChain(set *evidence.Set) error {
	name := r.p.ArtifactFile(project.Artifact{Set: set.Module, Name: chainFile})
	text, err := textfile.Read(r.p.FS, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var chain *trace.Chain
	if err == nil {
		chain, err = set.ParseChain(append([]byte{}, text...))
	}
	if chain != nil {
		set.Chain = chain
	}
	var faults trace.Diagnostics
	if err != nil {
		faults.Errorf("traceability", name, textfile.LineOf(err),
			"%v; write one JSON object, with keys such as ardFile and ardHash", err)
	}
	return faults.Err()
}
