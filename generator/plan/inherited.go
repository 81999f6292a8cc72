package plan

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
)

// pytest reports an inherited test under the file that defines it, but runs it
// only when it is given the file of the class that inherits it: the test's home.

// heirOf returns the class of a Python test that is in another module than the test's file, or "".
func heirOf(t *trace.Test) string {
	if path.Ext(t.File) != ".py" || len(t.Groups) == 0 {
		return ""
	}
	class := t.Groups[len(t.Groups)-1]
	names := strings.Split(class, ".")
	// The module's names come first, and are those that end the file's path.
	for n := range names {
		if strings.HasSuffix("/"+tree.Stem(t.File), "/"+strings.Join(names[:n+1], "/")) {
			return ""
		}
	}
	return class
}

// homesOf returns the file of each class that inherits one of the tests, where the project has it.
func homesOf(project fs.FS, tests []*trace.Test) map[string]string {
	homes := map[string]string{}
	classes := &report.Report{Format: "junit"}
	for _, test := range tests {
		heir := heirOf(test)
		if _, known := homes[heir]; heir != "" && !known {
			homes[heir] = ""
			classes.Tests = append(classes.Tests, trace.Test{Groups: []string{heir}})
		}
	}
	if classes.Tests != nil {
		report.Locate(project, "", nil, classes)
	}
	for _, class := range classes.Tests {
		homes[class.Groups[0]] = class.File
	}
	maps.DeleteFunc(homes, func(_, file string) bool { return file == "" })
	return homes
}

// withHomes returns the index with each group of inherited tests under its home.
func (ix *Index) withHomes(t *tree.Tree) *Index {
	var inherited []*trace.Test
	for _, g := range ix.groups {
		if g.heir != "" {
			inherited = append(inherited, ix.tests[g.tests[0]].Test)
		}
	}
	if inherited == nil {
		return ix
	}
	homes := homesOf(t, inherited)
	moved := *ix // other plans share the index
	moved.groups = slices.Clone(ix.groups)
	for i, g := range moved.groups {
		if home := homes[g.heir]; home != "" {
			moved.groups[i].file = home
		}
	}
	moved.listGroupsByFile()
	return &moved
}
