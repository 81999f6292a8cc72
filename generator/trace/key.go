package trace

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
)

// Key is what a test is known by in a listing, a run and stored evidence.
// Several tests can share a key, such as the cases of one table. Match decides
// which of two lists' tests are the same.
type Key struct {
	Tier, File string
	// Title is the full title, as PlainTitle writes it.
	Title string
}

// Key returns the test's key.
func (t *Test) Key() Key {
	return Key{Tier: t.Tier, File: t.File, Title: PlainTitle(t.FullTitle())}
}

// ID is the key as a short, stable name for URLs and requests.
func (k Key) ID() string {
	sum := sha256.Sum256([]byte(k.Tier + "\x00" + k.File + "\x00" + k.Title))
	return "t" + hex.EncodeToString(sum[:8])
}

// TestIDs gives each test the ID of its key. Where several share a key, the
// second gets "-2" after it, and so on.
func TestIDs(tests []*Test) []string {
	ids := make([]string, len(tests))
	seen := make(map[string]int, len(tests))
	for i, t := range tests {
		id := t.Key().ID()
		seen[id]++
		if seen[id] > 1 {
			id += "-" + strconv.Itoa(seen[id])
		}
		ids[i] = id
	}
	return ids
}

// PlainTitle drops the marks between a title's groups, which one runner writes
// as " > " in a listing and as a space in a report.
func PlainTitle(title string) string {
	if !strings.Contains(title, ">") && !strings.Contains(title, "›") {
		return title
	}
	return strings.ReplaceAll(strings.ReplaceAll(title, " › ", " "), " > ", " ")
}
