package textfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/internal/seeded"
)

// simpleSamples are what the quick reader must not leave to the library.
var simpleSamples = []string{
	"---\n# all\nreqs:\n- id: 1.10\n  text: It stops\n    at once.\n  tags: [a, 'b c']\n\n- id: \"R-2\"\n  status:\n",
	"active: true\nheader: ''\nlinks:\n- REQ1: null\n- REQ2\nref: ~\ntext: |\n  a\n\n    # b\n\nlevel: 2\n",
	"a:\n  b: >-\n    one\n    two\n\n    three\n  c: []\n  d:\n    - http://e\n",
}

// agree fails if the quick reader takes a text for other than what the library does.
func agree(t interface{ Fatalf(string, ...any) }, text string) {
	got, ok := simpleYAMLValue(WithLineFeeds([]byte(text)))
	if !ok {
		return
	}
	want, err := anyYAMLValue([]byte(text))
	if diff := cmp.Diff(got, want); err != nil || diff != "" {
		t.Fatalf("%q: %v (-got +want):\n%s", text, err, diff)
	}
}

func TestSimpleYAMLIsReadAsTheLibraryDoes(t *testing.T) {
	for _, text := range simpleSamples {
		if _, ok := simpleYAMLValue(text); !ok {
			t.Errorf("gave up on %q", text)
		}
		agree(t, text)
	}
	seeded.Check(t, func(t *rapid.T) {
		for range 50 {
			agree(t, drawYAML(t))
		}
	})
}

// drawYAML draws a few lines, of which many make YAML and many just fail to.
func drawYAML(t *rapid.T) string {
	var text strings.Builder
	for n := range rapid.IntRange(1, 6).Draw(t, "lines") {
		key := fmt.Sprintf("k%d: ", n)
		for _, choices := range [][]string{
			{"", "", "  ", "  ", " ", "    "},
			{key, key, "- ", "- " + key, "", "k0: "},
			{"", "a", "b c", "null", "|", ">", "|-", "'a'", `"a: b"`, "[a, b]", "[a,]", "a # b", "# b", "a: b", "---"},
			{"\n", "\n", "\n\n", " \n", "\r\n"},
		} {
			text.WriteString(rapid.SampledFrom(choices).Draw(t, "piece"))
		}
	}
	return text.String()
}

func FuzzSimpleYAML(f *testing.F) {
	for _, text := range simpleSamples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { agree(t, text) })
}

func TestValuesAreRefusedWithTheirLine(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for n := range 40 {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", n+1, n+1, n, n)
	}
	asJSON := func(data []byte) (Value, error) { return JSONValue(data, 0, nil) }
	for _, tt := range []struct {
		read       func([]byte) (Value, error)
		text, want string
	}{
		{YAMLValue, "- id: a\n  id: b\n", `2 the key "id" is already on line 1`},
		{YAMLValue, bomb, "the aliases repeat values over the limit"},
		{YAMLValue, "a: &a [*a]", "1 these values nest over the limit"},
		{YAMLValue, "a: &a {<<: *a}", "1 yaml: anchor 'a' value contains itself"},
		{YAMLValue, "a: 1\nb: c: d\n", "2 mapping values are not allowed"},
		{asJSON, "{\"id\": 1,\n\"id\": 2}", `2 the key "id" is already on line 1`},
		{asJSON, strings.Repeat("[", 200), "1 these values nest over the limit"},
		{asJSON, "[1,\n2,]", "2 the JSON is broken"},
		{asJSON, "[1,\n2", "2 the JSON is empty or cut off"},
		{asJSON, "{}\n{}", "2 more follows the end"},
	} {
		_, err := tt.read([]byte(tt.text))
		if got := fmt.Sprint(LineOf(err), " ", err); !strings.Contains(got, tt.want) {
			t.Errorf("%.40q: got %s, want %s", tt.text, got, tt.want)
		}
	}
}
