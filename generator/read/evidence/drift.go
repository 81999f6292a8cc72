package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// Kind is a way in which the stored evidence is out of date.
type Kind string

// The kinds of drift. Renamed is a guess that pairs a missing test with a new one.
const (
	Missing  Kind = "missing"
	New      Kind = "new"
	Changed  Kind = "changed"
	Renamed  Kind = "renamed"
	Artifact Kind = "artifact"
)

// Change is a test, or a test's artifact, that is not as it is stored.
type Change struct {
	Kind Kind   `json:"kind"`
	Tier string `json:"tier"`
	// Title is a test's full title, or an artifact's path.
	Title string `json:"title"`
	File  string `json:"file"`
	// Was is the full title before a rename.
	Was string `json:"was"`
	// Detail says what changed, other than the title.
	Detail string `json:"detail"`

	// order is what the change is sorted by, within its tier.
	order     string
	regrouped *regrouped
}

// Drift lists how a run differs from the stored tests, sorted by tier and title.
// The run's tests are as Stored returns them. isDeleted says whether the file of
// a stored test is deleted.
func Drift(m *trace.Matching, isDeleted func(*trace.Test) bool) []Change {
	var changes []Change
	add := func(kind Kind, t *trace.Test, was string, details []string) {
		changes = append(changes, Change{
			Kind: kind, Tier: t.Tier, Title: t.FullTitle(), File: t.File, Was: was,
			Detail: strings.Join(details, "; "), order: t.Title,
		})
	}
	deletion := func(stored *trace.Test) []string {
		if isDeleted(stored) {
			return []string{stored.File + " is deleted"}
		}
		return nil
	}
	for _, pair := range m.Pairs {
		details := append(differences(pair.Earlier, pair.Later), deletion(pair.Earlier)...)
		if pair.Renamed && pair.Earlier.Title != pair.Later.Title {
			add(Renamed, pair.Later, pair.Earlier.FullTitle(), details)
		} else if len(details) > 0 {
			add(Changed, pair.Later, "", details)
		} else {
			continue
		}
		changes[len(changes)-1].regrouped = regroupedOf(pair, details)
	}
	for _, t := range m.Missing {
		add(Missing, t, "", deletion(t))
	}
	for _, t := range m.Added {
		add(New, t, "", nil)
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(strings.Compare(a.Tier, b.Tier), strings.Compare(a.order, b.order))
	})
	return changes
}

// wasIn opens the detail of a test that has other groups.
const wasIn = "was in "

// regroupedOf is nil unless the pair has one result under two full titles.
func regroupedOf(pair trace.Pair, details []string) *regrouped {
	was := pair.Earlier.FullTitle()
	if pair.Earlier.Status != pair.Later.Status || was == pair.Later.FullTitle() {
		return nil
	}
	details = slices.DeleteFunc(details, func(detail string) bool { return strings.HasPrefix(detail, wasIn) })
	return &regrouped{was, strings.Join(details, "; ")}
}

// differences compares groups and tags only where the record has them, since
// other programs store neither.
func differences(stored, fresh *trace.Test) (found []string) {
	if stored.Status != fresh.Status {
		found = append(found, "was "+string(stored.Status)+", is "+string(fresh.Status))
	}
	if len(stored.Groups) > 0 && !slices.Equal(stored.Groups, fresh.Groups) {
		found = append(found, wasIn+strings.Join(stored.Groups, " › "))
	}
	changedTags := slices.Concat(lacking(stored.Tags(), fresh.Tags()), lacking(fresh.Tags(), stored.Tags()))
	if len(stored.Tags()) > 0 && len(changedTags) > 0 {
		found = append(found, "had the tags "+strings.Join(stored.Tags(), ", "))
	}
	lost := lacking(stored.IDs, fresh.IDs)
	if len(lost) > 0 {
		found = append(found, "no longer names "+strings.Join(lost, ", "))
	}
	if !SameClaims(stored.Claims(), fresh.Claims()) {
		found = append(found, "its source claimed "+cmp.Or(strings.Join(trace.ClaimTexts(stored.Claims()), ", "), "nothing"))
	}
	return found
}

// lacking returns the names in wanted that are not in have.
func lacking(wanted, have []string) []string {
	if slices.Equal(wanted, have) {
		return nil
	}
	have = slices.Sorted(slices.Values(have))
	return slices.DeleteFunc(slices.Clone(wanted), func(s string) bool {
		_, found := slices.BinarySearch(have, s)
		return found
	})
}
