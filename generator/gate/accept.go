package gate

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// Signature says who accepts, when and why.
type Signature struct {
	By, Reason string
	Now        time.Time
}

// Outcome is what accepting one ID did.
type Outcome struct {
	trace.Acceptance
	// Blocks are the text blocks that were accepted with it.
	Blocks []string `json:"blocks"`
	// Changed is false where the same command has added these entries already.
	Changed bool `json:"changed"`
}

// Accept returns the project's logs with a signed entry for each ID: for the present
// text, Evidence Type, children and text blocks of one that counts, and for the leaving
// of one that no longer does. earlier yields the project as it was, newest first, and is
// read no further than needed. With an error, nothing is accepted.
func Accept(
	p *project.Project, ids []string, signature Signature, earlier iter.Seq[*project.Project],
) (trace.Accepted, []Outcome, error) {
	if strings.TrimSpace(signature.By) == "" {
		return trace.Accepted{}, nil, errors.New("an acceptance needs a name; say who accepts with --by NAME")
	}
	ids, err := withScopes(p, ids, earlier)
	if err != nil {
		return trace.Accepted{}, nil, err
	}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	bases := findBases(p, ids, earlier)
	s := signer{
		Signature: signature, p: p, logs: maps.Clone(p.Accepted.Logs), blockLogs: maps.Clone(p.Accepted.BlockLogs),
	}
	var outcomes []Outcome
	var faults []error
	for _, id := range ids {
		outcome, err := s.accept(id, bases[id])
		outcomes = append(outcomes, outcome)
		faults = append(faults, err)
	}
	if err := errors.Join(faults...); err != nil {
		return trace.Accepted{}, nil, err
	}
	return trace.NewAccepted(s.logs, s.blockLogs), outcomes, nil
}

// findBases gives each ID the latest of the earlier projects that it can be accepted against.
func findBases(p *project.Project, ids []string, earlier iter.Seq[*project.Project]) map[string]*project.Project {
	bases := map[string]*project.Project{}
	for old := range earlier {
		unlinked := unlinkedSince(old, p)
		for _, id := range ids {
			if bases[id] == nil && (len(unlinked[id]) > 0 || canAccept(old.Requirement(id), p.Requirement(id))) {
				bases[id] = old
			}
		}
		if len(bases) == len(ids) {
			break
		}
	}
	return bases
}

// canAccept reports whether there is something to accept in a requirement as it
// is now, given what it was. Either may be nil.
func canAccept(old, now *trace.Requirement) bool {
	if !view.Counts(now) {
		return view.Counts(old)
	}
	return now.HasProof() || now.Reworded() || (old != nil && !now.Demand.Implies(old.Demand))
}

// signer adds signed entries to a copy of a project's logs.
type signer struct {
	Signature
	p               *project.Project
	logs, blockLogs map[string]trace.Log
}

// accept signs one ID. base is nil where no earlier project was found for it.
func (s *signer) accept(id string, base *project.Project) (Outcome, error) {
	r := s.p.Requirement(id)
	_, declared := s.p.Declared.Index(id)
	switch {
	case base == nil && view.Counts(r) && !canAccept(nil, r):
		return Outcome{}, fmt.Errorf("no test traces to %s, so it has no evidence to accept; "+
			"name it in a test, or waive it in %s", id, s.p.Registry.Paths.Waivers)
	case base == nil && !declared && len(s.logs[id]) == 0:
		return Outcome{}, fmt.Errorf("no matrix declares %s, now or in recent commits; %s; "+
			"if it was removed long ago, name a ref that has it with --base REF", id, s.p.Declared.Suggest(id))
	case base == nil:
		base = change.NoProject()
	}
	if !view.Counts(r) {
		return s.add(s.logs, base.Accepted.Logs[id], s.leaving(id, base)), nil
	}
	outcome := s.add(s.logs, base.Accepted.Logs[id], s.present(r, base))
	for _, block := range approvedBlocks(r) {
		entry := trace.Acceptance{ID: block.File, Text: block.Review().Hash}
		if s.add(s.blockLogs, base.Accepted.BlockLogs[block.File], entry).Changed {
			outcome.Blocks = append(outcome.Blocks, block.File)
			outcome.Changed = true
		}
	}
	return outcome, nil
}

// present is the entry for a requirement as it is now.
func (s *signer) present(r *trace.Requirement, base *project.Project) trace.Acceptance {
	entry := trace.Acceptance{
		ID: r.ID, Text: r.Statement(), Demand: describeDemand(r.Demand), Children: describeChildren(r),
		Narrow: r.Narrow,
	}
	if r.Reworded() {
		entry.Was = r.Accepted.Text
	} else if was, changed := rewordedSince(base, r); changed {
		entry.Was = was
	}
	return entry
}

// leaving is the entry for a requirement that has left the count. It keeps the text
// that was proved, so that one which returns with another is suspect.
func (s *signer) leaving(id string, base *project.Project) trace.Acceptance {
	entry := trace.Acceptance{ID: id, Gone: true}
	r := s.p.Requirement(id)
	proved := s.logs[id].Latest()
	if r != nil {
		proved = r.Accepted
	}
	if proved == nil || proved.Narrow {
		proved = cmp.Or(provedAt(base, id), proved)
	}
	if proved != nil {
		entry.Text = proved.Text
		entry.Narrow = proved.Narrow
	} else if last := cmp.Or(base.Requirement(id), r); last != nil {
		entry.Text = last.Statement()
	}
	return entry
}

// add signs an entry and adds it to its log, unless an equal one was added since the base.
// Its number is above those of the base's log too, since entries may have been deleted.
func (s *signer) add(logs map[string]trace.Log, base trace.Log, entry trace.Acceptance) Outcome {
	entry.By = strings.TrimSpace(s.By)
	entry.Reason = strings.TrimSpace(s.Reason)
	entry.Date = s.Now.UTC().Format(time.DateOnly)
	log := logs[entry.ID]
	if len(log.InForce()) == 1 && slices.Contains(signoff.SignedSince(base, log), *log.Latest()) {
		repeat := entry
		repeat.Number = log.Latest().Number
		repeat.Was = log.Latest().Was
		if repeat == *log.Latest() {
			return Outcome{Acceptance: repeat}
		}
	}
	entry.Number = max(log.Next(), base.Next())
	logs[entry.ID] = append(slices.Clip(log), entry)
	return Outcome{Acceptance: entry, Changed: true}
}
