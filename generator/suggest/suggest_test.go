package suggest_test

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/suggest"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// sample is a project with the modules a and b.
type sample fstest.MapFS

func newSample(rows ...string) sample {
	s := sample{}
	s.put("provedby.yaml", "modules: [{module: a, matrix: a.md}, {module: b, matrix: b.md}]")
	const header = "| ID | Requirement | Evidence Type |\n|---|---|---|\n"
	s.put("a.md", header+"| "+strings.Join(rows, " |\n| ")+" |\n")
	s.put("b.md", header+"| B-1 | Nothing alike. | |\n")
	return s
}

func (s sample) put(name, text string) { s[name] = &fstest.MapFile{Data: []byte(text)} }

// store writes a module's results, each as "TITLE" or "TITLE|FILE|TIER|STATUS".
func (s sample) store(module string, tests ...string) sample {
	var records []map[string]any
	for _, test := range tests {
		parts := []string{"", "", "unit", "pass"}
		copy(parts, strings.Split(test, "|"))
		records = append(records, map[string]any{"test": parts[0], "file": parts[1], "suite": parts[2], "status": parts[3]})
	}
	data, _ := json.Marshal(map[string]any{"module": module, "records": records})
	s.put("docs/evidence/"+module+"/evidence.json", string(data))
	return s
}

func (s sample) load(t interface{ Fatal(...any) }) *project.Project {
	p, err := project.Load(fstest.MapFS(s), project.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// ranked lists the candidates of A-1.
func (s sample) ranked(t *testing.T) []suggest.Candidate {
	p := s.load(t)
	return suggest.New(p).For(p.Requirement("A-1"), 5)
}

func (s sample) expect(t *testing.T, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, view.Map(s.ranked(t), suggest.Candidate.String)); diff != "" {
		t.Errorf("the candidates of A-1 (-want +got):\n%s", diff)
	}
}

func TestWordsMatchHoweverTheyAreWritten(t *testing.T) {
	t.Attr("requirement", "PB-ADOPT-002")
	for _, tt := range []struct{ statement, title, words string }{
		{"An expired coupon is refused.", "TestRefusesExpiredCoupons", "coupon expired refused"},
		{"It reads an HTTP header.", "test_parseHTTPHeader2", "header http"},
		{"Each ID is unique.", "TestIDsDiffer", "id"},
		{"See [the limit](https://a.test/logo).", "limits", "limit"},
		{"Der Gutschein für Ärzte.", "ÄRZTE", "ärzte"},
		{"Die Größe ändern.", "a\u0308ndern", "ändern"},
		{"期限切れのクーポン", "期限を確認する", "期限"},
	} {
		found := newSample("A-1 | "+tt.statement+" | ").store("a", "draws the logo", tt.title).ranked(t)
		if len(found) != 1 || found[0].Title != tt.title {
			t.Errorf("%q has the candidates %v, want only %q", tt.statement, found, tt.title)
			continue
		}
		words := strings.Fields(tt.words)
		if !cmp.Equal(set(found[0].Words), set(words)) {
			t.Errorf("%q matches %v, want %v", tt.title, found[0].Words, words)
		}
	}
}

func set(words []string) map[string]bool {
	set := map[string]bool{}
	for _, word := range words {
		set[word] = true
	}
	return set
}

func TestWhatStandsAroundATitleCounts(t *testing.T) {
	t.Attr("requirement", "PB-ADOPT-003")
	const row = "A-1 | Totals include tax. | "
	t.Run("module", func(t *testing.T) {
		newSample(row).store("b", "tax one").store("a", "tax two").expect(t, "tax two", "tax one")
	})
	t.Run("tier", func(t *testing.T) {
		newSample(row+"e2e").store("a", "tax one", "tax two||browser").expect(t, "tax two", "tax one")
	})
	t.Run("file", func(t *testing.T) {
		newSample(row).store("a", "one|src/logo.test.js", "two|src/tax.test.js").expect(t, "two")
	})
	t.Run("code", func(t *testing.T) {
		s := newSample(row).store("a", "TestOne|cart", "TestTwo|cart", "test_three|t.py", "test_four|t.py")
		s.put("cart/a_test.go", "package cart\nfunc TestOne(t *testing.T) {\n\tdraw()\n}\n"+
			"func TestTwo(t *testing.T) {\n\ttotalWithTax()\n}")
		s.put("t.py", "# Of the tax,\n# and more.\ndef test_three():\n    pass\n\ndef test_four():\n    pass\n")
		s.expect(t, "TestTwo", "test_three")
	})
	t.Run("a rival", func(t *testing.T) {
		s := newSample(row, "A-2 | Other. | ", "A-3 | Tax one. | ", "A-4 | Two, of many other things. | ")
		s.store("a", "tax one", "tax two").expect(t, "tax two", "tax one")
	})
	t.Run("links", func(t *testing.T) {
		s := newSample(row).store("a", "tax one|x.js", "tax two|y.js", "A-1 totals include tax|y.js")
		s.expect(t, "tax two", "tax one")
	})
}

func TestCasesAreOneCandidate(t *testing.T) {
	t.Attr("requirement", "PB-ADOPT-004")
	tests := []string{"test_tax[bad]||unit|fail", "TestAll", "TestAll/logo", "TestAll/menu", "TestAll/totals"}
	for i := range 200 {
		tests = append(tests, fmt.Sprintf("test_tax[%d]", i))
	}
	s := newSample("A-1 | Tax is in the totals. | ").store("a", tests...)
	s.expect(t, "TestAll/totals", "test_tax (201 cases)")
	if whole := s.ranked(t)[1]; whole.Status != trace.Fail || !cmp.Equal(whole.Failing, []string{"test_tax[bad]"}) {
		t.Errorf("the cases are %s with the failures %v, want the one failure", whole.Status, whole.Failing)
	}
}

func TestAnyTextRanksAlikeFromManyCallers(t *testing.T) {
	t.Attr("requirement", "PB-ADOPT-002")
	pieces := []string{"tax", "Total", "URLs", "the", "2", " ", "_", "/", "[", "]", "é", "\u0301", "期", "限", "](", "ǅ"}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8), func(parts []string) string {
		return "x" + strings.Join(parts, "")
	})
	rapid.Check(t, func(t *rapid.T) {
		s := newSample("A-1 | "+text.Draw(t, "one")+" | ", "A-2 | "+text.Draw(t, "two")+" | ")
		p := s.store("a", rapid.SliceOfN(text, 1, 12).Draw(t, "titles")...).load(t)
		index := suggest.New(p)
		found := make([][]suggest.Candidate, 3)
		var callers sync.WaitGroup
		for i := range found {
			callers.Go(func() { found[i] = index.For(p.Requirement("A-1"), 4) })
		}
		callers.Wait()
		last := 1.0
		for i, c := range found[0] {
			if !(c.Score >= 0 && c.Score <= last) || len(c.Words) == 0 || i >= 4 {
				t.Errorf("candidate %d is %+v, after the score %v", i, c, last)
			}
			last = c.Score
		}
		if !reflect.DeepEqual(found[0], found[1]) || !reflect.DeepEqual(found[0], found[2]) {
			t.Errorf("the callers got %v", found)
		}
	})
}
