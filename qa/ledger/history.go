package ledger

import (
	"slices"
	"time"

	"github.com/provedby/provedby/generator/trace"
)

const (
	// Window is how many of a test's newest results its flakiness and duration are taken from.
	Window = 50
	// usualWindow is how many durations the usual one is the median of.
	usualWindow = 9
)

// History returns up to n of a test's results on all branches, newest first.
func (l *Ledger) History(id string, n int) []Result {
	results := l.history(id).results
	results = slices.Clone(results[max(0, len(results)-n):])
	slices.Reverse(results)
	return results
}

// LastDefinition returns the number of the newest definition under a test's ID.
func (l *Ledger) LastDefinition(id string) (number uint32, known bool) {
	numbers := l.history(id).definitions
	if len(numbers) == 0 {
		return 0, false
	}
	return numbers[len(numbers)-1], true
}

// Flakiness is the share of the results that passed only on a retry, or failed
// on a commit on which the test also passed. A test that was broken and then
// fixed is not flaky.
func (l *Ledger) Flakiness(recent []Result) float64 {
	passedOn := map[string]bool{}
	for _, result := range recent {
		if r := l.RunOf(result); result.Outcome.Status() == trace.Pass && r.Commit != "" && !r.Dirty {
			passedOn[r.Commit] = true
		}
	}
	ran, flaked := 0, 0
	for _, result := range recent {
		status, r := result.Outcome.Status(), l.RunOf(result)
		if status != trace.Skip {
			ran++
		}
		if status == trace.Flaky || status == trace.Fail && !r.Dirty && passedOn[r.Commit] {
			flaked++
		}
	}
	return float64(flaked) / float64(max(ran, 1))
}

// UsualDuration is the median of a test's newest passes, since a failure can end
// early or at a timeout. A test that never passed has that of its last failure.
func (l *Ledger) UsualDuration(id string) (lastFailure time.Duration) {
	results := l.history(id).results
	passes := make([]time.Duration, 0, usualWindow)
	for i := len(results) - 1; i >= max(0, len(results)-Window) && len(passes) < usualWindow; i-- {
		if status := results[i].Outcome.Status(); status == trace.Pass {
			passes = append(passes, results[i].Duration())
		} else if lastFailure == 0 && status != trace.Skip {
			lastFailure = results[i].Duration()
		}
	}
	return median(passes, lastFailure)
}

// SuiteDuration is the median time of a suite's newest complete runs, or 0.
func (l *Ledger) SuiteDuration(id string) time.Duration {
	var times []time.Duration
	for i := len(l.order) - 1; i >= 0 && len(times) < usualWindow; i-- {
		for _, s := range l.runs[l.order[i]].Sweeps {
			if s.Suite == id && s.Millis > 0 {
				times = append(times, time.Duration(s.Millis)*time.Millisecond)
			}
		}
	}
	return median(times, 0)
}

// median sorts the times, and returns the middle one or, if there is none, otherwise.
func median(times []time.Duration, otherwise time.Duration) time.Duration {
	if len(times) == 0 {
		return otherwise
	}
	slices.Sort(times)
	return times[len(times)/2]
}
