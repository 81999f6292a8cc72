package record

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/evidence"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/registry"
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
	for _, t := range slices.Concat(r.tests, r.reviews()) {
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

// reviews are the copies of the reviews that were read from their sources.
func (r *run) reviews() (copies []*trace.Test) {
	for _, t := range r.next.Tests {
		if isCopy(t) {
			copies = append(copies, new(evidence.Stored(t, t.IDs)))
		}
	}
	return copies
}

func isCopy(t *trace.Test) bool { return t.Review != nil && t.Review.Live }

func (r *run) hasChain(set string) bool {
	_, err := fs.Stat(r.p.FS, path.Join(r.p.Registry.EvidenceDir(set), chainFile))
	return err == nil
}

// set returns the new text of one evidence file, or nil if it stays untouched.
func (r *run) set(name string, fresh []*trace.Test, copied bool, origin *origin) ([]byte, error) {
	old := r.p.Sets[name]
	if old == nil {
		old = r.seed(name, copied)
	}
	next := old.Successor()
	next.Tests = make([]trace.Test, 0, max(len(fresh), len(old.Tests)))
	// ran says of each tier in the set whether its records are this run's.
	ran := map[string]bool{}
	own := annotated(old)
	for _, t := range fresh {
		ran[t.Tier] = true
		next.Tests = append(next.Tests, r.inherit(name, t, own))
	}
	next.Tiers = map[string]evidence.Provenance{}
	for i := range old.Tests {
		if t := &old.Tests[i]; !slices.Contains(r.tiers, t.Tier) && !ran[t.Tier] && !isCopy(t) {
			next.Tests, next.Tiers[t.Tier] = append(next.Tests, *t), old.Of(t.Tier)
		}
	}
	if err := r.readChain(next); err != nil {
		return nil, err
	}
	before, err := old.Records()
	if err != nil {
		return nil, err
	}
	records, err := next.Records()
	if err != nil {
		return nil, err
	}
	same := r.p.Sets[name] != nil && records.Equal(before)
	for _, tier := range r.tiers {
		same = same && (!ran[tier] || origin.matches(tier, old.Of(tier)))
	}
	switch {
	case same && reflect.DeepEqual(old.Chain, next.Chain):
		return nil, nil
	case same:
		next.Tiers = old.Tiers
	default:
		next.Provenance = origin.Provenance
	}
	text, err := next.Encode(records)
	if len(text) > textfile.MaxSize {
		return nil, fmt.Errorf("%s would be over the limit of %d MiB, and could not be read again; route its tests to several modules", next.File, textfile.MaxSize>>20)
	}
	return text, err
}

// seed is the past of a set that has no file yet. Where scaffold is copied, it
// holds that of the tiers that are kept, as the other sets do.
func (r *run) seed(name string, copied bool) *evidence.Set {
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
			}
		}
	}
	return set
}

// annotated lists the records of a set that hold a chain or another program's
// keys. The copies of one test in several sets need not hold the same.
func annotated(set *evidence.Set) map[string][]*trace.Test {
	records := map[string][]*trace.Test{}
	for i := range set.Tests {
		if t := &set.Tests[i]; t.Chain != nil || t.Other != "" {
			records[recordKey(t)] = append(records[recordKey(t)], t)
		}
	}
	return records
}

// recordKey is the same for the copies of a record. A review's title holds its
// outcome, and is left out.
func recordKey(t *trace.Test) string {
	title := t.FullTitle()
	if t.Tier == trace.TierReview && t.File != "" {
		title = strings.Join(slices.Sorted(slices.Values(t.IDs)), " ")
	}
	return t.Tier + "\x00" + t.File + "\x00" + title
}

// inherit returns a test's record in one set, with what only its old record had:
// a chain, another program's keys, and files that were attached by hand.
func (r *run) inherit(set string, t *trace.Test, own map[string][]*trace.Test) trace.Test {
	record := *t
	was := r.Was[t]
	if was == nil {
		was = t
	}
	from := was
	// Where the test was read from another set, this set's own record comes first.
	if len(own) > 0 && was.Origin != r.p.Registry.EvidenceFile(set) && (was != t || isCopy(t)) {
		if key := recordKey(was); len(own[key]) > 0 {
			from, own[key] = own[key][0], own[key][1:]
		}
	}
	record.Chain, record.Other = from.Chain, from.Other
	record.Screenshots = r.attached(set, t.Screenshots, was.Screenshots, was.IDs)
	record.Artifacts = r.attached(set, t.Artifacts, was.Artifacts, was.IDs)
	return record
}

// attached returns those of the files that are in the set's folder or the shared one.
func (r *run) attached(set string, fresh, stored, wasIDs []string) []string {
	if len(fresh)+len(stored) == 0 {
		return nil
	}
	byHand := slices.DeleteFunc(slices.Clone(stored), func(name string) bool {
		// A file that is named after an ID goes with the ID.
		id := r.p.Declared.ArtifactID(name)
		return id != "" && slices.Contains(wasIDs, id)
	})
	holder := &trace.Test{}
	if set != registry.SharedSet {
		holder.Modules = []string{set}
	}
	names := slices.DeleteFunc(slices.Concat(fresh, byHand), func(name string) bool {
		_, found := r.p.FindArtifact(holder, name)
		return !found
	})
	slices.Sort(names)
	return slices.Compact(names)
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
