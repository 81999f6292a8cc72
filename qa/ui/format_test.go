package ui

import (
	"fmt"
	"testing"

	"github.com/provedby/provedby/qa"
)

func TestFormats(t *testing.T) {
	for _, tt := range []struct{ got, want any }{
		{duration(0), ""}, {duration(0.0002), "1 ms"}, {duration(0.9999), "1 s"}, {duration(2.54), "2.5 s"},
		{duration(59.6), "1 min"},
		{duration(70), "1 min 10 s"}, {duration(3600), "1 h"}, {duration(4200), "1 h 10 min"},
		{count(1, "test"), "1 test"}, {count(1002003, "test"), "1,002,003 tests"},
		{percent(0.001), "1%"}, {percent(0.14), "14%"},
		{sentence("the job failed"), "The job failed."}, {sentence("main has changes."), "main has changes."},
		{sentence(""), "."},
		{words("run `a <b>` or ` alone"), "run <code>a &lt;b&gt;</code> or ` alone"},
		{segments([]qa.Facet{{ID: "verified", Count: 3}, {ID: "retired", Count: 9}, {ID: "failing", Count: 1}}),
			"[{verified 0 74.75} {failing 74.75 25.25}]"},
	} {
		if got := fmt.Sprint(tt.got); got != tt.want {
			t.Errorf("got %q, want %q", got, tt.want)
		}
	}
}

func TestSignInLeadsOnlyToThisHost(t *testing.T) {
	for _, next := range []string{
		"", "tests", "//other.example", `/\other.example`, "/\t/other.example", "https://other.example/", "*",
	} {
		if got := ownPage(next); got != "/behaviour" {
			t.Errorf("ownPage(%q) = %q, want /behaviour", next, got)
		}
	}
}
