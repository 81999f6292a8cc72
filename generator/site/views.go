package site

// The views are what the theme reads under hugo.Data.provedby. A build hands
// them to Hugo as they are, and --emit writes them as JSON, so they have no
// methods and no tags: a template must not be able to tell the two apart.
// A field whose name ends in HTML is rendered Markdown, with users' HTML
// escaped. A field named URL is relative to the page, or absolute; one named
// Path is relative to the site's root. A word diff is a list of runs of words,
// each with Text, Removed and Added.

// siteView is what every page knows.
type siteView struct {
	Title, Description, Version string
	RepoURL, HubURL             string
	// Tier is the channel: release, dev, pr or empty. PR is the pull request's number.
	Tier string
	PR   int
	// Release is set for a release that has a version.
	Release *releaseView
	// Results says where the results come from. Tree is clean, dirty or empty.
	Results, Tree string
	// Commit is the one that was judged, or empty.
	Commit               string
	HasChanges, HasTrace bool
	// ChangesPath is that of the Changes page, if there is one.
	ChangesPath string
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
	Prototype          bool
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
	// ID is the row that a screenshot is named after, if it serves that row.
	ID string
}

type headingView struct {
	Anchor, Text string
	Nested       bool
}
