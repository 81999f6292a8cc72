package site

import "github.com/provedby/provedby/generator/trace"

// The views of the validation report. views.go has the rules that all views follow.
// A field that ends in RowsHTML has the marks of pieces, and is empty where there is no row.

type reportView struct {
	// Provedby is the version that wrote it. Commit is empty outside git.
	Provedby, Commit string
	Dirty            bool
	// Tested and TestedByHand are the first and the last day of the results, or empty.
	Tested, TestedByHand string
	Environments         []string
	Capture              string

	Tally tallyView
	// Groups count the verdicts by module, and Levels by level.
	Groups, Levels []groupView
	// Planned and NoMatrix are the titles of the modules that have nothing to count.
	Planned, NoMatrix []string
	Tests             tierView
	Runs              []reportRunView
	// OtherCommits says that some results were not recorded at Commit, with a clean tree.
	OtherCommits bool

	Deviations   deviationsView
	Chain        *reportChainView
	Modules      []reportModuleView
	TestRowsHTML string
	Figures      []*reportFigureView
	Manual       []manualView
	Log          []logView
	Removals     []logView
}

// pieceView is some rows of a long table, and the partial that renders them.
type pieceView struct {
	Partial string
	Rows    any
}

// groupView counts the requirements of a module or a level.
type groupView struct {
	Title, Source                               string
	Counted, Verified, Failing, Untested, Other int
	NoMatrix                                    bool
}

// reportRunView is the results that come from one place.
type reportRunView struct {
	provenanceView
	// Unseen is set for the tests that a matrix names and no report has.
	Unseen  bool
	Modules string
	Tiers   []tierView
}

type deviationsView struct {
	// Failing counts the tests that fail, and Gaps the requirements that are not verified.
	Failing, Gaps                int
	FailingRowsHTML, GapRowsHTML string
	// Waived counts the gaps that have a waiver, or that only waived children cause.
	Waived   int
	Waivers  []reportWaiverView
	Orphans  []briefView
	Warnings []problemView
}

// briefView names a requirement outside its own row.
type briefView struct {
	ID, Verdict, Text string
}

type reportGapView struct {
	briefView
	Number     int
	RemedyHTML string
	Changed    []trace.Words
	// Causes are the deepest gaps below it. Excused says that waivers cover them all.
	Causes              []string
	MoreCauses, Excused bool
	Waiver              *reportWaiverView
}

type reportWaiverView struct {
	waiverView
	// Expired says that it ran out before the last of the report's results.
	Expired bool
}

// reportChainView is the links between levels, from the top and from the bottom.
type reportChainView struct {
	DownRowsHTML string
	Up           []upLevelView
	// Unlinked counts the requirements that are of no level.
	Unlinked int
}

type downView struct {
	briefView
	Depth int
	// Repeated says that it stands further up, with its children.
	Repeated bool
	// Tests counts its own tests by their outcome.
	Tests string
}

type upLevelView struct {
	Title    string
	RowsHTML string
}

type upView struct {
	ID, Verdict   string
	Parents, Tops []string
	MoreTops      bool
	// Derived is the reason why it has no parent.
	Derived string
}

type reportModuleView struct {
	Title    string
	NoMatrix bool
	RowsHTML string
}

// reportRowView is a requirement. More is nil where all of its fields are empty.
type reportRowView struct {
	ID, Verdict string
	Verified    bool
	TextHTML    string
	// Brief is its other columns on one line, where they are short and plain.
	Brief string
	Tests []reportTraceView
	More  *reportMoreView
}

// reportTraceView is a test in a requirement's row.
type reportTraceView struct {
	Pass                   bool
	Status, Outcome, Title string
	// Note is its number and its tier, who signed it, and how it traces where its title does not show that.
	Note string
}

type reportMoreView struct {
	// Section is set on the first row under a heading.
	Section        string
	Steps, Columns []columnView
	// Code is the places that implement it.
	Parents, Code []string
	Children      []briefView
	Figures       []int
	// Deviation is the number of its gap, or 0.
	Deviation int
	// Unapproved and Unpinned are as on an evidence page.
	Unapproved, Unpinned bool
}

type reportTestView struct {
	Pass            bool
	Status, Outcome string
	Number, Title   string
	// Heading is the tier and the file, on the first of their tests.
	Heading      string
	Requirements []string
	More         *reportTestMoreView
}

type reportTestMoreView struct {
	Signed, Failure string
	// Record is the anchor of a manual test's record.
	Record     string
	Undeclared []string
	Figures    []int
	// Files are its artifacts that are no pictures, and Missing those that are not there.
	Files, Missing []string
}

// reportFigureView is a screenshot, with the tests that took it and their requirements.
type reportFigureView struct {
	figureView
	Number              int
	File                string
	Tests, Requirements []string
}

// logView is an entry of the acceptance log.
type logView struct {
	ID, What, By, Date, Reason string
	// HasRow says that the project still has the requirement.
	HasRow bool
	// Words is the change that was accepted. Where there is none, Text is what was accepted.
	Words            []trace.Words
	Text             string
	Demand, Children string
}
