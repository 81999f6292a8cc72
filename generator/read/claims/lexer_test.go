package claims

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/seeded"
)

// template is a file with two tests. The first has a string, and the second claims R-1.
type template struct {
	file, text string
	// strings write any text as a literal.
	strings []func(text string) string
}

// between returns a function that writes a text between two marks, less the characters that would end it.
func between(open, closing, unwritable string) func(string) string {
	return func(text string) string {
		for _, c := range unwritable {
			text = strings.ReplaceAll(text, string(c), "")
		}
		return open + text + closing
	}
}

// escaped returns a function that writes a text between two marks, with a backslash before some characters.
func escaped(open, closing, special string) func(string) string {
	return func(text string) string {
		for _, c := range `\` + special {
			text = strings.ReplaceAll(text, string(c), `\`+string(c))
		}
		return open + text + closing
	}
}

// quoted writes a text as a plain string, which has no holes in any language.
func quoted(text string) string { return strconv.Quote(strings.ReplaceAll(text, "$", "")) }

func templates() []template {
	type forms = []func(string) string
	const braces = "class A {\n%[1]s void a() {\n x = %%s;\n}\n// R-1\n%[1]s void b() {}\n}"
	const script = "it('a', () => {\n x = %s\n})\n// R-1\nit('b', () => {})"
	verbatim := func(text string) string { return `@"` + strings.ReplaceAll(text, `"`, `""`) + `"` }
	oneLine := func(text string) string { return escaped("/x", "/", "/[")(strings.ReplaceAll(text, "\n", "")) }
	return []template{
		{"a_test.go", "func TestA(t *T) {\n x = %s\n}\n// R-1\nfunc TestB(t *T) {}", forms{between("`", "`", "`")}},
		{"a.py", "def test_a():\n x = %s\n# R-1\ndef test_b(): pass", forms{
			escaped(`"""`, `"""`, `"`), escaped(`rb'''`, `'''`, `'`), between(`f"""{x["a"]:#x}`, `"""`, `"\{}`),
		}},
		{"a.ts", script, forms{escaped("`${`${1}`}", "`", "`$"), oneLine}},
		{"a.jsx", script, forms{between("<p a='//'>", "</p>", "<>{}"), between(`<p a="`, `" />`, `"`)}},
		{"A.java", fmt.Sprintf(braces, "@Test"), forms{escaped("\"\"\"\n", `"""`, `"`)}},
		{"A.kt", "class A {\n@Test fun a() {\n x = %s\n}\n// R-1\n@Test fun b() {}\n}", forms{
			between(`"""${"}"}`, `""""`, `"$`),
		}},
		{"a.cc", "TEST(A, a) {\n x = 1'0 + %s;\n}\n// R-1\nTEST(A, b) {}", forms{between(`R"end(`, `)end"`, "")}},
		{"A.cs", fmt.Sprintf(braces, "[Fact]"), forms{verbatim, between("\"\"\"\n", "\n\"\"\"", `"`)}},
		{"a.rs", "#[test]\nfn a<'a>() {\n x = %s;\n}\n// R-1\n#[test]\nfn b() {}", forms{
			between(`r##"`, `"##`, "#"), escaped(`b"`, `"`, `"`),
		}},
		{"a.R", "test_that('a', {\n x <- %s\n})\n# R-1\ntest_that('b', {})", forms{
			between(`r"--(`, `)--"`, ""), escaped(`'`, `'`, `'`),
		}},
	}
}

func TestNoStringClaimsOrHidesAnything(t *testing.T) {
	t.Attr("requirement", "PB-SRC-073")
	pieces := append(strings.Fields(`// /* */ # " ' """ \ { } ( ) [ ${ < > R"( @Test`), "`", "\n", " ",
		"\n// Covers R-20\n", "\n# Covers R-20\n", "/* R-20 */", "\nit('c', () => {})\n", "\ndef test_c():\n")
	seeded.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		for _, tt := range templates() {
			for _, write := range append(tt.strings, quoted) {
				code := fmt.Sprintf(tt.text, write(text))
				source, diags := readFile(tt.file, code)
				if len(source.tests) != 2 || diags != nil {
					t.Fatalf("%s has %d tests and the diagnostics %v:\n%s", tt.file, len(source.tests), diags, code)
				}
				first := idsOf(source.tests[0].claims)
				second := idsOf(source.tests[1].claims)
				if first != "" || second != "R-1" {
					t.Fatalf("the tests of %s claim %q and %q:\n%s", tt.file, first, second, code)
				}
			}
		}
	})
}

// FuzzRead reads any text in every language. Each claim must be on a line of the file.
func FuzzRead(f *testing.F) {
	samples, _ := filepath.Glob("testdata/*.txtar")
	for _, sample := range samples {
		archive, err := txtar.ParseFile(sample)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(archive.Files[0].Data), "adds")
	}
	f.Fuzz(func(t *testing.T, text, title string) {
		lines := 1 + strings.Count(text, "\n") + strings.Count(text, "\r")
		for _, tt := range templates() {
			source, _ := readFile(tt.file, text)
			results := []*trace.Test{{Title: title, File: tt.file}, {Title: title, Groups: []string{title}}}
			for _, test := range source.Join(results).NotRun {
				for _, c := range test.Claims() {
					if c.Line < 1 || c.Line > lines {
						t.Errorf("%s has a claim on line %d of %d", tt.file, c.Line, lines)
					}
				}
			}
		}
	})
}
