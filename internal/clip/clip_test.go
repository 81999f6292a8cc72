package clip

import "testing"

func TestTextCutsBetweenCharacters(t *testing.T) {
	for n, want := range []string{"…", "c…", "ca…", "caf…", "caf…", "café", "café"} {
		if got := Text("café", n); got != want {
			t.Errorf("in %d bytes: got %q, want %q", n, got, want)
		}
	}
}
