package site

// The views of the Trace page. views.go has the rules that all views follow.

type traceView struct {
	Levels []levelView
	Tree   []branchView
	// Tally counts the requirements that the tree shows, and Linked those that it could.
	Tally  tallyView
	Linked int
	// Unlinked counts the requirements of kinds that have no parents or children.
	Unlinked int
}

// levelView is a level, or all from First to Last. Its picture is 1,000 units wide.
type levelView struct {
	First, Last int
	Name        string
	Tally       tallyView
	// Tested counts those that have a test of their own, and Parentless those with no parent.
	Tested, Parentless int
	Bar                []spanView
	// Bands lead down to the next level.
	Bands []bandView
}

type spanView struct {
	Verdict  string
	X, Width int
}

// bandView joins the children of one verdict to their parents of one verdict.
type bandView struct {
	Parents, Children spanView
	Links             int
}

// branchView is a line of the tree.
type branchView struct {
	ID, URL, Verdict, Text string
	// Note counts its own tests, and the children that are not shown.
	Note string
	// Earlier links the line where it stands first, with its children.
	Earlier  string
	Open     bool
	Children []branchView
}
