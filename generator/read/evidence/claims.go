package evidence

import (
	"cmp"
	"slices"

	"github.com/provedby/provedby/generator/trace"
)

// A record lists every ID of its test under requirementIds, and those that the test's source
// claims under claims too. In memory the two are apart, so that the source can replace its own.

// withoutClaimed returns the IDs that are not among the claims.
func withoutClaimed(ids []string, claims []trace.Claim) []string {
	if len(claims) == 0 {
		return ids
	}
	return lacking(ids, withClaimed(nil, claims))
}

// withClaimed returns the IDs, and after them the others of the claims, sorted.
func withClaimed(ids []string, claims []trace.Claim) []string {
	if len(claims) == 0 {
		return ids
	}
	claimed := make([]string, len(claims))
	for i, c := range claims {
		claimed[i] = c.ID
	}
	slices.Sort(claimed)
	return slices.Concat(lacking(ids, claimed), slices.Compact(claimed))
}

// AllIDs returns the IDs of a record, those of its claims included.
func AllIDs(record *trace.Test) []string { return withClaimed(record.IDs, record.Claims()) }

// SameClaims reports whether a record would keep the same of both lists.
func SameClaims(a, b []trace.Claim) bool {
	return slices.Equal(trace.ClaimTexts(a), trace.ClaimTexts(b))
}

// mergeClaims returns the claims of both sides, less those that either has taken out.
func mergeClaims(base, ours, theirs []trace.Claim) []trace.Claim {
	return parseClaims(mergeNames(trace.ClaimTexts(base), trace.ClaimTexts(ours), trace.ClaimTexts(theirs)))
}

func parseClaims(texts []string) (claims []trace.Claim) {
	for _, text := range texts {
		if c := trace.ParseClaim(text); c.ID != "" {
			claims = append(claims, c)
		}
	}
	return claims
}

// NotRun is a test whose source has claims, and which has no result. It is no record,
// since nothing ran. It keeps its requirements from being verified where the source is absent.
type NotRun struct {
	Test   string   `json:"test"`
	Suite  string   `json:"suite"`
	File   string   `json:"file"`
	Groups []string `json:"groups,omitempty"`
	Claims []string `json:"claims"`
}

// NotRunOf returns what a set keeps of tests that are not run, sorted.
func NotRunOf(tests []*trace.Test) (entries []NotRun) {
	for _, t := range tests {
		entries = append(entries, NotRun{t.Title, t.Tier, t.File, t.Groups, trace.ClaimTexts(t.Claims())})
	}
	return distinctNotRun(entries)
}

func distinctNotRun(entries []NotRun) []NotRun {
	slices.SortFunc(entries, compareNotRun)
	return slices.CompactFunc(entries, NotRun.Equal)
}

func compareNotRun(a, b NotRun) int {
	return cmp.Or(cmp.Compare(a.File, b.File), slices.Compare(a.Groups, b.Groups), cmp.Compare(a.Test, b.Test),
		cmp.Compare(a.Suite, b.Suite), slices.Compare(a.Claims, b.Claims))
}

// Equal reports whether two entries say the same.
func (n NotRun) Equal(other NotRun) bool { return compareNotRun(n, other) == 0 }

// NotRunTests returns the tests that entries stand for, each once, with no modules.
func NotRunTests(entries []NotRun) (tests []*trace.Test) {
	for _, n := range distinctNotRun(slices.Clone(entries)) {
		tests = append(tests, &trace.Test{
			Tier: cmp.Or(n.Suite, trace.TierUnit), Title: n.Test, Groups: n.Groups, File: n.File,
			Status: trace.Skip, NotRun: true, Origin: n.File,
			Details: trace.Details{Claims: parseClaims(n.Claims)}.OrNil(),
		})
	}
	return tests
}
