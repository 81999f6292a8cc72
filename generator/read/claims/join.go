package claims

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// maxNamesakes is how many tests one result may be of. Past it, the result is of none, and they are not run.
const maxNamesakes = 64

// CodeAmbiguousTest is the code of the warning for a test whose results could be another's.
const CodeAmbiguousTest = "ambiguous-test"

// ClaimsOf returns what the source claims for a result.
func (s *Source) ClaimsOf(result *trace.Test) []trace.Claim { return claimsOf(result, s.find(result)) }

// Joined is what the source says of a list of results.
type Joined struct {
	// Claims has a list for each result.
	Claims [][]trace.Claim
	// NotRun are the tests with claims that have no result. They have no modules yet.
	NotRun   []*trace.Test
	Warnings trace.Diagnostics
}

// Join finds the test of each result, and the tests that have none.
func (s *Source) Join(results []*trace.Test) Joined {
	j := Joined{Claims: make([][]trace.Claim, len(results))}
	found := make([][]*test, len(results))
	parallel.Light(len(results), func(i int) {
		found[i] = s.find(results[i])
		j.Claims[i] = claimsOf(results[i], found[i])
	})
	ran := make([]bool, len(s.tests))
	doubtedBy := map[*test]*trace.Test{}
	tiers := map[*file]string{}
	for i, result := range results {
		for _, t := range found[i] {
			tiers[t.file] = cmp.Or(tiers[t.file], result.Tier)
		}
		if result.Outside {
			continue
		}
		for _, t := range found[i] {
			for ; t != nil; t = t.outer {
				if len(found[i]) == 1 || len(commonClaims(t.claims, found[i])) == len(t.claims) {
					ran[t.number] = true
				} else {
					doubtedBy[t] = result
				}
			}
		}
	}
	for _, t := range s.tests {
		if ran[t.number] || !t.isExpected() {
			continue
		}
		j.NotRun = append(j.NotRun, t.unseen(cmp.Or(tiers[t.file], t.file.tier)))
		if result := doubtedBy[t]; result != nil {
			j.Warnings.Warnf(CodeAmbiguousTest, t.home.name, t.line, "the result %.120q could be this test's or another's, "+
				"so a pass proves nothing; give the test a name of its own, or have the report name its file", result.FullTitle())
		}
	}
	j.Warnings = append(j.Warnings, s.warnOfTestless(ran)...)
	return j
}

// warnOfTestless reports the claims of each class of which neither the source nor a result shows a test.
func (s *Source) warnOfTestless(ran []bool) (diags trace.Diagnostics) {
	for _, class := range s.testless {
		known := s.classes.classes[classID{file: class.file, in: class.block}]
		if known == nil || !ran[known.tests[0].number] {
			diags.Warnf(CodeUntied, class.file.name, class.claims[0].Line, "this claims %.200s for a class with no "+
				"test or result, so it proves nothing; if the class inherits tests, list their file under comments.tests",
				strings.Join(trace.ClaimTexts(class.claims), ", "))
		}
	}
	return diags
}

// claimsOf returns the claims of a result that is of one of some tests. A failure has those
// of them all, and any other result only those that are sure.
func claimsOf(result *trace.Test, tests []*test) (claims []trace.Claim) {
	switch {
	case len(tests) == 0:
		return nil
	case len(tests) == 1 && result.Status == trace.Fail:
		return joined(tests[0].claims, tests[0].doubted)
	case len(tests) == 1:
		return tests[0].claims
	case result.Status != trace.Fail:
		return commonClaims(tests[0].claims, tests)
	}
	seen := map[string]bool{}
	for _, t := range tests {
		for _, c := range joined(t.claims, t.doubted) {
			if !seen[c.String()] {
				seen[c.String()] = true
				claims = append(claims, c)
			}
		}
	}
	return claims
}

// commonClaims returns those of the claims that all of some namesakes have. Namesakes in
// several files have none in common, since a run may have left out any of the files.
func commonClaims(claims []trace.Claim, tests []*test) []trace.Claim {
	common := slices.Clone(claims)
	for _, t := range tests {
		own := map[string]bool{}
		for _, c := range t.claims {
			own[c.String()] = t.file == tests[0].file
		}
		common = slices.DeleteFunc(common, func(c trace.Claim) bool { return !own[c.String()] })
	}
	return common
}

// find returns the tests that a result may be of, or that a failure outside any test stands for.
func (s *Source) find(result *trace.Test) (found []*test) {
	if len(s.tests) == 0 || result.Tier == trace.TierReview || result.Tier == trace.TierManual {
		return nil
	}
	places := s.placesOf(result.File)
	if result.Outside {
		return s.findHidden(result, places)
	}
	found = s.classes.find(result, places)
	switch {
	case len(found) > 0:
	case result.File == "":
		found = s.anywhere().find(result, "")
	default:
		for _, place := range places {
			found = append(found, s.placed.find(result, place)...)
		}
	}
	if len(found) > maxNamesakes {
		return nil
	}
	return found
}

// findHidden returns the tests of the file or class that failed outside any test.
func (s *Source) findHidden(failure *trace.Test, places []string) (found []*test) {
	for _, place := range places {
		found = append(found, s.byPlace[place]...)
	}
	if failure.File == "" {
		for _, group := range failure.FailedGroups() {
			for _, c := range s.classes.named(dotted(group)) {
				found = append(found, c.tests...)
			}
		}
	}
	return found
}

// placesOf returns the files that a report may mean. It may name one from the folder of its package.
func (s *Source) placesOf(name string) []string {
	if _, known := s.byPlace[name]; known {
		return []string{name}
	}
	namesakes := s.byBase[path.Base(name)]
	if name == "" || len(namesakes) == 0 {
		return nil
	}
	if known, asked := s.completed.Load(name); asked {
		places, _ := known.([]string)
		return places
	}
	end := name
	for strings.HasPrefix(end, "../") {
		end = strings.TrimPrefix(end, "../")
	}
	places := slices.DeleteFunc(slices.Clone(namesakes), func(place string) bool {
		return !strings.HasSuffix("/"+place, "/"+end)
	})
	if len(places) > maxNamesakes || !s.isElsewhere(name) {
		places = nil
	}
	s.completed.Store(name, places)
	return places
}
