package chrome

import (
	"slices"
	"testing"
)

func TestBrowsersAreLookedForWhereEachSystemHasThem(t *testing.T) {
	variables := map[string]string{"HOME": "/Users/ann", "ProgramFiles(x86)": `C:\Program Files (x86)`}
	for system, want := range map[string]string{
		"linux":   "microsoft-edge",
		"darwin":  "/Users/ann/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		"windows": `C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe`,
	} {
		got := candidates(system, func(name string) string { return variables[name] })
		if !slices.Contains(got, want) {
			t.Errorf("%s: got %q, want %q among them", system, got, want)
		}
	}
}

func TestOnlyRootPrintsWithoutTheSandbox(t *testing.T) {
	// Windows has no user IDs, and gives -1.
	for user, want := range map[int]bool{0: true, 1000: false, -1: false} {
		args := arguments("profile", "/a #1/page.html", "page.pdf", user)
		if slices.Contains(args, "--no-sandbox") != want || args[len(args)-1] != "file:///a%20%231/page.html" {
			t.Errorf("user %d: got %q", user, args)
		}
	}
}
