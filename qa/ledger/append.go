package ledger

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/store"
)

// Intake is a run, or a part of one, that has been read and is not yet stored.
type Intake struct {
	Header
	// Digest tells this part of the run from its others.
	Digest            string
	Reports, Catalogs []*report.Report
	// Suites are those that the reports hold whole.
	Suites []string
	Prune  bool
}

// HasResults reports whether any of the reports has a test, or a failure outside any.
func HasResults(reports []*report.Report) bool {
	return slices.ContainsFunc(reports, func(r *report.Report) bool { return len(r.Tests)+len(r.Errors) > 0 })
}

// Append stores an intake and adds it to the ledger, unless it is stored already.
// The tests are those of its reports and its catalogs, then the failures outside any test.
func (l *Ledger) Append(
	ctx context.Context, db *store.Store, in *Intake, tests []*trace.Test, now time.Time,
) (r *Run, added bool, err error) {
	failed := lists.Without(tests, func(t *trace.Test) bool { return t.Failure() == "" })
	documents, err := db.Index(ctx, store.TextStart, len(failed), func(i int) string { return failed[i].Failure() })
	if err != nil {
		return nil, false, err
	}
	failures := map[*trace.Test]store.Document{}
	texts := map[store.Document]string{}
	for i, t := range failed {
		failures[t] = documents[i]
		texts[documents[i]] = t.Failure()
	}
	for {
		b := l.newBatch(in, now)
		if r := l.Run(b.Run); r != nil && slices.Contains(r.digests, in.Digest) {
			return r, false, nil
		}
		l.fill(b, tests, l.idsIn(in.byReport(tests)), failures)
		err = store.Append(ctx, db, b, texts)
		if err == nil {
			l.apply(b)
			return l.Run(b.Run), true, nil
		}
		if errors.Is(err, store.ErrBehind) {
			err = l.CatchUp(ctx, db)
		}
		if err != nil {
			return nil, false, err
		}
	}
}

func (in *Intake) byReport(tests []*trace.Test) (parts [][]*trace.Test) {
	for _, r := range slices.Concat(in.Reports, in.Catalogs) {
		parts = append(parts, tests[:len(r.Tests)])
		tests = tests[len(r.Tests):]
	}
	return append(parts, tests)
}

// newBatch decides which run an intake belongs to. With no CI run's ID, the same
// reports are one run only until another run or other evidence comes between.
func (l *Ledger) newBatch(in *Intake, now time.Time) *batch {
	b := &batch{Seq: l.Seq + 1, Run: "r" + in.Key, Digest: in.Digest, Header: in.Header}
	if in.CIRunID == "" {
		last := l.Last(func(r *Run) bool { return r.Branch == in.Branch })
		if last != nil && last.Key == in.Key && maps.Equal(last.Evidence, in.Evidence) {
			b.Run = last.ID
		} else if l.Run(b.Run) != nil {
			b.Run = "r" + store.Digest(in.Key, l.Seq)
			b.Header.Again = true
		}
	}
	if b.Header.Again && len(in.Starts) == 0 {
		b.Header.FinishedAt = now // the files' time is that of the earlier run
	}
	b.Header.settle(now)
	return b
}

// fill gives a batch the tests' results, and the definitions that the ledger lacks.
func (l *Ledger) fill(b *batch, tests []*trace.Test, ids []string, failures map[*trace.Test]store.Document) {
	fresh := map[string]int{}
	b.Results = make([]store.Result, len(tests))
	for i, t := range tests {
		d := store.Define(ids[i], t)
		number, known := l.definitionLike(&d)
		if !known {
			at, seen := fresh[d.ID]
			if !seen || !sameDefinition(&b.Definitions[at], &d) {
				at = len(b.Definitions)
				fresh[d.ID] = at
				b.Definitions = append(b.Definitions, d)
			}
			number = uint32(len(l.Definitions) + at)
		}
		b.Results[i] = store.Result{
			Definition: number, Failure: failures[t], Millis: store.Millis(t.Duration), Outcome: store.OutcomeOf(t.Status),
		}
	}
}

func (l *Ledger) definitionLike(d *store.Definition) (number uint32, known bool) {
	for _, number := range slices.Backward(l.history(d.ID).definitions) {
		if sameDefinition(l.Definitions[number], d) {
			return number, true
		}
	}
	return 0, false
}

func sameDefinition(a, b *store.Definition) bool {
	return a.Title == b.Title && a.Project == b.Project && a.Outside == b.Outside &&
		slices.Equal(a.Groups, b.Groups) && slices.Equal(a.Parts, b.Parts) && sameClaims(a, b)
}
