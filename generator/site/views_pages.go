package site

import "github.com/provedby/provedby/generator/trace"

// The views of the other pages. views.go has the rules that all views follow.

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
	Steps                    []columnView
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
	Tally       tallyView
	Rows        [][]changeView
}

type changeView struct {
	ID, URL, Before, After string
	Text, RemedyHTML       string
	Words                  []trace.Words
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
	Words []trace.Words
}
