package report

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/trace"
)

// nunitWith has one fixture, with those attributes and that body.
func nunitWith(attributes, body string) string {
	return `<test-run result="Passed"><test-suite type="Assembly" name="Shop.dll">` +
		`<test-suite type="TestFixture" fullname="Shop.CartTests(1)" ` + attributes + `>` + body +
		`</test-suite></test-suite></test-run>`
}

func nunitCase(name, result string) string {
	return `<test-case name="` + name + `" result="` + result + `"/>`
}

func xunitWith(body string) string {
	return `<assemblies><assembly environment="64-bit .NET" total="1">` + body + `</assembly></assemblies>`
}

const (
	fixture   = "|Shop.CartTests(1)"
	xunitPass = `<collection><test name="Shop.CartTests.Adds(n: 1)" type="Shop.CartTests" result="Pass"/></collection>`
	xunitAdds = "pass |Shop.CartTests › Adds(n: 1)"
)

var dotnetSamples = []sample{
	{formatsID, "NUnit",
		nunitWith(`result="Failed" site="Child"`, nunitCase("a", "Passed")+
			`<test-suite type="ParameterizedMethod" name="b" result="Failed">`+nunitCase("b(1)", "Failed")+`</test-suite>`),
		[]string{"pass " + fixture + " › a", "fail " + fixture + " › b(1)"}},
	{provesID, "NUnit's other results",
		nunitWith("", nunitCase("a", "Skipped")+nunitCase("b", "Inconclusive")+nunitCase("c", "Warning")),
		[]string{"skip " + fixture + " › a", "skip " + fixture + " › b", "skip " + fixture + " › c"}},
	{outsideID, "a failed OneTimeSetUp",
		nunitWith(`result="Failed" label="Error" site="SetUp"`, nunitCase("a", "Failed")),
		[]string{"fail " + fixture + " › a"}},
	{outsideID, "a failed OneTimeTearDown beside a failed test",
		nunitWith(`result="Failed" label="Error" site="TearDown"`, nunitCase("a", "Failed")),
		[]string{"fail " + fixture + " › a", "error " + fixture}},
	{outsideID, "a fixture that fails though no test does",
		nunitWith(`result="Failed"`, nunitCase("a", "Passed")),
		[]string{"pass " + fixture + " › a", "error " + fixture}},
	{outsideID, "a SetUpFixture's teardown is the whole run's",
		`<test-run result="Failed"><test-suite type="SetUpFixture" fullname="Shop.All" result="Failed" site="TearDown">` +
			nunitCase("a", "Passed") + `</test-suite></test-run>`,
		[]string{"pass |a", "error |"}},
	{unendedID, "a cancelled run",
		`<test-run result="Failed" label="Cancelled"><test-suite type="Assembly" result="Failed" label="Cancelled">` +
			nunitCase("a", "Failed") + `</test-suite></test-run>`,
		[]string{"fail |a", "error |"}},

	{formatsID, "xUnit.net",
		xunitWith(xunitPass + `<collection><test name="it pays" type="Till" source-file="Till.cs" result="Fail"/>` +
			`<test name="b" result="Skip"><source-file>B.cs</source-file></test><test name="c" result="NotRun"/>` +
			`<test name="d" result="Unknown"/></collection>`),
		[]string{xunitAdds, "fail Till.cs|Till › it pays", "skip B.cs|b", "skip |c", "skip |d"}},
	{outsideID, "xUnit.net's cleanups",
		xunitWith(`<errors><error type="test-class-cleanup" name="Shop.CartTests"><failure/></error>` +
			`<error type="test-collection-cleanup" name="Database"/></errors>` + xunitPass),
		[]string{xunitAdds, "error |Shop.CartTests", "error |"}},
	{unendedID, "an assembly that crashed",
		`<assemblies><assembly environment="64-bit .NET">` + xunitPass + `</assembly></assemblies>`,
		[]string{xunitAdds, "error |"}},
}

func TestNUnitTestsInheritCategoriesAndProperties(t *testing.T) {
	t.Attr("requirement", "PB-REPORT-007")
	property := func(name, value string) string {
		return `<properties><property name="` + name + `" value="` + value + `"/></properties>`
	}
	r := mustRead(t, nunitWith("", property("Category", "R-1")+property("_PID", "7")+property("Story", "R-2")+
		`<test-case name="a" result="Passed">`+property("Category", "R-3")+property("Author", "R-4")+`</test-case>`+
		nunitCase("b", "Passed")))
	Locate(fstest.MapFS{"Shop/CartTests.cs": {}}, "", nil, r)
	second := trace.Test{
		Tier: "unit", Title: "b", Groups: []string{"Shop.CartTests(1)"}, File: "Shop/CartTests.cs", Status: trace.Pass,
		Details: trace.Details{Tags: []string{"R-1"}, Annotations: []trace.Annotation{{Type: "Story", Value: "R-2"}}}.OrNil(),
	}
	first := second
	first.Title = "a"
	first.SetTags([]string{"R-1", "R-3"})
	first.SetAnnotations([]trace.Annotation{{Type: "Story", Value: "R-2"}, {Type: "Author", Value: "R-4"}})
	diff := cmp.Diff([]trace.Test{first, second}, r.Tests)
	if diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestXUnitTraitsAreAnnotations(t *testing.T) {
	t.Attr("requirement", "PB-REPORT-007")
	r := mustRead(t, xunitWith(`<test name="a" result="Fail"><traits><trait name="Requirement" value="R-1"/></traits>`+
		`<failure><message>no</message><stack-trace>at a</stack-trace></failure></test>`+xunitPass))
	want := []trace.Annotation{{Type: "Requirement", Value: "R-1"}}
	if !slices.Equal(r.Tests[0].Annotations(), want) || r.Tests[0].Failure() != "no\nat a" ||
		r.Tests[1].Annotations() != nil {
		t.Errorf("got %+v, want the trait and the failure on the first test alone", r.Tests)
	}
}
