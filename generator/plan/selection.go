package plan

import (
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

const (
	// selectionMark names the format, and keeps a selection from starting with "-".
	selectionMark = "s1_"
	// maxSelection bounds what a selection inflates to.
	maxSelection = 16 << 20
)

// selectedFile is the tests of one file. With no titles, it is all of them.
type selectedFile struct {
	Tier   string   `json:"k"`
	File   string   `json:"f"`
	Titles []string `json:"t,omitempty"`
	// Heir is the class that inherits the tests from File.
	Heir  string `json:"h,omitempty"`
	whole bool
}

// EncodeSelection writes tests as letters, digits, "_" and "-" alone, which no
// shell and no template can misread. It names files and titles and never a
// command. With wholeFiles it leaves the titles out, as it does for a test that
// has none.
func EncodeSelection(tests []*trace.Test, wholeFiles bool) (string, error) {
	tests = slices.SortedFunc(slices.Values(tests), func(a, b *trace.Test) int {
		return cmp.Or(cmp.Compare(a.Tier, b.Tier), cmp.Compare(a.File, b.File),
			cmp.Compare(heirOf(a), heirOf(b)), cmp.Compare(filterTitle(a), filterTitle(b)))
	})
	var files []*selectedFile
	var file *selectedFile
	for _, t := range tests {
		if !fs.ValidPath(t.File) {
			return "", fmt.Errorf("the file of test %q is unknown", t.Title)
		}
		if file == nil || file.File != t.File || file.Tier != t.Tier || file.Heir != heirOf(t) {
			// A test with no title is sorted first.
			file = &selectedFile{Tier: t.Tier, File: t.File, Heir: heirOf(t), whole: wholeFiles || filterTitle(t) == ""}
			files = append(files, file)
		}
		if !file.whole {
			file.Titles = append(file.Titles, t.Title)
		}
	}
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.BestCompression) // it fails only for a bad level
	err := errors.Join(json.MarshalWrite(w, files, jsontext.AllowInvalidUTF8(true)), w.Close())
	return selectionMark + base64.RawURLEncoding.EncodeToString(packed.Bytes()), err
}

// filterTitle is the title by which a runner is asked for a test, or "" where
// only its whole file can be.
func filterTitle(t *trace.Test) string {
	if t.Outside || isOnlyInSource(t) {
		return ""
	}
	return t.Title
}

// isOnlyInSource reports whether a test is known by its claims in source alone. A runner
// may give it another title, as it does to each case of a table.
func isOnlyInSource(t *trace.Test) bool { return t.NotRun && len(t.Claims()) > 0 }

// DecodeSelection reads what EncodeSelection wrote. A test with no title stands
// for its whole file.
func DecodeSelection(selection string) ([]*trace.Test, error) {
	text, marked := strings.CutPrefix(strings.Join(strings.Fields(selection), ""), selectionMark)
	packed := base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(text))
	var files []selectedFile
	err := json.UnmarshalRead(io.LimitReader(flate.NewReader(packed), maxSelection), &files)
	if !marked || err != nil || len(files) == 0 {
		return nil, fmt.Errorf("%w: the selection is cut off, or is none; "+
			"pass the value that the dispatch sent, with its parts joined in order", ErrRequest)
	}
	var tests []*trace.Test
	for _, f := range files {
		if !fs.ValidPath(f.File) || strings.ContainsAny(f.File, "\\\x00") {
			return nil, fmt.Errorf("%w: the selection names %q, which is outside the project", ErrRequest, f.File)
		}
		if len(f.Titles) == 0 {
			f.Titles = []string{""}
		}
		for _, title := range f.Titles {
			test := &trace.Test{Tier: f.Tier, File: f.File, Title: title}
			if f.Heir != "" {
				test.Groups = []string{f.Heir}
			}
			tests = append(tests, test)
		}
	}
	return tests, nil
}

// PlanSelection gives the tests and the commands of what EncodeSelection wrote.
// It needs no catalog, so it can name tests that no evidence has yet.
func (p *Planner) PlanSelection(r *registry.Registry, selection string) (*Plan, error) {
	tests, err := DecodeSelection(selection)
	if err != nil {
		return nil, err
	}
	t, err := tree.Read(p.root)
	if err != nil {
		return nil, err
	}
	lines := newCommands(r, t, p.runners.In(t), false)
	membership := NewMembership(r)
	homes := homesOf(t, tests)
	result := &Plan{TotalTests: len(tests)}
	reasons := []string{"it is in the selection"}
	var faults []string
	for _, test := range tests {
		w := newWitness(test, test.Key().ID(), test.Title, reasons)
		w.InheritedIn = homes[heirOf(test)]
		w.Rank = RankNamed
		w.promised = true
		result.Tests = append(result.Tests, w)
		ids := membership.Suites(test)
		want := wanted{file: w.Home(), tier: test.Tier, titles: []string{test.Title}, inFile: uncounted}
		for n, s := range r.Suites {
			if slices.Contains(ids, s.ID) {
				want.suites = append(want.suites, n)
			}
		}
		switch {
		case len(faults) == maxReasons:
		case !t.Has(w.Home()):
			faults = appendNew(faults, fmt.Sprintf(
				"%q is not in this checkout; run the selection on the commit that it was made for", w.Home()))
		case !lines.add(want):
			faults = appendNew(faults, fmt.Sprintf("no command is known for %q; give its suite a `run:`", w.Home()))
		}
	}
	if faults != nil {
		return nil, fmt.Errorf("%w: %s", ErrRequest, strings.Join(faults, "\n"))
	}
	result.Commands = lines.list()
	return result, nil
}
