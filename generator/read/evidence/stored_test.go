package evidence

import (
	"io/fs"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/internal/fixture"
)

func TestEachStoredFormatIsReadWhole(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-025")
	stored := os.DirFS(fixture.Repo("testdata/stored"))
	for version, want := range map[string]struct {
		hashes   int
		external []string
	}{"v1": {}, "v2": {1, []string{"device/works.test.js"}}} {
		name := version + "/project/docs/evidence/app/evidence.json"
		set, diags := Read(stored, name, "app")
		text, err := fs.ReadFile(stored, name)
		if set == nil || err != nil {
			t.Fatal(diags, err)
		}
		if len(set.Hashes) != want.hashes || !cmp.Equal(set.External, want.external) {
			t.Errorf(
				"%s has the hashes %v and the external files %v, want %v",
				version,
				set.Hashes,
				set.External,
				want,
			)
		}
		if diff := cmp.Diff(string(encode(t, set)), string(text)); diff != "" {
			t.Errorf("%s (-written again +stored)\n%s", version, diff)
		}
	}
}
