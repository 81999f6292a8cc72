package gate

// Rule is a reason to fail.
type Rule string

// The rules.
const (
	FailingTest   Rule = "failing-test"
	Regressed     Rule = "regressed"
	Suspect       Rule = "suspect"
	Reworded      Rule = "reworded"
	Removed       Rule = "removed"
	LostChild     Rule = "lost-child"
	Loosened      Rule = "loosened"
	LostTitle     Rule = "lost-title"
	NewGap        Rule = "new-gap"
	ExpiredWaiver Rule = "expired-waiver"
	FutureReview  Rule = "future-review"
	RunnerPolicy  Rule = "runner-policy"
	NotDone       Rule = "not-done"
	NotVerified   Rule = "not-verified"
	Naming        Rule = "naming"
	Warning       Rule = "warning"
)

// rules has their titles, in the order in which failures are listed.
var rules = []struct {
	Rule
	title string
}{
	{FailingTest, "Failing tests"},
	{Regressed, "Regressions"},
	{Suspect, "Suspect requirements"},
	{Reworded, "Changed without acceptance"},
	{Removed, "Out of the count without acceptance"},
	{LostChild, "Parents that lost a child"},
	{Loosened, "Evidence types that ask for less"},
	{LostTitle, "Coverage rows that lost their test"},
	{NewGap, "New and not verified"},
	{ExpiredWaiver, "Expired waivers"},
	{FutureReview, "Reviews and manual tests dated in the future"},
	{RunnerPolicy, "Runner policy"},
	{NotDone, "Not done"},
	{NotVerified, "Not verified"},
	{Naming, "Test names"},
	{Warning, "Warnings"},
}
