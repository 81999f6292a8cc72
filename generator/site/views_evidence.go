package site

import "github.com/provedby/provedby/generator/trace"

// The views of an evidence page. views.go has the rules that all views follow.

type evidenceView struct {
	Module   moduleView
	Tally    tallyView
	Matrix   *link
	NoMatrix bool
	// Extract says that the text comes from an extract, not the matrix itself.
	Extract bool
	Runs    []runView
	Tests   int
	Failing []testView
	// Rows come in chunks, which a browser lays out only when they are in view.
	Rows       [][]rowView
	Undeclared [][]rowView
	Sections   []*sectionView
	// Unlinked is the lines of the tests that are in no row, and UnlinkedCount counts those tests.
	Unlinked      []testView
	UnlinkedCount int
	// Shared counts the tests of no module that are listed on a page of their own.
	Shared      int
	Screenshots []*shotView
	Tables      []csvView
	Chains      []chainView
	Manual      []manualView
	Intro       *proseView
	Notes       *proseView
	Capture     string
	Commands    []string
}

// runView is the tiers whose results come from the same place.
type runView struct {
	Tiers []tierView
	provenanceView
}

type provenanceView struct {
	// Given results are from reports, and Reviews and Protocols from people. Any others are stored evidence.
	Given, Reviews, Protocols, Dirty bool
	At, Environment, Commit          string
	RunID, RunURL                    string
}

type tierView struct {
	Name                           string
	Tests, Pass, Fail, Skip, Flaky int
	// NotRun and Pending are not counted in Skip.
	NotRun, Pending int
}

// rowView is a requirement. The fields that few rows have are under More,
// which is nil where all are empty, so that the template skips them in one step.
type rowView struct {
	ID, Verdict string
	Verified    bool
	// Section is set on the first row under a heading.
	Section *sectionView
	// Place is where its source declares it, and PlaceURL links that.
	Place, PlaceURL string
	// TextHTML is all of the statement but its steps.
	TextHTML string
	// Review is the Status that the matrix gives it.
	Review string
	// Brief is the other columns on one line, where they are short and plain.
	// Otherwise they are in Columns.
	Brief   string
	Columns []columnView
	Tests   []testView
	Issues  []link
	Links   *linksView
	More    *moreView
}

// sectionView is a heading over rows. Above is the headings that it stands under.
type sectionView struct {
	Anchor, Title, Above string
	Tally                tallyView
}

// linksView is what ties a requirement to others, and to the code.
type linksView struct {
	// ParentsAs is what its source calls the Parents, such as Mitigates.
	ParentsAs string
	Parents   []relativeView
	// Orphan says that it lacks the parent which its module asks for.
	Orphan bool
	// MoreChildren are those past the first few.
	Children, MoreChildren []relativeView
	// Outdated says what names another revision. MissingNeeds are the kinds that do not cover it.
	Outdated, MissingNeeds []string
	// Code is the places that implement it.
	Code []link
}

// relativeView leads to the row of another requirement.
type relativeView struct {
	ID, URL, Verdict string
	// Text is the start of a child's statement.
	Text string
}

type moreView struct {
	// Steps are a story's given, when and then.
	Steps []columnView
	// Unapproved says that only a model reviewed the requirement.
	Unapproved bool
	// Unpinned says that no accepted text holds what a reviewer approved.
	Unpinned   bool
	RemedyHTML string
	Waiver     *waiverView
	Changed    []trace.Words
	// Log is all that people accepted. AcceptedBy and Accepted are of the entry that stands.
	Log        []acceptanceView
	AcceptedBy string
	Accepted   []trace.Words
	Shots      []figureView
	Files      []link
}

type acceptanceView struct {
	By, Date, Reason string
	// File is set for a reviewed text, and Gone for leaving the count.
	File  string
	Gone  bool
	Words []trace.Words
}

// shotView is a screenshot in the page's gallery.
type shotView struct {
	figureView
	// Name is the ID that its file's name starts with. Rows are the other IDs that it serves.
	Name string
	Rows []string
}

type columnView struct {
	Name, HTML string
}

type waiverView struct {
	ID, Reason, Owner, Expires string
	Verdict, URL               string
}

type testView struct {
	Pass                bool
	Status, Title, Note string
	// Outcome is Status, or "not run" or "pending review" for a skip.
	Outcome string
	Failure string
	// URL links its file.
	URL string
	// Cases is set where the line stands for the cases of one parameterised test.
	Cases *casesView
}

type casesView struct {
	Count int
	// Titles has a line for each case.
	Titles string
}

type csvView struct {
	File   link
	Header []string
	Rows   [][]string
}

type chainView struct {
	Of    string
	Steps []stepView
}

type stepView struct {
	Kind  string
	Items []chainItemView
}

type chainItemView struct {
	File link
	Hash string
	// Check is matches, differs, missing, or empty for a hash that is only recorded.
	Check string
}
