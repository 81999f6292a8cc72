package qa

import (
	"slices"
	"time"

	"github.com/provedby/provedby/generator/trace"
)

const (
	// flakyWindow is how many of a test's newest results its flakiness is taken from.
	flakyWindow = 50
	// usualWindow is how many durations the usual one is the median of.
	usualWindow = 9
)

// results returns up to n of the marks that are results, newest first.
func results(marks []mark, n int) []mark {
	list := make([]mark, 0, min(n, len(marks)))
	for _, m := range slices.Backward(marks) {
		if m.Outcome != 0 && len(list) < n {
			list = append(list, m)
		} else if len(list) == n {
			break
		}
	}
	return list
}

// flakiness is the share of the results that passed only on a retry, or failed
// on a commit on which the test also passed. A test that was broken and then
// fixed is not flaky.
func (l *ledger) flakiness(recent []mark) float64 {
	ran, flaked := 0, 0
	for _, m := range recent {
		status, r := m.Outcome.Status(), l.runs[m.run]
		passedToo := func(other mark) bool {
			return other.Outcome.Status() == trace.Pass && l.runs[other.run].Commit == r.Commit && !l.runs[other.run].Dirty
		}
		if status != trace.Skip {
			ran++
		}
		if status == trace.Flaky || status == trace.Fail && r.Commit != "" && !r.Dirty && slices.ContainsFunc(recent, passedToo) {
			flaked++
		}
	}
	return float64(flaked) / float64(max(ran, 1))
}

// usualDuration is the median of the newest passes, since a failure can end
// early or at a timeout. A test that never passed has that of its last failure.
func usualDuration(marks []mark) time.Duration {
	passes, failure := make([]uint32, 0, usualWindow), uint32(0)
	for i := len(marks) - 1; i >= max(0, len(marks)-flakyWindow) && len(passes) < usualWindow; i-- {
		if status := marks[i].Outcome.Status(); status == trace.Pass {
			passes = append(passes, marks[i].Millis)
		} else if failure == 0 && status != trace.Skip {
			failure = marks[i].Millis
		}
	}
	if len(passes) == 0 {
		return time.Duration(failure) * time.Millisecond
	}
	slices.Sort(passes)
	return time.Duration(passes[len(passes)/2]) * time.Millisecond
}

// suiteDurations gives each suite the median time of its newest complete runs.
func (l *ledger) suiteDurations() map[string]time.Duration {
	times := map[string][]time.Duration{}
	for _, r := range l.newestFirst() {
		for _, s := range r.Sweeps {
			if s.Suite != "" && s.Millis > 0 && len(times[s.Suite]) < usualWindow {
				times[s.Suite] = append(times[s.Suite], time.Duration(s.Millis)*time.Millisecond)
			}
		}
	}
	medians := map[string]time.Duration{}
	for suite, list := range times {
		slices.Sort(list)
		medians[suite] = list[len(list)/2]
	}
	return medians
}
