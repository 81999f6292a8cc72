package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const millisecond = time.Millisecond

// figure is a time, with the peak memory in MB where that is known.
type figure struct {
	time   time.Duration
	memory int64
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// timeWarm times the first call of work, which may prepare what later ones
// reuse, and then returns the median of so many more.
func timeWarm(runs int, work func()) (first, median time.Duration) {
	first = timed(work)
	return first, medianOf(runs, func() time.Duration { return timed(work) })
}

func medianOf(runs int, measure func() time.Duration) time.Duration {
	var times []time.Duration
	for range runs {
		times = append(times, measure())
	}
	return percentile(times, 50)
}

func percentile(times []time.Duration, p int) time.Duration {
	slices.Sort(times)
	return times[len(times)*p/100]
}

// timeRow is row for a time alone.
func timeRow(work string, got, target time.Duration) {
	row(work, figure{time: got}, figure{time: target})
}

// row prints a figure. A part of the target that is zero is not compared.
func row(work string, got, target figure) {
	var memory, mark string
	var goals []string
	if got.memory > 0 {
		memory = fmt.Sprintf("%d MB", got.memory)
	}
	if target.time > 0 {
		goals = append(goals, readable(target.time))
	}
	if target.memory > 0 {
		goals = append(goals, fmt.Sprintf("%d MB", target.memory))
	}
	if goals != nil {
		mark = "met"
	}
	if (target.time > 0 && got.time > target.time) || (target.memory > 0 && got.memory > target.memory) {
		mark = "**missed**"
	}
	fmt.Printf("| %s | %s | %s | %s | %s |\n", work, readable(got.time), memory, strings.Join(goals, ", "), mark)
}

func readable(d time.Duration) string {
	switch {
	case d < 10*millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	default:
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
}
