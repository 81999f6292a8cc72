package plan

import (
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
)

// findMissing lists the planned tests that no report has. It tells notes of the files that
// have never run and gave no result, which need not hold a test.
func (o *Outcome) findMissing(root string, planned []Witness, notes io.Writer) {
	results, byFile := o.results(root)
	var titled []*trace.Test
	for _, w := range planned {
		if w.promised && filterTitle(w.Test) != "" {
			titled = append(titled, w.Test)
		}
	}
	unmatched := map[*trace.Test]bool{}
	for _, t := range trace.Declare(nil).Match(titled, results).Missing {
		unmatched[t] = true
	}
	for _, w := range planned {
		// A result that names no file may be of any.
		own, fileless := byFile[w.Home()], byFile[""]
		missing := unmatched[w.Test]
		if w.WholeFile {
			missing = own == nil && fileless == nil
		} else if isOnlyInSource(w.Test) {
			isItsResult := func(result *trace.Test) bool { return mayBeResultOf(w.Test, result) }
			missing = !slices.ContainsFunc(own, isItsResult) && !slices.ContainsFunc(fileless, isItsResult)
		}
		if missing && w.promised {
			o.Missing = append(o.Missing, w)
		} else if missing && w.WholeFile {
			_, _ = fmt.Fprintf(notes, "No test of %s ran, and none has run before.\n", w.File)
		}
	}
}

// results makes the reports' files relative to the project, and lists their tests. By
// file, an inherited test is listed under both of its files.
func (o *Outcome) results(root string) (all []*trace.Test, byFile map[string][]*trace.Test) {
	var reports []*report.Report
	for _, r := range o.Reports {
		reports = append(reports, r.Report)
	}
	report.Locate(os.DirFS(root), root, nil, reports...)
	for _, r := range reports {
		for i := range r.Tests {
			all = append(all, &r.Tests[i])
		}
	}
	byFile = map[string][]*trace.Test{}
	homes := homesOf(os.DirFS(root), all)
	for _, t := range all {
		byFile[t.File] = append(byFile[t.File], t)
		if home := homes[heirOf(t)]; home != "" {
			byFile[home] = append(byFile[home], t)
		}
	}
	return all, byFile
}

// mayBeResultOf compares a result with a test's name in source, in which "*" stands for any text.
// Other languages than the planner's report a test under any name that it declares.
func mayBeResultOf(source, result *trace.Test) bool {
	isPackage := path.Ext(source.File) == "" || source.File == "."
	if tree.LanguageOf(source.File) == tree.Other && !isPackage {
		return true
	}
	title := trace.Fold(result.FullTitle())
	lacks := func(piece string) bool { return !strings.Contains(title, trace.Fold(piece)) }
	return !slices.ContainsFunc(strings.Split(source.Title, "*"), lacks)
}
