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
	placed := map[string][]*trace.Test{}
	var scaffold []*trace.Test
	for _, t := range slices.Concat(r.Tests, r.reviews) {
		if len(t.Modules) == 0 {
			scaffold = append(scaffold, t)
		}
		for _, module := range t.Modules {
			placed[module] = append(placed[module], t)
		}
	}
	var names []string
	copied := r.p.Registry.CopiesShared()
	for _, m := range r.p.Modules {
		if m.Set != nil || placed[m.Name] != nil || !m.Planned() && (copied && scaffold != nil || r.hasChain(m.Name)) {
			names = append(names, m.Name)
		}
	}
	if copied = copied && names != nil; !copied {
		placed[registry.SharedSet], scaffold = scaffold, nil
	}
	if r.p.Sets[registry.SharedSet] != nil || placed[registry.SharedSet] != nil {
		names = append(names, registry.SharedSet)
	}
	texts := make([][]byte, len(names))
	err := parallel.Try(len(names), func(i int) (err error) {
		fresh := placed[names[i]]
		if names[i] != registry.SharedSet {
			fresh = append(fresh, scaffold...)
		}
		texts[i], err = r.set(names[i], fresh, copied, origin)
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
	next.Tests = make([]trace.Test, 0, max(len(fresh), len(old.Tests)))
	heirlooms := r.heirlooms(old)
	for _, t := range fresh {
		next.Tests = append(next.Tests, r.inherit(name, t, heirlooms))
	}
	next.Tests = append(next.Tests, r.keptRecords(old, slices.ContainsFunc(fresh, isCopy))...)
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
		return set.Tests // initialSet took no others
	}
	for i, record := range set.Tests {
		// Reviews that another program has stored give way to their sources.
		superseded := record.Tier == trace.TierReview && reviewed
		if r.isKept[r.p.StoredAs(set, i)] && !superseded {
			kept = append(kept, record)
		}
	}
	return kept
}

// sameAnnotations reports whether two sets agree in all but their records and provenance.
// That an older set does not list its external files is no reason to write it.
func sameAnnotations(old, next *evidence.Set) bool {
	sameExternal := old.External == nil || slices.Equal(old.External, next.External)
	return sameExternal && maps.Equal(old.Hashes, next.Hashes) && reflect.DeepEqual(old.Chain, next.Chain)
}

// initialSet returns the set that a module starts from when it has none on disk.
// Where scaffold is copied, it holds that which is kept, as the other sets do.
func (r *run) initialSet(name string, copied bool) *evidence.Set {
	set := &evidence.Set{Module: name, File: r.p.Registry.EvidenceFile(name), Tiers: map[string]evidence.Provenance{}}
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
		faults.Errorf("traceability", name, textfile.LineOf(err), "%v; write one JSON object, with keys such as ardFile and ardHash", err)
	}
	return faults.Err()
}
