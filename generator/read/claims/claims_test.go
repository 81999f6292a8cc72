package claims

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
)

// declared has. In the samples, R-20 stands only where it must not be claimed.
var declared = func() *trace.Declared {
	var requirements []trace.Requirement
	for n := range 20 {
		requirements = append(requirements, trace.Requirement{ID: fmt.Sprint("R-", n+1)})
	}
	return trace.DeclareAll(requirements)
}()

// readFiles reads all files as tests, and those under src/ as code too.
func readFiles(files fstest.MapFS) (*Source, trace.Diagnostics) {
	reg := &registry.Registry{}
	reg.Comments.Tests = []string{"**"}
	if _, err := files.Stat("src"); err == nil {
		reg.Comments.Code = []string{"src"}
	}
	return Read(files, Options{
		Registry: reg, Declared: declared,
		Route:       func(string) []string { return nil },
		IsIgnored:   func(string) bool { return false },
		IsElsewhere: func(name string) bool { return files[name] == nil },
	})
}

func readFile(name, text string) (*Source, trace.Diagnostics) {
	return readFiles(fstest.MapFS{name: {Data: []byte(text)}})
}

func idsOf(claims []trace.Claim) string { return strings.Join(trace.ClaimTexts(claims), " ") }

// checkSample reads an archive of testdata/. It holds source files, a report named "report",
// and under "want" what they come to: a line for each result, test that is not run, link and diagnostic.
func checkSample(t *testing.T, name string) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, lineEnd := range []string{"\n", "\r\n"} {
		files := fstest.MapFS{}
		for _, f := range archive.Files {
			files[f.Name] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(string(f.Data), "\n", lineEnd))}
		}
		want := strings.Split(strings.TrimSpace(string(files["want"].Data)), lineEnd)
		if diff := cmp.Diff(want, describe(t, files)); diff != "" {
			t.Fatalf("with the line end %q (-want +got):\n%s", lineEnd, diff)
		}
	}
}

func describe(t *testing.T, files fstest.MapFS) (lines []string) {
	t.Helper()
	run, err := report.Read("report", strings.NewReader(string(files["report"].Data)))
	if err != nil {
		t.Fatal(err)
	}
	report.Locate(files, "", func(string) bool { return false }, run)
	var results []*trace.Test
	for i := range run.Tests {
		results = append(results, &run.Tests[i])
	}
	source, diags := readFiles(files)
	joined := source.Join(results)
	for i, result := range results {
		lines = append(lines, strings.TrimSpace(result.Title+": "+idsOf(joined.Claims[i])))
	}
	for _, test := range joined.NotRun {
		lines = append(lines, "not run "+test.Title+": "+idsOf(test.Claims()))
	}
	for _, link := range source.CodeLinks {
		lines = append(lines, fmt.Sprintf("link %s:%d: %s", link.File, link.Line, link))
	}
	for _, d := range append(diags, joined.Warnings...).Sorted() {
		lines = append(lines, fmt.Sprintf("%s %s:%d", d.Code, d.File, d.Line))
	}
	return lines
}

func TestEachLanguageTiesItsClaimsToResults(t *testing.T) {
	for _, name := range []string{
		"go", "python", "javascript", "typescript", "java", "kotlin", "googletest", "catch2", "csharp", "rust", "r",
	} {
		t.Run(name, func(t *testing.T) {
			t.Attr("requirement", "PB-SRC-072")
			checkSample(t, name)
		})
	}
}

func TestAClaimOnCodeThatIsCommentedOutProvesNothing(t *testing.T) {
	t.Attr("requirement", "PB-SRC-072")
	checkSample(t, "dead")
}

func TestAPassOfNamesakesProvesOnlyWhatTheyAllClaim(t *testing.T) {
	t.Attr("requirement", "PB-SRC-074")
	checkSample(t, "namesakes")
}

func TestATestHasTheClaimsOfItsProviderAndOfTheClassThatInheritsIt(t *testing.T) {
	t.Attr("requirement", "PB-SRC-081")
	checkSample(t, "shared")
}

func TestAClaimOnNoTestIsReported(t *testing.T) {
	t.Attr("requirement", "PB-SRC-075")
	checkSample(t, "untied")
}

func TestAFailureOutsideAnyTestHasTheClaimsOfItsFile(t *testing.T) {
	t.Attr("requirement", "PB-SRC-074")
	source, _ := readFile("a.test.js", "// R-1\nit('adds', () => {})\n// R-2\nit('pays', () => {})")
	joined := source.Join([]*trace.Test{trace.OutsideFailure(trace.TierUnit, "a.test.js", "")})
	if got := idsOf(joined.Claims[0]); got != "R-1 R-2" || len(joined.NotRun) != 2 {
		t.Errorf("the failure claims %q and leaves %d tests not run, want R-1 R-2 and 2", got, len(joined.NotRun))
	}
}

func TestAFileThatCannotBeReadIsAnError(t *testing.T) {
	t.Attr("requirement", "PB-SRC-076")
	manyClaims := "// Covers " + strings.Repeat("R-1, ", 2000) + "\n\n" + strings.Repeat("it('a', () => {})\n", 1001)
	for _, tt := range []struct{ name, text, want string }{
		{"size", strings.Repeat(" ", maxFileSize+1), "limit of 16 MiB"},
		{"brackets", strings.Repeat("(", maxDepth+1), "limit of 1000"},
		{"holes", strings.Repeat("`${", maxDepth+1), "limit of 1000"},
		{"open markup", strings.Repeat("(<a ", 900), "never closed"},
		{"claims", manyClaims, "limit of 2000000 claims"},
		{"conflict", "it('a', () => {})\n<<<<<<< HEAD\n", "a.js:2: error: the file is in a git conflict"},
	} {
		_, diags := readFile("a.js", tt.text)
		if err := diags.Err(); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %.200v, want %q", tt.name, err, tt.want)
		}
	}
}

func TestAGlobOrAFolderNamesTheFiles(t *testing.T) {
	t.Attr("requirement", "PB-SRC-076")
	files := fstest.MapFS{}
	for name := range strings.FieldsSeq("a.py t/b.py t/c.txt t/u/d.go t/.cache/e.py t/node_modules/f.js .t/g.py") {
		files[name] = &fstest.MapFile{}
	}
	for glob, want := range map[string]string{
		".": "a.py t/b.py t/u/d.go", "t/**": "t/b.py t/u/d.go", "./t/": "t/b.py t/u/d.go", "**/*.py": "a.py t/b.py",
		".t": ".t/g.py", ".t/*": ".t/g.py", "t/b.py": "t/b.py", "gone": "",
	} {
		if got := strings.Join(match(files, glob), " "); got != want {
			t.Errorf("%s matches %q, want %q", glob, got, want)
		}
	}
}

func TestAFileIsReadInAnyEncoding(t *testing.T) {
	t.Attr("requirement", "PB-SRC-076")
	const text = "// R-1\nit('adds', () => {})\n"
	for name, saved := range map[string]string{
		"a byte-order mark": "\ufeff" + text,
		"UTF-16":            "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00",
		"Latin-1":           "// caf\xe9\n\n" + text,
		"carriage returns":  strings.ReplaceAll(text, "\n", "\r"),
	} {
		source, diags := readFile("a.js", saved)
		if got := idsOf(source.ClaimsOf(&trace.Test{File: "a.js", Title: "adds"})); got != "R-1" || diags != nil {
			t.Errorf("with %s, the test claims %q, and the diagnostics are %v", name, got, diags)
		}
	}
}
