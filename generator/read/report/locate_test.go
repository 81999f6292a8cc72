package report

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/trace"
)

func TestLocate(t *testing.T) {
	t.Attr("requirement", "PB-REPORT-011")
	for _, tt := range []struct {
		name string
		// Each is a list with spaces. A class is written "class:NAME", and a Go
		// package "go:PATH".
		project, given, want string
	}{
		{"this machine", "", "/here/shop/x/a.js", "x/a.js"},
		{"another machine", "pkg/tests/a.js tests/a.js", "/ci/pkg/tests/a.js /ci/pkg/gone.js", "pkg/tests/a.js pkg/gone.js"},
		{"Windows", "t/a.js", `d:\a\w\t\a.js file:///D:/a/w/t/b.js`, "t/a.js t/b.js"},
		{"two machines in one report", "t/a.js t/b.js", `/ci/t/a.js C:\w\t\b.js`, "t/a.js t/b.js"},
		{"absent files in a usual folder", "src/x.js", "/usr/src/app/tests/unit/cart/a.js", "tests/unit/cart/a.js"},
		{"a user called test", "", "/home/test/w/tests/a.js", "tests/a.js"},
		{"absent files under the project's name", "", "/ci/shop/checks/cart/a.js", "checks/cart/a.js"},
		{"a file of the stored evidence", "", "/ci/known/a.js /ci/known/b.js", "known/a.js known/b.js"},
		{"no sign at all", "", "/ci/w/x/a.js /ci/w/y/b.js", "x/a.js y/b.js"},
		{"a path from the runner's folder", "r/tests/testthat/test-a.R x/a.js y/a.js", "test-a.R a.js",
			"r/tests/testthat/test-a.R a.js"},
		{"classes", "src/test/java/shop/CartTest.java tests/test_a.py app.py tests/test-ard-build.R",
			"class:shop.CartTest$Empty class:tests.test_a.TestB class:app class:ard_build",
			"src/test/java/shop/CartTest.java tests/test_a.py  tests/test-ard-build.R"},
		{"Go packages", "go.mod a/a_test.go tools/go.mod",
			"go:example.org/m go:example.org/m/a go:example.org/tools/b go:example.org/mm", ". a tools/b example.org/mm"},
		{"a project inside a Go module", "a/a_test.go", "go:example.org/m/sub/a", "a"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			fsys := fstest.MapFS{}
			for name := range strings.FieldsSeq(tt.project) {
				fsys[name] = &fstest.MapFile{
					Data: []byte(
						map[string]string{"go.mod": "module example.org/m", "tools/go.mod": "module example.org/tools"}[name],
					),
				}
			}
			r := &Report{Format: "junit", packages: map[string]bool{}}
			for given := range strings.FieldsSeq(tt.given) {
				test := trace.Test{File: slashed(given)}
				if class, ok := strings.CutPrefix(given, "class:"); ok {
					test = trace.Test{Groups: []string{class}}
				} else if pkg, ok := strings.CutPrefix(given, "go:"); ok {
					test.File, r.packages[pkg] = pkg, true
				}
				r.Tests = append(r.Tests, test)
			}
			Locate(fsys, "/here/shop", func(file string) bool { return file == "known/a.js" }, r)
			var got []string
			for _, test := range r.Tests {
				got = append(got, test.File)
			}
			if diff := cmp.Diff(strings.Split(tt.want, " "), got); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}
