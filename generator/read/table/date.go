package table

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

var (
	timeOfDay = regexp.MustCompile(`(?i)[T ,]+\d{1,2}:\d\d.*$`)
	ordinal   = regexp.MustCompile(`(?i)(\d)(st|nd|rd|th)\b`)
	weekday   = regexp.MustCompile(`(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b`)
)

// dateLayouts are the ways to write a day, with a space for any punctuation.
var dateLayouts = []string{
	"2006 1 2", "20060102", "2 1 2006", "1 2 2006",
	"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2", "2Jan2006",
}

// Date reads a day as people and spreadsheets write it. It refuses one that
// could be read two ways, such as 01/02/2027.
func Date(cell string) (time.Time, error) {
	text := timeOfDay.ReplaceAllString(Plain(cell), "")
	text = ordinal.ReplaceAllString(text, "$1")
	text = weekday.ReplaceAllString(text, "")
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("-/., ", r) })
	var day time.Time
	for _, layout := range dateLayouts {
		reading, err := time.Parse(layout, strings.Join(words, " "))
		if err != nil {
			continue
		}
		if !day.IsZero() && !day.Equal(reading) {
			return time.Time{}, fmt.Errorf(
				"the date %q is ambiguous: it could be read two ways, as %s or as %s; write the one that you mean",
				cell, day.Format(time.DateOnly), reading.Format(time.DateOnly))
		}
		day = reading
	}
	if day.IsZero() {
		return day, fmt.Errorf(
			"%q is no date with a day, a month and a year of four digits; write it as YYYY-MM-DD", cell)
	}
	return day, nil
}
