package main

import (
	"os/exec"
	"testing"

	"github.com/provedby/provedby/internal/fixture"
)

func TestSharedLinksAreFoundAgain(t *testing.T) {
	binary, err := exec.LookPath("provedby")
	if err != nil {
		t.Fatal(err)
	}
	for project, least := range map[string][2]string{"safety.viz": {"0.65", "0.86"}, "open.csr": {"0.87", "0.95"}} {
		scorer := fixture.Shared(t, "tools/score-suggestions")
		cmd := exec.CommandContext(t.Context(), scorer, binary, fixture.Shared(t, "projects/"+project), least[0], least[1])
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %s, want at least %v (%v)", project, out, least, err)
		}
	}
}
