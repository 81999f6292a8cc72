package signoff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// ManualTests returns the tests of protocols, each with the result of its latest date.
func ManualTests(protocols []*Protocol, declared *trace.Declared) (tests []*trace.Test) {
	var rows []*protocolRow
	for _, p := range protocols {
		rows = append(rows, p.rows...)
	}
	for _, ofTest := range byTest(rows) {
		if !isCaption(ofTest) {
			tests = append(tests, standingTests(ofTest, declared)...)
		}
	}
	return tests
}

// isCaption reports whether the rows of a test are a lone one with no requirement, result or
// tester, such as a heading or a total among the tests.
func isCaption(rows []*protocolRow) bool {
	return len(rows) == 1 && len(rows[0].ids) == 0 && rows[0].Status == "" && rows[0].Tester == ""
}

// tie is what makes rows one test: a name, with a table or with a requirement. So two
// protocols can each have a TC-1, and neither hides the other.
type tie struct {
	name, id string
	table    *table.Table
}

// byTest groups rows by their test, in the order in which they were written.
func byTest(rows []*protocolRow) (tests [][]*protocolRow) {
	groups := newGroups(len(rows))
	firstWith := map[tie]int{}
	join := func(row int, t tie) {
		if first, known := firstWith[t]; known {
			groups.join(first, row)
		} else {
			firstWith[t] = row
		}
	}
	for i, row := range rows {
		name := strings.ToLower(row.test)
		join(i, tie{name: name, table: row.table})
		for _, cited := range row.ids {
			join(i, tie{name: name, id: withoutRevision(cited)})
		}
	}
	places := map[int]int{}
	for i, row := range rows {
		first := groups.first(i)
		if first == i {
			places[i] = len(tests)
			tests = append(tests, nil)
		}
		tests[places[first]] = append(tests[places[first]], row)
	}
	return tests
}

// withoutRevision takes the revision off one of OpenFastTrace's IDs.
func withoutRevision(cited string) string {
	if strings.Count(cited, "~") != 2 {
		return cited
	}
	return cited[:strings.LastIndexByte(cited, '~')]
}

// groups holds, for each number, an earlier one of its group, or itself.
type groups []int

func newGroups(size int) groups {
	g := make(groups, size)
	for i := range g {
		g[i] = i
	}
	return g
}

func (g groups) first(i int) int {
	for g[i] != i {
		g[i] = g[g[i]] // the next search is shorter
		i = g[i]
	}
	return i
}

func (g groups) join(a, b int) {
	a = g.first(a)
	b = g.first(b)
	g[max(a, b)] = min(a, b)
}

// lastRuns holds the last day on which a test passed or failed: at all, in each step, and for each ID.
type lastRuns struct {
	ofTest       string
	ofStep, ofID map[string]string
}

func lastRunsOf(rows []*protocolRow) lastRuns {
	last := lastRuns{ofStep: map[string]string{}, ofID: map[string]string{}}
	for _, row := range rows {
		if row.Status != trace.Pass && row.Status != trace.Fail {
			continue // a test that was not run again keeps its failure
		}
		last.ofTest = max(last.ofTest, row.runDate)
		last.ofStep[row.step] = max(last.ofStep[row.step], row.runDate)
		for _, cited := range row.ids {
			id := withoutRevision(cited)
			last.ofID[id] = max(last.ofID[id], row.runDate)
		}
	}
	return last
}

// replace reports whether a later run takes the place of a row. A run may take days,
// so one step never replaces another. A row with no date cannot be put in order.
func (last lastRuns) replace(row *protocolRow) bool {
	day := last.ofTest
	if row.step != "" {
		day = max(last.ofStep[row.step], last.ofStep[""])
	}
	return row.runDate != "" && row.runDate < day
}

// standingTests returns the test of some rows. A second one holds the earlier
// failures of the requirements that no later run names.
func standingTests(rows []*protocolRow, declared *trace.Declared) []*trace.Test {
	inheritIDs(rows)
	last := lastRunsOf(rows)
	standing := slices.DeleteFunc(slices.Clone(rows), last.replace)
	test := manualTest(standing)
	var unmended []*protocolRow
	for _, row := range rows {
		if !last.replace(row) {
			continue
		}
		test.Manual().Earlier = append(test.Manual().Earlier, row.ManualRow)
		left := *row
		left.ids = slices.DeleteFunc(slices.Clone(row.ids), func(cited string) bool {
			id := withoutRevision(cited)
			_, isDeclared := declared.Index(id)
			return !isDeclared || last.ofID[id] > row.runDate
		})
		if row.Status == trace.Fail && len(left.ids) > 0 {
			unmended = append(unmended, &left)
		}
	}
	if unmended == nil {
		return []*trace.Test{test}
	}
	return []*trace.Test{test, manualTest(unmended)}
}

// inheritIDs gives a row that names no requirement those of the test's row before it.
func inheritIDs(rows []*protocolRow) {
	for i := 1; i < len(rows); i++ {
		if len(rows[i].ids) == 0 {
			rows[i].ids = rows[i-1].ids
		}
	}
}

// manualTest returns the test that some rows make. It is at the worst of them, and has its status.
func manualTest(rows []*protocolRow) *trace.Test {
	worst := rows[0]
	manual := &trace.Manual{}
	var ids, testers []string
	for _, row := range rows {
		if harm(row.Status) > harm(worst.Status) {
			worst = row
		}
		manual.Rows = append(manual.Rows, row.ManualRow)
		manual.Date = max(manual.Date, row.Date)
		ids = append(ids, row.ids...)
		if row.Tester != "" {
			testers = append(testers, row.Tester)
		}
	}
	manual.Tester = strings.Join(distinct(testers), ", ")
	return &trace.Test{
		Tier: trace.TierManual, Title: worst.test, File: worst.File, Origin: worst.File, Line: worst.Line,
		Status: cmp.Or(worst.Status, trace.Skip), NotRun: worst.Status == "", IDs: distinct(ids),
		Details: trace.Details{Manual: manual}.OrNil(),
	}
}

// harm is higher for a row with a worse status.
func harm(status trace.Status) int {
	return slices.Index([]trace.Status{trace.Pass, trace.Skip, "", trace.Fail}, status)
}

// distinct keeps the first of each word.
func distinct(words []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(words, func(word string) bool {
		repeated := seen[word]
		seen[word] = true
		return repeated
	})
}
