package textfile

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/internal/seeded"
)

// outline writes each node of a tree with its line and its type.
func outline(n *yaml.Node) string {
	text := fmt.Sprintf("%d%s %q", n.Line, n.ShortTag(), n.Value)
	for _, child := range n.Content {
		text += " (" + outline(child) + ")"
	}
	return text
}

func drawValue(t *rapid.T, depth int) any {
	scalar := rapid.SampledFrom([]any{nil, true, 1, -2.5, "", "null", "1", "a: b\n\"é\""})
	inner := rapid.Custom(func(t *rapid.T) any { return drawValue(t, depth-1) })
	switch rapid.IntRange(0, min(2, 2*depth)).Draw(t, "kind") {
	case 1:
		return rapid.SliceOfN(inner, 0, 3).Draw(t, "list")
	case 2:
		return rapid.MapOfN(rapid.SampledFrom([]string{"a", "1", "<<"}), inner, 0, 3).
			Draw(t, "object")
	}
	return scalar.Draw(t, "scalar")
}

func TestBothSyntaxesGiveOneTree(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		data, err := json.MarshalIndent([]any{drawValue(t, 3)}, "", " ")
		if err != nil {
			t.Fatal(err)
		}
		got, err := ParseJSON(data)
		if err != nil {
			t.Fatal(err)
		}
		want, err := ParseYAML(data)
		if err != nil {
			t.Fatal(err)
		}
		if outline(got) != outline(want) {
			t.Fatalf("got %s, want %s", outline(got), outline(want))
		}
	})
}

func TestMembersAndFaults(t *testing.T) {
	for _, tt := range []struct {
		parse      func([]byte) (*yaml.Node, error)
		text, want string
	}{
		{ParseYAML, "z: &m {c: 1,\n  b: 2}\n<<: *m\nc: 3", "z:1= c:4=3 b:2=2"},
		{ParseYAML, "---\n---\na: 1\n---\n", "a:3=1"},
		{ParseYAML, "a: 1\n---\nb: 2", "2: a second YAML document"},
		{ParseYAML, "a:\n\t- b", "2: found character"},
		{ParseYAML, "a: 1\na: 2", `0: line 2: mapping key "a" already defined at line 1`},
		{ParseYAML, strings.Repeat("a: 1\n", maxKeys+1), "0: these keys are over the limit"},
		{ParseJSON, `{"b": "\ud83d\ude00\/",` + "\r\n" + `"<<": 1.10}`, "b:1=😀/ <<:2=1.10"},
		{ParseJSON, "{\"a\": 1,\n\"a\": 2}", `0: line 2: mapping key "a" already defined at line 1`},
		{ParseJSON, "{\n\"a\": [", "2: the JSON is empty or cut off"},
		{ParseJSON, "{}\n{}", "2: the JSON is broken"},
		{ParseJSON, strings.Repeat("[", 100_000), "1: the JSON is broken"},
	} {
		var members []Member
		root, err := tt.parse([]byte(tt.text))
		if err == nil {
			members, err = Members(root)
		}
		var got []string
		for _, m := range members {
			got = append(got, fmt.Sprintf("%s:%d=%s", m.Key, m.Line, m.Value.Value))
		}
		if err != nil {
			got = append(got, fmt.Sprintf("%d: %v", LineOf(err), err))
		}
		if !strings.HasPrefix(strings.Join(got, " "), tt.want) {
			t.Errorf("%.40q: got %q, want %q", tt.text, got, tt.want)
		}
	}
}
