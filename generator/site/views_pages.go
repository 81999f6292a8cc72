package site

import "github.com/provedby/provedby/generator/trace"

// The views of the other pages. views.go has the rules that all views follow.

type gapsView struct {
	Tally       tallyView
	Rows        [][]gapView
	Count       int
	Failing     []testView
	Waivers     []waiverView
	NoMatrix    []cardView
	Problems    []problemsView
	Orphans     [][]gapView
	OrphanCount int
	Removals    []logView
	Hints       hintsView
}

type gapView struct {
	ID, URL, Module, Verdict string
	TextHTML, RemedyHTML     string
	Steps                    []columnView
	Waiver                   *waiverView
	Candidates               []candidateView
	// Cause is set for a gap that has a gap among its children. Where any has, Causes
	// and Consequences count the gaps without and with one, on the first row of each.
	Cause                *causeView
	Causes, Consequences int
}

// causeView names the gaps below a requirement that are gaps of their own.
type causeView struct {
	Deepest []relativeView
	More    bool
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
	// Count counts each case of a line.
	Tests []testView
	Count int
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
	Tally       tallyView
	Rows        [][]changeView
}

type changeView struct {
	ID, URL, Before, After string
	// Text is the statement as it is written. Words is set where it changed.
	Text, TextHTML, RemedyHTML string
	Steps                      []columnView
	Words                      []trace.Words
	Waiver                     *waiverView
}

type comparisonView struct {
	Name, Before, After string
	// ID and Caption are the two parts of Name. Rows are the requirements that it serves.
	ID, Caption string
	Module      link
	Rows        []relativeView
}

type listView struct {
	Title string
	// Count counts each case of an item.
	Items []itemView
	Count int
}

type itemView struct {
	Name  link
	Text  string
	Words []trace.Words
	Cases *casesView
}
