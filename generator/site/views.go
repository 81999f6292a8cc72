package site

// The views are what the theme reads under hugo.Data.provedby. A build hands
// them to Hugo as they are, and --emit writes them as JSON, so they have no
// methods and no tags: a template must not be able to tell the two apart.
// A field whose name ends in HTML is rendered Markdown, with users' HTML
// escaped. A field named URL is relative to the page, or absolute; one named
// Path is relative to the site's root.

// siteView is what every page knows.
type siteView struct {
	Title, Description, Version string
	RepoURL, HubURL             string
	// Tier is release, dev, pr or empty, and PR the pull request's number.
	Tier string
	PR   int
	// Results says where the results come from. Tree is clean, dirty or empty.
	Results, Tree string
	HasChanges    bool
	// Modules is empty where there are too many for a menu.
	Modules []link
	// Links holds, for each content file, where its links to the project's files lead.
	Links map[string]map[string]link
}

type link struct {
	Text, URL, Path string
}

type tab struct {
	Text, URL string
	Current   bool
}

// moduleView heads each page of a module.
type moduleView struct {
	Name, Title, Blurb string
	Experimental       bool
	Tabs               []tab
}

type tallyView struct {
	Counted, Verified int
	// Counts leaves out the verdicts that no requirement has.
	Counts []countView
}

type countView struct {
	Verdict string
	Count   int
	Retired bool
}

type homeView struct {
	Tally          tallyView
	Tests, Failing int
	Cards, Queue   []cardView
	Uncounted      int
}

type cardView struct {
	Module  moduleView
	Hero    string
	Tally   tallyView
	Failing int
	// Uncounted is how many IDs the tests of a module with no matrix name.
	NoMatrix  bool
	Uncounted int
	Matrix    *link
}

// proseView is a Markdown document.
type proseView struct {
	Blocks   []blockView
	Contents []headingView
}

// blockView is text or a figure.
type blockView struct {
	HTML   string
	Figure *figureView
}

type figureView struct {
	URL, Alt, Caption string
	// ID is the requirement that a screenshot shows, if it is on the page.
	ID string
}

type headingView struct {
	Anchor, Text string
	Nested       bool
}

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
	Unlinked   []testView
	// Shared counts the tests of no module that are listed on a page of their own.
	Shared      int
	Screenshots []figureView
	Tables      []csvView
	Chains      []chainView
	Intro       *proseView
	Notes       *proseView
	Capture     string
	Commands    []string
}

// runView is the tiers that share one provenance.
type runView struct {
	Tiers                   []tierView
	Given, Reviews, Dirty   bool
	At, Environment, Commit string
	RunID, RunURL           string
}

type tierView struct {
	Name                           string
	Tests, Pass, Fail, Skip, Flaky int
}

// rowView is a requirement. What few rows have is under More, so that the
// template passes over it in one step.
type rowView struct {
	ID, Verdict string
	TextHTML    string
	// Review is the Status that the matrix gives it.
	Review string
	// Brief is the other columns on one line, where they are short and plain.
	// Otherwise they are in Columns.
	Brief   string
	Columns []columnView
	Tests   []testView
	Issues  []link
	More    *moreView
}

type moreView struct {
	// Steps are a story's given, when and then.
	Steps      []columnView
	Unapproved bool
	RemedyHTML string
	Waiver     *waiverView
	Changed    []wordsView
	AcceptedBy string
	Accepted   []wordsView
	Shots      []figureView
	Files      []link
}

type columnView struct {
	Name, HTML string
}

type wordsView struct {
	Text           string
	Removed, Added bool
}

type waiverView struct {
	ID, Reason, Owner, Expires string
	Verdict, URL               string
}

type testView struct {
	Pass                bool
	Status, Title, Note string
	Failure             string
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

type gapsView struct {
	Tally    tallyView
	Rows     [][]gapView
	Count    int
	Failing  []testView
	Waivers  []waiverView
	NoMatrix []cardView
	Problems []problemsView
}

type gapView struct {
	ID, URL, Module, Verdict string
	TextHTML, RemedyHTML     string
	Waiver                   *waiverView
}

type problemsView struct {
	Code  string
	Items []problemView
}

type problemView struct {
	Place   link
	Message string
}

type testsView struct {
	Tests []testView
}

type overviewView struct {
	Card cardView
	Demo *demoView
}

type demoView struct {
	Scripts, Styles []string
	Data            []link
	Origin          string
}

type guideView struct {
	Module           moduleView
	Tagline, Caution string
	Prose            *proseView
}

type apiView struct {
	Module                         moduleView
	DescriptionHTML                string
	Factory, Methods, Declarations []functionView
	Settings                       []fieldView
	Contract                       *contractView
}

type functionView struct {
	Anchor, Name, Signature, DescriptionHTML string
	Params                                   []fieldView
	Returns                                  *fieldView
}

type fieldView struct {
	Name, Type, Default, Note, DescriptionHTML string
}

type contractView struct {
	Title, DescriptionHTML string
	Fields                 []fieldView
}

type architectureView struct {
	Registry string
	Modules  []layoutView
	Tiers    []tierView
	Suites   []suiteView
}

type layoutView struct {
	Title, URL                 string
	Matrix, Coverage, Evidence *link
	Requirements, Tests        int
}

type suiteView struct {
	Label, Tier, Intent string
}

type artifactView struct {
	Name, Source, Original string
}

type searchView struct {
	Index string
}

type changesView struct {
	Ref, Commit, Summary string
	Caveats              []string
	Groups               []changeGroupView
	Screenshots          []comparisonView
	Lists                []listView
}

type changeGroupView struct {
	Kind, Title string
	Count       int
	Rows        [][]changeView
}

type changeView struct {
	ID, URL, Before, After string
	Text, RemedyHTML       string
	Words                  []wordsView
	Waiver                 *waiverView
}

type comparisonView struct {
	Name, Before, After string
}

type listView struct {
	Title string
	Items []itemView
}

type itemView struct {
	Name  link
	Text  string
	Words []wordsView
}
