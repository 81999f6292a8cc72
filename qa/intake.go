package qa

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/store"
)

// intake is a run that has been read, and is not yet stored.
type intake struct {
	header
	// key names the run, and digest this part of it.
	key, digest       string
	reports, catalogs []*report.Report
	// suites are those that the reports hold whole.
	suites []string
}

// append stores an intake, and adds it to an unpublished snapshot.
func (s *Service) append(ctx context.Context, next *snapshot, in *intake) (r *run, added bool, err error) {
	id, known := in.find(next.ledger)
	if known {
		return next.ledger.run(id), false, nil
	}
	h := in.header
	h.settle(s.opts.Now())
	tests, parts := in.tests(next.source)
	if h.Sweeps, err = in.sweeps(next.source, &h, tests); err != nil {
		return nil, false, err
	}
	failures, texts, err := s.indexFailures(ctx, tests)
	if err != nil {
		return nil, false, err
	}
	for !known {
		b := &batch{Seq: next.ledger.seq + 1, Run: id, Digest: in.digest, Header: h}
		next.define(b, tests, next.ledger.idsIn(parts), failures)
		if err = store.Append(ctx, s.store, b, texts); err == nil {
			next.ledger.apply(b)
			return next.ledger.run(id), true, nil
		}
		if errors.Is(err, store.ErrBehind) {
			err = s.catchUp(ctx, next)
		}
		if err != nil {
			return nil, false, err
		}
		id, known = in.find(next.ledger)
	}
	return next.ledger.run(id), false, nil
}

// find returns the run's ID, and whether this part of it is stored. A catalog
// that comes again after anything else says that the tests are as they were, so
// it is stored again.
func (in *intake) find(l *ledger) (id string, known bool) {
	if id = "r" + in.key; in.Listing && in.CIRunID == "" {
		for _, r := range slices.Backward(l.runs) {
			if r.Branch == in.Branch {
				if r.Listing && slices.Contains(r.digests, in.digest) {
					return r.id, true
				}
				break
			}
		}
		return "c" + digestOf(in.key, l.seq), false
	}
	r := l.run(id)
	return id, r != nil && slices.Contains(r.digests, in.digest)
}

// tests returns the tests of the reports and the catalogs: all together, and
// those of each, with the failures outside any test last.
func (in *intake) tests(src *source) (tests []*trace.Test, parts [][]*trace.Test) {
	all := slices.Concat(in.reports, in.catalogs)
	tests = src.project.Fresh(all)
	rest := tests
	for _, r := range all {
		parts, rest = append(parts, rest[:len(r.Tests)]), rest[len(r.Tests):]
	}
	return tests, append(parts, rest)
}

// unsure are the statuses that a sweep spares if its run may have stopped early.
var unsure = []trace.Status{trace.Fail, trace.Flaky, trace.Skip, ""}

func (in *intake) sweeps(src *source, h *header, tests []*trace.Test) ([]sweep, error) {
	var sweeps []sweep
	workspaces := plan.NewWorkspaces(src.project.FS)
	for _, listing := range in.catalogs {
		at := slices.IndexFunc(sweeps, func(s sweep) bool { return s.Tiers[0] == listing.Tier })
		if at < 0 {
			at, sweeps = len(sweeps), append(sweeps, sweep{Tiers: []string{listing.Tier}})
		}
		s := &sweeps[at]
		if listing.Format != "playwright" {
			s.Spares = []trace.Status{trace.Skip} // vitest list leaves out the skipped tests
		}
		for i := range listing.Tests {
			if workspace := workspaces.Of(listing.Tests[i].File); !slices.Contains(s.Workspaces, workspace) {
				s.Workspaces = append(s.Workspaces, workspace)
			}
		}
	}
	for _, id := range in.suites {
		s, err := in.suiteSweep(src, h, id, tests)
		if err != nil {
			return nil, err
		}
		sweeps = append(sweeps, s...)
	}
	return sweeps, nil
}

