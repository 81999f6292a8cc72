package trace

// judgeMissing sets Lacking, and returns what remains of each missing test: the
// test itself, a copy that is not run, or nil for one that is dropped.
func (l *Laid) judgeMissing(run Run, tests []*Test) map[*Test]*Test {
	if len(l.Missing) == 0 {
		return nil
	}
	seen := l.survey(tests)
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
		if seen.lacks(t, run.HasFile) {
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

// survey is what a run that is not partial shows of the earlier results.
type survey struct {
	// places holds each tier, and each file of a tier, that the run has a result of.
	places map[Key]bool
	// rerun holds the missing outside failures that stand for a test of the run.
	rerun map[*Test]bool
	// incomplete holds the tiers of which a test is missing.
	incomplete map[string]bool
	exists     map[string]bool
}

func (l *Laid) survey(tests []*Test) *survey {
	s := &survey{
		places: map[Key]bool{}, rerun: map[*Test]bool{}, incomplete: map[string]bool{}, exists: map[string]bool{},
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
	for _, t := range l.Missing {
		if !t.Outside {
			s.incomplete[t.Tier] = true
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
func (s *survey) lacks(t *Test, hasFile func(string) bool) bool {
	if (t.Status != Pass && !t.NotRun) || !s.places[Key{Tier: t.Tier}] {
		return true
	}
	if hasFile == nil || s.places[Key{Tier: t.Tier, File: t.File}] {
		return false
	}
	exists, asked := s.exists[t.File]
	if !asked {
		exists = hasFile(t.File)
		s.exists[t.File] = exists
	}
	return exists
}
