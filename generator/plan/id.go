package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// TestID is a test's stable name in URLs and requests. It depends on the tier,
// the file and the words of the full title alone, so a test has one ID in a
// listing, in a run and in stored evidence.
func TestID(t *trace.Test) string {
	sum := sha256.Sum256([]byte(t.Tier + "\x00" + t.File + "\x00" + PlainTitle(t.FullTitle())))
	return "t" + hex.EncodeToString(sum[:8])
}

// TestIDs gives each test its TestID. Tests that would share one are all kept:
// the second gets "-2" after it, and so on.
func TestIDs(tests []*trace.Test) []string {
	ids := make([]string, len(tests))
	seen := make(map[string]int, len(tests))
	for i, t := range tests {
		id := TestID(t)
		ids[i] = id
		if seen[id]++; seen[id] > 1 {
			ids[i] += "-" + strconv.Itoa(seen[id])
		}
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
