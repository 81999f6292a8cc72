package publish

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/mod/semver"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/internal/seeded"
)

func TestTheOrderOfVersions(t *testing.T) {
	t.Attr("requirement", "PB-PUB-026")
	rising := strings.Fields(`release-1.9 release-1.10 deploy-4711 0.9 1.0.0-1 1.0.0-alpha v1.0.0-rc.2 1.0.0-rc.10
		v1 1.0.0 1.0.0+linux 1.0.0.1 1.2rc1 1.2 1.2-3 1.2-10 V1.9.1 1.10.0 2027.03 2027-12-01 99999999999999999999999`)
	versions := parseVersions(rising)
	if len(versions) != len(rising) {
		t.Fatalf("only %v are versions", versions)
	}
	for i, a := range versions {
		for j, b := range versions {
			if got := compareVersions(a, b); got != cmp.Compare(i, j) {
				t.Errorf("compareVersions(%s, %s) = %d, want %d", a.name, b.name, got, cmp.Compare(i, j))
			}
		}
	}
}

func TestSemanticVersionsKeepTheirOrder(t *testing.T) {
	t.Attr("requirement", "PB-PUB-026")
	names := rapid.StringMatching(`v(0|1|10)\.(0|9|10)\.[01](-(rc|beta|2|10)(\.(2|10|a))?)?`)
	seeded.Check(t, func(t *rapid.T) {
		pair := parseVersions([]string{names.Draw(t, "a"), names.Draw(t, "b")})
		got := compareVersions(pair[0], pair[1])
		want := semver.Compare(pair[0].name, pair[1].name)
		if got != want {
			t.Fatalf("compareVersions = %d, want %d", got, want)
		}
	})
}

func TestWhatCannotNameAFolderIsNoVersion(t *testing.T) {
	t.Attr("requirement", "PB-PUB-025")
	for _, name := range []string{
		"", "latest", "index.html", "../1", "1/..", "app/v1.0.0", ".1", "1.", "-1", "1 0", `1"}`, "1\n", "1-\u212a",
		fmt.Sprintf("%0101d", 1),
	} {
		_, err := parseVersion(name)
		if err == nil {
			t.Errorf("%q is a version", name)
		}
	}
}
