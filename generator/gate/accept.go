package gate

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

// Outcome is what accepting one ID did.
type Outcome struct {
	trace.Acceptance
	// Blocks are the text blocks that were accepted with it.
	Blocks []string `json:"blocks"`
	// Changed is false where all of it was accepted already.
	Changed bool `json:"changed"`
}

// Accept returns the project's accepted texts with those of the IDs signed: the
// present text and text blocks of one that counts, and the leaving of one that
// no longer does. earlier yields the project as it was, newest first, and is read
// no further than needed. With an error, nothing is accepted.
func Accept(p *project.Project, ids []string, by string, earlier iter.Seq[*project.Project]) (trace.Accepted, []Outcome, error) {
	if by = strings.TrimSpace(by); by == "" {
		return trace.Accepted{}, nil, errors.New("an acceptance needs a name; say who accepts with --by NAME")
	}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	bases := findBases(p, ids, earlier)
	all := trace.Accepted{Requirements: maps.Clone(p.Accepted.Requirements), Blocks: maps.Clone(p.Accepted.Blocks)}
	var outcomes []Outcome
	var faults []error
	for _, id := range ids {
		r, entry := p.Requirement(id), all.Requirements[id]
		_, declared := p.Declared.Index(id)
		var outcome Outcome
		switch {
		case counted(r) && len(r.Traces) == 0 && !r.Reworded():
			faults = append(faults, fmt.Errorf("no test traces to %s, so it has no evidence to accept; name it in a test, or waive it in %s", id, p.Registry.Paths.Waivers))
		case counted(r):
			outcome = Outcome{Acceptance: signText(r, bases[id], by), Blocks: signBlocks(r, all.Blocks, by)}
		case declared || entry.ID != "" || bases[id] != nil:
			outcome.Acceptance = signLeaving(p, id, bases[id], by)
		default:
			faults = append(faults, fmt.Errorf("no matrix declares %s, now or in recent commits; %s; if it was removed long ago, name a ref that has it with --base REF", id, p.Declared.Suggest(id)))
		}
		outcome.Changed = outcome.Acceptance != entry || len(outcome.Blocks) > 0
		all.Requirements[id], outcomes = outcome.Acceptance, append(outcomes, outcome)
	}
	if len(faults) > 0 {
		return trace.Accepted{}, nil, errors.Join(faults...)
	}
	return all, outcomes, nil
}

// findBases gives an ID that counts the latest of the earlier projects, and any
// other ID the latest in which it counted.
func findBases(p *project.Project, ids []string, earlier iter.Seq[*project.Project]) map[string]*project.Project {
	bases := map[string]*project.Project{}
	for old := range earlier {
		for _, id := range ids {
			if bases[id] == nil && (counted(p.Requirement(id)) || counted(old.Requirement(id))) {
				bases[id] = old
			}
		}
		if len(bases) == len(ids) {
			break
		}
	}
	return bases
}

// signText accepts a requirement's present statement. base may be nil.
func signText(r *trace.Requirement, base *project.Project, by string) trace.Acceptance {
	signed := trace.Acceptance{ID: r.ID, Text: r.Statement(), By: by}
	if r.Reworded() {
		signed.Was = r.Accepted.Text
		return signed
	}
	if base != nil {
		if was, ok := unacceptedText(base, r, r.Accepted); ok {
			signed.Was = was
			return signed
		}
	}
	if entry := r.Accepted; entry != nil && entry.By != "" && !entry.Gone {
		return *entry
	}
	return signed
}

// signBlocks accepts a requirement's approved text blocks, and lists those that were not yet.
func signBlocks(r *trace.Requirement, entries map[string]trace.BlockAcceptance, by string) (files []string) {
	for _, block := range approvedBlocks(r) {
		if entry := entries[block.File]; entry.Hash != block.Review.Hash || entry.By == "" {
			entries[block.File] = trace.BlockAcceptance{File: block.File, Hash: block.Review.Hash, By: by}
			files = append(files, block.File)
		}
	}
	return files
}

// signLeaving accepts that a requirement has left the count. It keeps the text
// that was proved, so that one which returns with another is suspect. base, which
// may be nil, is a project in which it counted.
func signLeaving(p *project.Project, id string, base *project.Project, by string) trace.Acceptance {
	entry, has := p.Accepted.Requirements[id]
	if entry.Gone && entry.By != "" && (base == nil || leavingAccepted(base, id, entry)) {
		return entry
	}
	signed := trace.Acceptance{ID: id, Text: entry.Text, By: by, Gone: true}
	if r := p.Requirement(id); !has && r != nil {
		signed.Text = r.Statement()
	}
	if base == nil {
		return signed
	}
	if text, proved := provedText(base, id); !has && proved {
		signed.Text = text
	} else if !has {
		signed.Text = base.Requirement(id).Statement()
	}
	if !leavingAccepted(base, id, signed) {
		// The same person accepts a second leaving, which must be told from the first.
		signed.Was = base.Requirement(id).Statement()
	}
	return signed
}
