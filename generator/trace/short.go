package trace

import (
	"slices"
	"strings"
)

// judgeMissing sets Lacking, and returns what remains of each missing test: the
// test itself, a copy that is not run, or nil for one that is dropped.
func (l *Laid) judgeMissing(run Run, tests []*Test) map[*Test]*Test {
	if len(l.Missing) == 0 && !slices.ContainsFunc(l.Pairs, Pair.changesFile) {
		return nil
	}
	seen := l.survey(tests, run.HasFile)
	l.withdrawMoves(seen)
	for _, t := range l.Missing {
		if !t.Outside {
			seen.incomplete[t.Tier] = true
		}
	}
	failures := indexOutside(tests)
	remains := make(map[*Test]*Test, len(l.Missing))
	short := map[string]bool{}
	var doubted []*Test
	for _, t := range l.Missing {
		remains[t] = nil
		// A failure of its file or class explains why a test is missing, and names its IDs.
		if seen.ends(t) || (!t.Outside && len(failures.over(t)) > 0) {
			continue
		}
		doubted = append(doubted, t)
		if seen.lacks(t) {
			l.Lacking = append(l.Lacking, t)
			short[t.Tier] = true
		}
	}
	for _, t := range doubted {
		if short[t.Tier] && !run.Prune {
			remains[t] = t.Unseen()
		}
	}
	return remains
}

// changesFile reports whether the pair is a guess that a test has moved to another file.
// A report may name a file from its package's folder, and that is no other file.
func (p Pair) changesFile() bool {
	was := "/" + p.Earlier.File
	is := "/" + p.Later.File
	return p.Renamed && !strings.HasSuffix(was, is) && !strings.HasSuffix(is, was)
}

// withdrawMoves takes back each guess that a test has left a file which still
// exists and of which the run has nothing. A missing shard looks just the same.
func (l *Laid) withdrawMoves(seen *survey) {
	l.Pairs = slices.DeleteFunc(l.Pairs, func(pair Pair) bool {
		if !pair.changesFile() || !seen.lacksFile(pair.Earlier) {
			return false
		}
		l.Missing = append(l.Missing, pair.Earlier)
		l.Added = append(l.Added, pair.Later)
		return true
	})
}

// survey is what a run that is not partial shows of the earlier results.
type survey struct {
	// places holds each tier, and each file of a tier, that the run has a result of.
	places map[Key]bool
	// rerun holds the missing outside failures that stand for a test of the run.
	rerun map[*Test]bool
	// incomplete holds the tiers of which a test is missing.
	incomplete map[string]bool
	// exists holds the answers of hasFile.
	exists  map[string]bool
	hasFile func(string) bool
}

func (l *Laid) survey(tests []*Test, hasFile func(string) bool) *survey {
	s := &survey{
		places: map[Key]bool{}, rerun: map[*Test]bool{}, incomplete: map[string]bool{},
		exists: map[string]bool{}, hasFile: hasFile,
	}
	earlierFailures := indexOutside(l.Missing)
	for _, t := range tests {
		s.places[Key{Tier: t.Tier}] = true
		s.places[Key{Tier: t.Tier, File: t.File}] = true
		for _, failure := range earlierFailures.over(t) {
			s.rerun[failure] = true
		}
	}
	// A report that names no files still has the tests of the files that records name.
	for _, pair := range l.Pairs {
		if pair.Later.File == "" {
			s.places[Key{Tier: pair.Earlier.Tier, File: pair.Earlier.File}] = true
		}
	}
	return s
}

// ends reports whether a missing test is an outside failure that the run shows to be over.
func (s *survey) ends(t *Test) bool {
	if t.failsWholeRun() {
		return s.places[Key{Tier: t.Tier}] && !s.incomplete[t.Tier]
	}
	return s.rerun[t]
}

// lacks reports whether a missing test makes its run short.
func (s *survey) lacks(t *Test) bool {
	return (t.Status != Pass && !t.NotRun) || !s.places[Key{Tier: t.Tier}] || s.lacksFile(t)
}

// lacksFile reports whether a test's file still exists, and the run has no result of it.
func (s *survey) lacksFile(t *Test) bool {
	if s.hasFile == nil || s.places[Key{Tier: t.Tier, File: t.File}] {
		return false
	}
	exists, asked := s.exists[t.File]
	if !asked {
		exists = s.hasFile(t.File)
		s.exists[t.File] = exists
	}
	return exists
}
