package imports

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAnImportIsFoundAfterAnyLine(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-034")
	pieces := strings.Fields(`from import as . a * ( ) , / "a.b" 'x' f"{a}/b" import_module exec ; #`)
	line := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12)
	for seed := range 2000 {
		text := strings.Join(line.Example(seed), " ") + " ;\npass\nfrom ..shop import cart\n"
		if got := parseModule("a.py", text).imports; !slices.Contains(got, "..shop.cart") {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func FuzzPython(f *testing.F) {
	f.Add("from . import (a as b,\n c)\nimport d.e\nimport_module('f')\nroot / 'g' / f'{h}/i'")
	f.Fuzz(func(t *testing.T, text string) {
		m := parseModule("a.py", text)
		if slices.Contains(slices.Concat(m.imports, m.names, m.paths), "") {
			t.Errorf("got an empty name in %+v", m)
		}
	})
}
