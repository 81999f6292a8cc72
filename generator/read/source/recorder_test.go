package source

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/seeded"
)

// toolCase is a source in some files, which are pairs of a name and a content. The first is the one read.
type toolCase struct {
	name  string
	files []string
	named registry.Reading
	want  []string
}

func filesOf(pairs ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		fsys[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return fsys
}

// checkToolCases compares a line for each requirement, and the start of one for each diagnostic.
func checkToolCases(t *testing.T, cases []toolCase) {
	t.Helper()
	for _, tt := range cases {
		t.Run(tt.name, func(t *testing.T) {
			requirements, diags := Read(filesOf(tt.files...), tt.files[0], tt.named)
			var got []string
			for i := range requirements {
				got = append(got, toolLine(&requirements[i]))
			}
			for _, d := range diags {
				line := d.String()
				if len(got) < len(tt.want) && strings.HasPrefix(line, tt.want[len(got)]) {
					line = tt.want[len(got)]
				}
				got = append(got, line)
			}
			if diff := cmp.Diff(got, tt.want); diff != "" {
				t.Errorf("(-got +want):\n%s", diff)
			}
		})
	}
}

func toolLine(r *trace.Requirement) string {
	line := fmt.Sprintf("%s:%d %v %s: %s", r.File, r.Line, r.Section, r.ID, r.Statement())
	for _, c := range r.Columns {
		if !c.InStatement && c.Step() == "" {
			line += fmt.Sprintf(" {%s: %s}", c.Name, c.Value)
		}
	}
	return line
}

func withColumns(columns registry.Columns) registry.Reading {
	return registry.Reading{Columns: columns}
}

func withWhere(column, value string) registry.Reading {
	return registry.Reading{Where: map[string][]string{column: {value}}}
}

// drawnRequirement is what every format can hold. Its parent is the one before it.
type drawnRequirement struct{ id, text, parent string }

// checkRoundTrip has a format write requirements, and expects to read them back.
func checkRoundTrip(t *testing.T, write func([]drawnRequirement) (files []string)) {
	t.Helper()
	words := rapid.SampledFrom(strings.Fields(`stop 1.10 a<b & "x" it's é 漢 *y* [z] k: #c \n - null &amp; >>>>`))
	seeded.Check(t, func(t *rapid.T) {
		var want, got []drawnRequirement
		parent := ""
		for n := range rapid.IntRange(1, 9).Draw(t, "count") {
			lines := []string{"It"}
			for range rapid.IntRange(0, 2).Draw(t, "lines") {
				lines = append(lines, strings.Join(rapid.SliceOfN(words, 1, 5).Draw(t, "words"), " "))
			}
			want = append(want, drawnRequirement{fmt.Sprint("REQ-", n), strings.Join(lines, "\n"), parent})
			parent = want[n].id
		}
		files := write(want)
		requirements, diags := Read(filesOf(files...), files[0], registry.Reading{})
		for _, r := range requirements {
			got = append(got, drawnRequirement{r.ID, r.Statement(), r.ParentIDs})
		}
		if diff := cmp.Diff(got, want, cmp.AllowUnexported(drawnRequirement{})); diff != "" || diags != nil {
			t.Fatalf("%v (-got +want):\n%s", diags, diff)
		}
	})
}

// fuzzTool expects that whatever a file holds, valid IDs are read from it or an error says why not.
func fuzzTool(f *testing.F, cases []toolCase, name string, others ...string) {
	for _, tt := range cases {
		for i := 1; i < len(tt.files); i += 2 {
			f.Add(tt.files[i])
		}
	}
	f.Fuzz(func(t *testing.T, content string) {
		files := append(others[:len(others):len(others)], name, content)
		requirements, diags := Read(filesOf(files...), files[0], registry.Reading{})
		if len(requirements) == 0 && diags.Err() == nil {
			t.Error("nothing is read, and nothing says why")
		}
		for _, r := range requirements {
			if !validID(r.ID) || r.Line < 1 {
				t.Errorf("read %q at line %d", r.ID, r.Line)
			}
		}
	})
}
