package markdown

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/provedby/provedby/internal/seeded"
)

func TestTheShortWayForCodeGivesWhatTheParserDoes(t *testing.T) {
	// The two spell a quote differently.
	quotes := strings.NewReplacer("&#34;", "&quot;", "&#39;", "'")
	pieces := strings.Split("`|`|`a_b`|`<b>&amp;`|`\\`|word| |  |\"|'|>|!|#|1.|-|é|\u00a0|\t|\n|*|\\", "|")
	seeded.Check(t, func(t *rapid.T) {
		cell := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "pieces"), "") + "`x`"
		got, ok := onlyCode(cell)
		if want := parsedCell(cell, NoLinks); ok && quotes.Replace(got) != want {
			t.Fatalf("%q gives %q, want %q", cell, got, want)
		}
	})
	if got, _ := onlyCode("a `b<` c"); got != "a <code>b&lt;</code> c" {
		t.Errorf("got %q", got)
	}
}
