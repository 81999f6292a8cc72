package signoff_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/trace"
)

const header = "| ID | Reason | Owner | Expires |\n|---|---|---|---|\n"

func readWaivers(name, text string) ([]trace.Waiver, trace.Diagnostics) {
	return signoff.ReadWaivers(
		fstest.MapFS{name: {Data: []byte(text)}},
		name,
		trace.Declare([]string{"R-1", "R-2"}),
	)
}

func TestRead(t *testing.T) {
	t.Attr("requirement", "PB-GATE-007")
	const one = "R-1 Known Ada 2027-03-31;"
	for _, tt := range []struct{ name, file, text, want string }{
		{"clean", "w.md", header + "| R-1 | Known | Ada | 2027-03-31 |", one},
		{"none yet", "w.md", "# Waivers\n\nNone.\n", ""},
		{"several IDs", "w.md", header + "| **R-1**, R-2 | Known | Ada | 31 March 2027 |", one + "R-2 Known Ada 2027-03-31;"},
		{"from a spreadsheet", "w.csv", "\ufeffOur waivers;;;\r\n\r\nexpiry date;OWNER;Req ID;reason\r\n" +
			"31.03.2027;Ada;R-1;Known\r\n;;;\r\n", one},
		{"month first", "w.md", header + "| R-1 | Known | Ada | 3/31/2027 |", one},
		{"either first", "w.md", header + "| R-1 | Known | Ada | 03/04/2027 |",
			`w.md:3: error: the date "03/04/2027" is ambiguous`},
		{"no day", "w.md", header + "| R-1 | Known | Ada | never |", `w.md:3: error: "never" is no date`},
		{"no owner", "w.md", header + "| R-1 | Known | | 2027-03-31 |", "w.md:3: error: this waiver has no owner"},
		{"no column", "w.md", "| ID | Reason | Owner |\n|---|---|---|\n| R-1 | Known | Ada |",
			"w.md:1: error: this table has no Expires column"},
		{"twice", "w.md", header + strings.Repeat("| R-1 | Known | Ada | 2027-03-31 |\n", 2),
			"w.md:4: error: R-1 already has a waiver on line 3"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			waivers, diags := readWaivers(tt.file, tt.text)
			got := ""
			for _, w := range waivers {
				got += fmt.Sprintf(
					"%s %s %s %s;",
					w.ID,
					w.Reason,
					w.Owner,
					w.Expires.Format(time.DateOnly),
				)
			}
			if len(diags) > 0 {
				got = diags.Error()
				got = got[:min(len(got), max(1, len(tt.want)))]
			}
			if got != tt.want {
				t.Errorf("got %q (%v), want %q", got, diags, tt.want)
			}
		})
	}
}

func FuzzRead(f *testing.F) {
	f.Add(header + "| R-1, R-2 | Known | Ada | 2027-03-31 |")
	f.Add("ID;Reason;Owner;Expires\nR-1;\"Known;\";Ada;1/1/2027")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"w.md", "w.csv"} {
			waivers, _ := readWaivers(name, text)
			for _, w := range waivers {
				if w.ID == "" || w.Reason == "" || w.Owner == "" || w.Line < 1 {
					t.Errorf("%s gives a waiver with a part missing: %+v", name, w)
				}
			}
		}
	})
}
