package qa

import (
	"context"
	"slices"
	"sync"

	"github.com/provedby/provedby/generator/plan/imports"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/qa/catalog"
)

// staleness tells, within one answer, which results are older than a change of what their tests import.
type staleness struct {
	// changedSince lists the files that differ from a commit, and sinceSet those that are newer than an evidence set.
	changedSince func(commit string) []string
	sinceSet     func(file string) []string
	graph        func() *imports.Graph

	view    *catalog.View
	reaches map[string]*imports.Reach
}

// staleness is for a view of the work tree. It asks git nothing until it is used.
func (s *Service) staleness(ctx context.Context, v *catalog.View) *staleness {
	st := &staleness{view: v, reaches: map[string]*imports.Reach{}}
	st.changedSince = remember(func(commit string) []string { return s.checkout.SinceCommit(ctx, commit) })
	head := sync.OnceValue(func() string { return s.checkout.Head(ctx) })
	st.sinceSet = remember(func(file string) []string {
		uncommitted := st.changedSince(head())
		if slices.Contains(uncommitted, file) {
			return s.checkout.WrittenAfter(uncommitted, file)
		}
		return st.changedSince(s.checkout.LastCommitOf(ctx, file))
	})
	st.graph = sync.OnceValue(func() *imports.Graph {
		graph, _ := s.planner.Imports(ctx, v.PlanIndex()) // with none, only a test's own file counts
		return graph
	})
	return st
}

// remember has a function work out each answer once.
func remember[T any](answer func(string) T) func(string) T {
	known := map[string]T{}
	return func(key string) T {
		if _, isKnown := known[key]; !isKnown {
			known[key] = answer(key)
		}
		return known[key]
	}
}

// changedFile returns the test's own file or one that it imports, if that has changed since it ran.
func (st *staleness) changedFile(t *catalog.Test) string {
	if st == nil || t.Result.NotRun || t.Result.File == "" || t.Result.ByHand() {
		return ""
	}
	since, changed := st.changesAfter(t)
	if len(changed) == 0 {
		return ""
	}
	if slices.Contains(changed, t.Result.File) {
		return t.Result.File
	}
	if st.graph() == nil {
		return ""
	}
	if st.reaches[since] == nil {
		st.reaches[since] = st.graph().Reach(changed, "")
	}
	if route, found := st.reaches[since].To(t.Result.File); found {
		return route.Changed
	}
	return ""
}

// count says how many of a behaviour's own results are older than such a change.
func (st *staleness) count(b *catalog.Behaviour) (stale int) {
	if st == nil {
		return 0
	}
	for _, link := range b.Traces {
		if st.changedFile(st.view.TestOf(link)) != "" {
			stale++
		}
	}
	return stale
}

// changesAfter returns the commit or the evidence set that a result is of, and the files that changed after it.
func (st *staleness) changesAfter(t *catalog.Test) (since string, changed []string) {
	run := st.view.OriginOf(t).Run
	switch {
	case run == nil:
		set := registry.SharedSet
		if len(t.Result.Modules) > 0 {
			set = t.Result.Modules[0]
		}
		file := st.view.Registry.EvidenceFile(set)
		return file, st.sinceSet(file)
	case run.WorkTree != nil && run.ID != st.view.Given:
		return "", nil // it counts only while nothing has changed
	default:
		return run.Commit, st.changedSince(run.Commit)
	}
}
