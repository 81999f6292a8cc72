package trace

import (
	"slices"
	"strings"
	"time"
)

// Status is how a test ended. The zero value is no result, and proves nothing.
type Status string

// The statuses of a test. An expected failure is a Skip.
const (
	Pass  Status = "pass"
	Fail  Status = "fail"
	Skip  Status = "skip"
	Flaky Status = "flaky" // passed only on a retry
)

// Statuses lists every status, worst first.
var Statuses = []Status{Fail, Flaky, Skip, Pass}

// Valid reports whether s is one of Statuses.
func (s Status) Valid() bool { return slices.Contains(Statuses, s) }

// WorseThan reports whether s comes before other in Statuses.
func (s Status) WorseThan(other Status) bool { return s.harm() > other.harm() }

// harm is higher for a worse status.
func (s Status) harm() int { return len(Statuses) - slices.Index(Statuses, s) }

// The tiers that provedby itself assigns. A project may name any other.
const (
	TierUnit    = "unit"
	TierBrowser = "browser"
	TierRUnit   = "r-unit"
	TierReview  = "text-review"
	TierManual  = "manual"
)

// Test is one test with its result. A project may have a million, so all that few of them have is in Details.
type Test struct {
	Tier string
	// Title is the full title, less what stands in Groups.
	Title string
	// Groups are the enclosing groups that Title leaves out, outermost first.
	Groups []string
	// File is relative to the project. For a Go test it is the package's folder.
	File   string
	Status Status
	// NotRun marks a test that is known of and has no result. Its Status is Skip.
	NotRun bool
	// Outside marks a load, build, hook or crash failure, which is no test's own.
	Outside bool
	// IDs are named outright: by a stored record, a review, or a failure
	// outside any test. Declared.Named adds those of the title and tags.
	IDs []string
	// Issues are stored issue references. IssueRefs adds those of the title.
	Issues   []int
	Duration time.Duration
	// Modules hold the test in their evidence. Shared scaffold has none.
	Modules []string
	// Origin and Line say where the result was read, for diagnostics.
	Origin string
	Line   int
	// Details may be nil, and copies of a test share it. So read and set its fields through the test's methods.
	Details *Details
}

// Outcome is the status as people read it: also "not run" and "pending review".
func (t *Test) Outcome() string {
	switch {
	case t.NotRun:
		return "not run"
	case t.Status == Skip && t.Tier == TierReview:
		return "pending review"
	default:
		return string(t.Status)
	}
}

// Unseen returns what an earlier result is worth when its test should have run
// and did not. A failure still fails. Any other result becomes a copy that is not run.
func (t *Test) Unseen() *Test {
	if t.Status == Fail || t.NotRun {
		return t
	}
	unseen := *t
	unseen.Status = Skip
	unseen.NotRun = true
	return &unseen
}

// In reports whether the test is the module's own, or shared scaffold.
func (t *Test) In(module string) bool {
	return len(t.Modules) == 0 || slices.Contains(t.Modules, module)
}

// FullTitle is the title with all of its enclosing groups.
func (t *Test) FullTitle() string {
	if len(t.Groups) == 0 {
		return t.Title
	}
	return strings.Join(t.Groups, " › ") + " › " + t.Title
}

// Annotation is a key and value that a runner attached to a test.
type Annotation struct {
	Type, Value string
}

// Review says who reviewed a text, for a test of the tier TierReview.
type Review struct {
	By, At string
	// Hash is the digest of a text block's body, and empty for any other review.
	Hash string
	// Live marks a review that was read from its source, not from stored
	// evidence. It names the IDs that it lists, and no others.
	Live bool
}

// Chain leads from datasets through results and a display to a document.
// It is stored as it stands, under the key "traceability".
type Chain struct {
	Datasets      []string          `json:"adamDatasets"`
	DatasetHashes map[string]string `json:"adamHashes"`
	ResultsFile   *string           `json:"ardFile"`
	// ResultsHash is the SHA-256 of ResultsFile. The other hashes are of
	// objects in memory, and cannot be checked against a file.
	ResultsHash  *string `json:"ardHash"`
	DisplayFile  *string `json:"displayFile"`
	SpecHash     *string `json:"specHash"`
	Iteration    *string `json:"iteration"`
	SourceCommit *string `json:"sourceCommit"`
	DocumentFile string  `json:"documentFile,omitempty"`
	// Other keeps the keys that provedby does not know.
	Other map[string]any `json:",embed"` //nolint:staticcheck // an option of JSON v2
}
