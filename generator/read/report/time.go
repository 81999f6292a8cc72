package report

import (
	"bytes"
	"strconv"
	"time"
)

// timeLayouts are the ways in which runners write a time.
var timeLayouts = []string{
	time.RFC3339,
	"2006-01-02T15:04:05",
	"2006-01-02T15:04:05Z0700",
	"2006-01-02 15:04:05Z07:00",
	"2006-01-02 15:04:05",
	"20060102 15:04:05",       // Robot Framework before 7
	time.RFC1123,              // Mocha
	"2006-01-02T15:04:05 MST", // TestNG 7
	"2 Jan 2006 15:04:05 MST", // TestNG 6
}

// parseTime reads a written time or a count since 1970, and returns zero for
// anything else. A time with no offset is taken as UTC: most such writers mean
// that, and a report must give the same time on every machine.
func parseTime(text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	for _, layout := range timeLayouts {
		t, err := time.ParseInLocation(layout, text, time.UTC)
		if err == nil {
			return t.UTC()
		}
	}
	count, _ := strconv.ParseFloat(text, 64)
	unit := time.Millisecond
	if count < 1e11 { // as milliseconds, it would be before 1974
		unit = time.Second
	}
	return time.UnixMilli(durationOf(count, unit).Milliseconds()).UTC()
}

// earlier returns the earlier of two times. It passes over the placeholders that
// runners write for what never ran, such as 1970 and the year 1.
func earlier(known, other time.Time) time.Time {
	if other.Year() < 2000 || other.Year() > 9999 {
		return known
	}
	if known.IsZero() || other.Before(known) {
		return other
	}
	return known
}

// ranAt notes a time at which the run, or a part of it, started.
func (r *reader) ranAt(t time.Time) { r.Time = earlier(r.Time, t) }

// moment is a time in JSON, as a string or a number.
type moment struct{ time time.Time }

// UnmarshalJSON implements json.Unmarshaler.
func (m *moment) UnmarshalJSON(data []byte) error {
	m.time = parseTime(string(bytes.Trim(data, `"`)))
	return nil
}

// parseSeconds reads a count of seconds, and returns 0 for anything else.
func parseSeconds(text string) time.Duration {
	seconds, _ := strconv.ParseFloat(text, 64)
	return durationOf(seconds, time.Second)
}

// durationOf is a count of some unit as a duration, or 0 where it makes no sense.
func durationOf[N ~float64](count N, unit time.Duration) time.Duration {
	d := float64(count) * float64(unit)
	if d > 0 && d < 1<<62 {
		return time.Duration(d)
	}
	return 0
}
