package report

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/trace"
)

func TestRefusals(t *testing.T) {
	t.Attr("requirement", "PB-REPORT-009")
	for _, tt := range []struct{ name, text, want string }{
		{"nothing", " \n", "r: error: the report is empty"},
		{"a console log", "ok  \texample.org/p\t0.1s\n", "r: error: this is no test report"},
		{"other XML", "<html></html>", "r:1: error: XML that starts with <html>"},
		{"other JSON", "{\n\"name\": 1}", "r: error: this is no test report"},
		{"cut XML", "<testsuite>\n<testcase name='a'/>", "r:2: error: the report is cut off"},
		{"crossed tags", "<testsuite><testcase name='a'></testsuite>", "r:1: error: the XML is broken"},
		{"cut JSON", "{\"testResults\":\n[", "r:2: error: the report is cut off"},
		{"output inside JSON", "{\"testResults\":\n[\nhello\n\n]}", "r:3: error: the JSON is broken"},
		{"a cut event", goEvents("run TestA") + `{"Act`, "r:2: error: the report is cut off"},
		{"a broken event", goEvents("run TestA") + `{"Action":"fa` + "\n" + goEvents("pass"),
			"r:2: error: this event is broken"},
		{"a package with no end", goEvents("start", "run TestA", "pass TestA"), "package p has no result"},
		{"TAP with no plan", "ok 1\n", "no plan"},
		{"TAP that ends inside a line", "1..1\nok 1 - R-1", "lacks its line end"},
		{"TAP that ends inside braces", "1..1\nok 1 - a {\n", "closing brace"},
		{"an old package with no end", goEvents("run TestA", "fail TestA"), "package p has no result"},
		{"a part of Mocha's lists", `{"passes":[{"title":"a"}]}`, "no test report of a known format"},
		{"an unknown status", jestWith("", `"status":"fine"`), `unknown status "fine"`},
		{"null for a list", `{"testResults":null,"results":null}`, "no test report of a known format"},
		{"results twice", `{"results":null,"results":{"tests":[{}]}}`, "the JSON is broken"},
		{"no status", jestWith("", `"duration":1`), `unknown status ""`},
		{"a Vitest listing", `[{"name":"a","file":"a.js"}]`, "holds no results"},
		{"an evidence set", `{"module":"a","records":[]}`, "stored evidence set"},
		{"an evidence set that names its module last", `{"records":[{"test":"a","status":"pass"}],"module":"a"}`,
			"stored evidence set"},
		{"a robot's model", `<robot name="arm"><link name="base"/></robot>`, "no test report of a known format"},
		{"a Robot test with no status", robotWith(`<test name="a"/>`), `unknown status ""`},
		{"a listing of NUnit's", `<test-run><test-case name="a"/></test-run>`, `unknown status ""`},
		{"NUnit and JUnit", `<test-run/><testsuite><property/></testsuite>`, "both a nunit and a junit"},
		{"messages with no end", runStart + planned("a", 1), "r:5: error: the report is cut off"},
		{"a cut run before a whole one", runStart + runStart + runEnd, "r:3: error: the report is cut off"},
		{"a cut run after a whole one", runStart + runEnd + runStart, "the report is cut off"},
		{"a broken message", runStart + `{"testCase":{` + "\n" + runEnd, "r:3: error: this event is broken"},
		{"a lost message", runStart + tried("a", 1, "PASSED") + runEnd, "r:3: error: a message refers to one"},
		{"a step of unknown status", runStart + planned("a", 1) + tried("a", 1, "FINE") + runEnd, `status "FINE"`},
		{"JSON and XML", jestWith("", `"status":"passed"`) + "\n<testsuite/>", "both a jest and a junit"},
		{"two formats", jestWith("", `"status":"passed"`) + `{"records":[]}`, "both a jest and a testthat"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := Read("r", strings.NewReader(tt.text))
			if _, ok := errors.AsType[trace.Diagnostics](
				err,
			); !ok ||
				!strings.Contains(err.Error(), tt.want) {
				t.Errorf("got %v, want diagnostics with %q", err, tt.want)
			}
		})
	}
}

// endless repeats a text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), max(1, len(p)/len(e)))), nil
}

func TestLimits(t *testing.T) {
	t.Attr("requirement", "PB-REPORT-010")
	for _, tt := range []struct {
		name, start string
		rest        endless
		want        error
	}{
		{"suites", "", "<testsuite>", errDepth},
		{"a tag", "<testsuite name='", "a", errValue},
		{"a string", `{"testResults":[{"name":"`, "a", errValue},
		{"a line", "", "a", errValue},
		{"tests", "<testsuite>", "<testcase name=''/>", errTests},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := Scan(
				"r",
				io.MultiReader(strings.NewReader(tt.start), tt.rest),
				func(*trace.Test) {},
			)
			if err == nil || !strings.Contains(err.Error(), tt.want.Error()) {
				t.Errorf("got %v, want %v", err, tt.want)
			}
		})
	}
}

