package report

import (
	"testing"
	"time"
)

func TestTime(t *testing.T) {
	t.Attr("requirement", "PB-REPORT-017")
	const want = "2024-03-05T10:00:00Z"
	suite := func(timestamp string) string { return `<testsuite timestamp="` + timestamp + `"/>` }
	for name, text := range map[string]string{
		"an offset":           suite("2024-03-05T05:00:00-05:00"),
		"an offset, no colon": suite("2024-03-05T11:00:00+0100"),
		"no zone":             suite("2024-03-05T10:00:00.000"),
		"a space":             suite("2024-03-05 10:00:00"),
		"Mocha's XML":         suite("Tue, 05 Mar 2024 10:00:00 GMT"),
		"TestNG 6":            suite("5 Mar 2024 10:00:00 GMT"),
		"TestNG 7":            suite("2024-03-05T10:00:00 UTC"),
		"the earliest suite":  suite("2024-03-05T10:00:09Z") + suite(want) + suite("2024-03-06T00:00:00Z"),
		"placeholders":        suite("0001-01-01T00:00:00Z") + suite(want) + suite("1970-01-01T00:00:00") + suite(""),
		"a case":              `<testsuite><testcase name="a" timestamp="` + want + `"/></testsuite>`,
		"TRX":                 `<TestRun><Times start="2024-03-05T12:00:00.0000000+02:00"/></TestRun>`,
		"TRX's result":        `<TestRun><Results><UnitTestResult startTime="` + want + `"/></Results></TestRun>`,
		"Jest":                `{"startTime":1709632800000,"testResults":[]}`,
		"Playwright":          `{"config":{},"suites":[],"stats":{"startTime":"` + want + `"}}`,
		"older Playwright":    playwrightWith(`{"results":[{"status":"passed","startTime":"` + want + `"}]}`),
		"Mocha":               `{"stats":{"start":"` + want + `"},"pending":[],"failures":[],"passes":[]}`,
		"CTRF": `{"timestamp":"2024-04-01T00:00:00Z",
			"results":{"summary":{"start":1709632800000},"tests":[]}}`,
		"CTRF in seconds":    `{"results":{"summary":{"start":1709632800},"tests":[]}}`,
		"CTRF with no start": `{"timestamp":"` + want + `","results":{"summary":{"start":0},"tests":[]}}`,
		"Cucumber for Java":  `[{"elements":[{"name":"a","start_timestamp":"` + want + `"}]}]`,
		"Robot 7":            robotWith(`<status start="2024-03-05T10:00:00.000123"/>`),
		"Robot 3":            robotWith(`<status starttime="N/A"/><status starttime="20240305 10:00:00.012"/>`),
		"NUnit":              `<test-run start-time="2024-03-05 10:00:00Z"/>`,
		"xUnit.net":          `<assemblies><assembly run-date="2024-03-05" run-time="10:00:00"/></assemblies>`,
		"Cucumber Messages":  `{"testRunStarted":{"timestamp":{"seconds":"1709632800"}}}` + "\n" + runEnd,
		"go test, built first": `{"Action":"build-output"}` + "\n" +
			`{"Time":"` + want + `","Action":"pass","Package":"p"}`,
	} {
		t.Run(name, func(t *testing.T) {
			if got := mustRead(t, text).Time.Format(time.RFC3339); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
	for _, text := range []string{
		suite("1970-01-01T01:00:00"), suite("yesterday"), suite("NaN"), suite("1e30"), "1..0\n", goEvents("pass"),
		`{"startTime":{},"testResults":[]}`,
	} {
		if got := mustRead(t, text).Time; !got.IsZero() {
			t.Errorf("%s: got %s, want no time", text, got)
		}
	}
}
