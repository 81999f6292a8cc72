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

// Test is one test with its result.
type Test struct {
	Tier string
	// Title is the full title, less what stands in Groups.
	Title string
	// Groups are the enclosing groups that Title leaves out, outermost first.
	Groups []string
	// Parts are the groups and the test's own title where Title joins several.
	// Only a fresh report knows them.
	Parts []string
	// File is relative to the project. For a Go test it is the package's folder.
	File string
	// Project is the Playwright project that ran it. Evidence stores none, since
	// it is written from whole runs.
	Project string
	Status  Status
	// NotRun marks a test that is known of and has no result. Its Status is Skip.
	NotRun bool
	Tags   []string
	// Annotations are annotations, properties and attributes. They can be
	// volatile, so only the IDs that they name are stored.
	Annotations []Annotation
	// Claims are what its source code names.
	Claims []Claim
	// IDs are named outright: by a stored record, a review, or a failure
	// outside any test. Declared.Named adds those of the title and tags.
	IDs []string
	// Issues are stored issue references. IssueRefs adds those of the title.
	Issues []int
	// Screenshots and Artifacts are file names in the evidence folder of a
	// module that holds the test.
	Screenshots, Artifacts []string
	// Outside marks a load, build, hook or crash failure, which is no test's own.
	Outside bool
	// Failure can hold secrets, and is never stored with the evidence.
	Failure  string
	Duration time.Duration
	Review   *Review
	Manual   *Manual
	Chain    *Chain
	// Other is the keys of a stored record that provedby does not know, as a JSON object.
	Other string
	// Modules hold the test in their evidence. Shared scaffold has none.
	Modules []string
	// Origin and Line say where the result was read, for diagnostics.
	Origin string
	Line   int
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
