package registry

import (
	"slices"
	"testing"
	"testing/fstest"
)

func TestAWatcherSeesAHiddenMount(t *testing.T) {
	t.Attr("requirement", "PB-SITE-124")
	const text = "modules: [{module: app}]\nmounts: {demo: app/.output/public}\n"
	reg, diags := Read(fstest.MapFS{"provedby.yaml": {Data: []byte(text)}}, "")
	if reg == nil {
		t.Fatal(diags)
	}
	if got := reg.PathNames(); !slices.Contains(got, ".output") {
		t.Errorf("PathNames() = %q, want .output among them", got)
	}
}