// suiteSweep makes none for a run that broke, since what it lacks may exist.
func (in *intake) suiteSweep(src *source, h *header, id string, tests []*trace.Test) ([]sweep, error) {
	r := src.project.Registry
	if suiteOf(r, id) == nil {
		return nil, refuse(InvalidRequest, "%s has no suite %q; name one of its suites, or none", r.File, id)
	}
	if h.Status == RunRunning || h.Status == RunCanceled || slices.ContainsFunc(in.reports, func(r *report.Report) bool { return len(r.Errors) > 0 }) {
		return nil, nil
	}
	s, tiers, members := sweep{Suite: id}, map[string]bool{}, plan.NewMembership(r)
	for _, t := range tests {
		if t.Status != "" && slices.Contains(members.Suites(t), id) {
			tiers[t.Tier], s.Millis = true, s.Millis+store.Millis(t.Duration)
			if project := t.Project; project != "" && !slices.Contains(s.Projects, project) {
				s.Projects = append(s.Projects, project)
			}
		}
	}
	if len(tiers) == 0 && h.DispatchID == "" {
		return nil, refuse(InvalidReport, "the reports hold no test of the suite %s; check their tier, or name the suite that they are of", id)
	}
	if s.Tiers = slices.Sorted(maps.Keys(tiers)); h.Timed && len(in.suites) == 1 {
		s.Millis = store.Millis(h.FinishedAt.Sub(h.StartedAt))
	}
	if h.DispatchID != "" && h.Status != RunPassed {
		s.Spares = unsure
	}
	return []sweep{s}, nil
}

// indexFailures returns the document of each test's failure text, and the texts.
func (s *Service) indexFailures(ctx context.Context, tests []*trace.Test) (map[*trace.Test]store.Document, map[store.Document]string, error) {
	var secrets []string
	for _, name := range []string{"PROVEDBY_TOKEN", "CIRCLE_TOKEN", "GITHUB_TOKEN"} {
		// Hiding a token as short as a word would only show where it stands.
		if token := strings.TrimSpace(s.opts.Getenv(name)); len(token) >= 8 {
			secrets = append(secrets, token, "[token]")
		}
	}
	redact := strings.NewReplacer(secrets...)
	failed := without(tests, func(t *trace.Test) bool { return t.Failure == "" })
	documents, err := s.store.Index(ctx, len(failed), func(i int) string { return redact.Replace(failed[i].Failure) })
	if err != nil {
		return nil, nil, err
	}
	byTest, texts := map[*trace.Test]store.Document{}, map[store.Document]string{}
	for i, t := range failed {
		byTest[t], texts[documents[i]] = documents[i], redact.Replace(t.Failure)
	}
	return byTest, texts, nil
}

// define fills a batch with the tests' results, and the definitions that the
// ledger lacks.
func (snap *snapshot) define(b *batch, tests []*trace.Test, ids []string, failures map[*trace.Test]store.Document) {
	l, fresh := snap.ledger, map[string]int{}
	b.Results = make([]store.Result, len(tests))
	for i, t := range tests {
		d := store.Definition{ID: ids[i], Tier: t.Tier, Title: t.Title, File: t.File, Project: t.Project, Groups: t.Groups, Parts: t.Parts, Tags: t.Tags, IDs: t.IDs,
			Annotations: snap.lasting(t.Annotations), Outside: t.Outside}
		number, ok := l.definitionLike(&d)
		if !ok {
			at, ok := fresh[d.ID]
			if !ok || !sameDefinition(&b.Definitions[at], &d) {
				at, b.Definitions = len(b.Definitions), append(b.Definitions, d)
				fresh[d.ID] = at
			}
			number = uint32(len(l.definitions) + at)
		}
		b.Results[i] = store.Result{Definition: number, Failure: failures[t], Millis: store.Millis(t.Duration), Outcome: store.OutcomeOf(t.Status)}
	}
}

// lasting keeps the annotations that tell a story or may name a requirement.
// Others, such as a host or a time, would define the test anew in every run.
func (src *source) lasting(annotations []trace.Annotation) (kept [][2]string) {
	for i, a := range annotations {
		key := trace.Fold(a.Type)
		if storyKey(a.Type) != "" || strings.HasPrefix(key, "requirement") || len(src.named(&trace.Test{Annotations: annotations[i : i+1]})) > 0 {
			kept = append(kept, [2]string{a.Type, clip(a.Value, 16<<10)})
		}
	}
	return kept
}

func (l *ledger) definitionLike(d *store.Definition) (uint32, bool) {
	if n, ok := l.recordByID[d.ID]; ok {
		for _, number := range slices.Backward(l.records[n].definitions) {
			if sameDefinition(l.definitions[number].Definition, d) {
				return number, true
			}
		}
	}
	return 0, false
}

func sameDefinition(a, b *store.Definition) bool {
	return a.Title == b.Title && a.Project == b.Project && a.Outside == b.Outside && slices.Equal(a.Groups, b.Groups) && slices.Equal(a.Parts, b.Parts) &&
		slices.Equal(a.Tags, b.Tags) && slices.Equal(a.IDs, b.IDs) && slices.Equal(a.Annotations, b.Annotations)
}