func TestJSONIsHandedOnBeforeItsEndIsRead(t *testing.T) {
	t.Attr("requirement", "PB-REPORT-016")
	const length = 10_000
	for _, tt := range []struct{ name, start, element, end string }{
		{"Jest", `{"testResults":[`, `{"name":"a.js","assertionResults":[{"title":"a","status":"passed"}]}`, `]}`},
		{"Playwright", `{"config":{},"suites":[`,
			`{"file":"a.js","specs":[{"title":"a","tests":[{"results":[{"status":"passed"}]}]}]}`, `]}`},
		{"testthat", `{"records":[`, `{"test":"a","status":"pass"}`, `]}`},
		{"CTRF", `{"results":{"tests":[`, `{"name":"a","status":"passed"}`, `]}}`},
		{"Mocha", `{"pending":[],"failures":[],"passes":[`, `{"title":"a"}`, `]}`},
		{"Cucumber", `[`, `{"elements":[{"name":"a","steps":[{"result":{"status":"passed"}}]}]}`, `]`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			in := strings.NewReader(
				tt.start + strings.Repeat(tt.element+",\n", length-1) + tt.element + tt.end,
			)
			var unread []int
			if _, err := Scan(
				"r",
				in,
				func(*trace.Test) { unread = append(unread, in.Len()) },
			); err != nil ||
				len(unread) != length {
				t.Fatalf("got %d tests and %v, want %d", len(unread), err, length)
			}
			if int64(unread[0]) < in.Size()/2 {
				t.Errorf(
					"the first test came with only %d of %d bytes unread",
					unread[0],
					in.Size(),
				)
			}
		})
	}
}

func TestEncodingsAndLineEndsChangeNothing(t *testing.T) {
	t.Attr("requirement", formatsID)
	for _, tt := range samples {
		if !utf8.ValidString(tt.text) {
			continue
		}
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).
			NewEncoder().
			String(tt.text)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{wide, "\uFEFF" + tt.text, strings.ReplaceAll(tt.text, "\n", "\r\n")} {
			r, err := Read("r", iotest.OneByteReader(strings.NewReader(text)))
			if err != nil {
				t.Fatalf("%s: %v", tt.name, err)
			}
			if diff := cmp.Diff(tt.want, outline(r)); diff != "" {
				t.Errorf("%s: (-want +got)\n%s", tt.name, diff)
			}
		}
	}
}

// What encoding/xml writes is read back, and is refused wherever it is cut.
func TestJUnitRoundTrip(t *testing.T) {
	t.Attr("requirement", "PB-REPORT-009")
	type testcase struct {
		Name    string  `xml:"name,attr"`
		Failure *string `xml:"failure"`
	}
	type testsuite struct {
		Cases []testcase `xml:"testcase"`
	}
	text := rapid.StringMatching(`a[a-z<>&"'\]= é/]{0,12}z`)
	property := rapid.Custom(func(t *rapid.T) (suite testsuite) {
		for _, name := range rapid.SliceOf(text).Draw(t, "names") {
			suite.Cases = append(
				suite.Cases,
				testcase{name, rapid.Ptr(text, true).Draw(t, "failure")},
			)
		}
		return suite
	})
	for seed := range 40 {
		suite := property.Example(seed)
		data, err := xml.Marshal(suite)
		if err != nil {
			t.Fatal(err)
		}
		var got testsuite
		for _, test := range mustRead(t, string(data)).Tests {
			c := testcase{Name: test.Title}
			if test.Status == trace.Fail {
				c.Failure = new(test.Failure())
			}
			got.Cases = append(got.Cases, c)
		}
		if diff := cmp.Diff(suite, got); diff != "" {
			t.Fatalf("(-want +got)\n%s", diff)
		}
		for end := 0; end < len(data); end += 1 + seed {
			if _, err := Read("r", bytes.NewReader(data[:end])); err == nil {
				t.Fatalf("%s was read", data[:end])
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, tt := range samples {
		f.Add([]byte(tt.text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Read("r", bytes.NewReader(data))
		if err != nil {
			return
		}
		Locate(fstest.MapFS{"tests/a.py": {}}, "/ci", nil, r)
		for _, test := range r.Tests {
			if !test.Status.Valid() || test.Tier == "" || len(test.Failure()) > MaxFailure || !utf8.ValidString(test.Title) ||
				strings.ContainsRune(test.FullTitle()+test.Failure(), '\x1b') ||
				strings.HasPrefix(test.File, "/") {
				t.Errorf("got %+v", test)
			}
		}
	})
}

func TestLoad(t *testing.T) {
	t.Attr("requirement", "PB-REPORT-013")
	dir := t.TempDir()
	for _, name := range []string{"out/1/a.xml", "out/b.xml", "x=[1].xml"} {
		name = filepath.Join(dir, name)
		if err := errors.Join(
			os.MkdirAll(filepath.Dir(name), 0o777),
			os.WriteFile(name, []byte(`<testsuite><testcase name="a"/></testsuite>`), 0o666),
		); err != nil {
			t.Fatal(err)
		}
	}
	reports, err := Load(dir, []string{"api=out/**/*.xml", "api=./out/b.xml", "x=[1].xml"})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range reports {
		got = append(got, r.Tier+" "+r.Tests[0].Tier+" "+r.Name)
	}
	if diff := cmp.Diff(
		[]string{"api api out/1/a.xml", "api api out/b.xml", "unit unit x=[1].xml"},
		got,
	); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	_, err = Load(dir, []string{"none/*.xml", "gone.xml", "out", "text-review=out/b.xml"})
	if ds, _ := errors.AsType[trace.Diagnostics](err); len(ds) != 4 {
		t.Errorf("got %v, want four errors", err)
	}
}
