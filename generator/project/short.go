package project

import (
	"fmt"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// Shortfalls says what a short run lacks, in an error for each tier or file.
// The caller adds the remedy to each message.
func Shortfalls(run trace.Run, lacking []*trace.Test) (diags trace.Diagnostics) {
	if len(lacking) == 0 {
		return nil
	}
	// ran holds each tier, and each file of a tier, that the run has a result of.
	ran := map[trace.Key]bool{}
	for _, t := range run.Tests {
		ran[trace.Key{Tier: t.Tier}] = true
		ran[trace.Key{Tier: t.Tier, File: t.File}] = true
	}
	byPlace := map[trace.Key][]*trace.Test{}
	for _, t := range lacking {
		place := trace.Key{Tier: t.Tier}
		if ran[place] {
			place.File = t.File
		}
		byPlace[place] = append(byPlace[place], t)
	}
	for place, tests := range byPlace {
		switch {
		case ran[place]:
			diags.Errorf("missing-test", place.File, 0, "the run lacks stored %s tests that did not pass: %s",
				place.Tier, NameTests(tests))
		case place.File == "":
			diags.Errorf("no-tests", "", 0, "the run has no tests of the tier %s, which has stored ones", place.Tier)
		default:
			diags.Errorf("missing-file", place.File, 0,
				"the run has none of the %s tests that are stored for this file, as when a shard is missing: %s",
				place.Tier, NameTests(tests))
		}
	}
	return diags.Sorted()
}

// NameTests names the first few of some tests, with their results, for a message.
func NameTests(tests []*trace.Test) string {
	const most = 3
	var names []string
	for _, t := range tests[:min(len(tests), most)] {
		names = append(names, fmt.Sprintf("%.120q (%s)", t.FullTitle(), t.Outcome()))
	}
	text := strings.Join(names, ", ")
	if len(tests) > most {
		text += fmt.Sprintf(" and %d more", len(tests)-most)
	}
	return text
}
