package signoff

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

var frontMatter = regexp.MustCompile(`(?s)\A\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\z)`)

// ReadBlock returns the review of a text block, or none if its front matter
// lists no requirements.
func ReadBlock(fsys fs.FS, name string, declared *trace.Declared) ([]Review, trace.Diagnostics) {
	var diags trace.Diagnostics
	data, err := textfile.Read(fsys, name)
	if err != nil {
		diags.Errorf("review", name, textfile.LineOf(err), "%v", err)
		return nil, diags
	}
	text := textfile.WithLineFeeds(data)
	parts := frontMatter.FindStringSubmatch(text)
	if parts == nil {
		if strings.HasPrefix(text, "---") {
			diags.Errorf("review", name, 1, "the front matter is never closed; end it with a line of three dashes")
		}
		return nil, diags
	}
	front, err := parseFront(parts[1])
	if err != nil {
		const remedy = "write `requirements: [ID]` and `approval: {state, by, at}`"
		fault := strings.Join(strings.Fields(err.Error()), " ")
		diags.Errorf("review", name, 1, "the front matter cannot be read (%s); %s", fault, remedy)
		return nil, diags
	}
	body := text[len(parts[0]):]
	r := Review{
		file: name, line: front.Requirements.Line, by: front.Approval.By,
		block: cmp.Or(front.Title, path.Base(name)),
		hash:  fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(trace.Wording(body)))),
	}
	for _, item := range front.listed {
		r.ids = append(r.ids, declared.Listed(item)...)
	}
	if len(r.ids) == 0 {
		return nil, nil
	}
	state := front.Approval.State
	if err := r.setOutcome(state.Value, front.Approval.At); err != nil {
		diags.Errorf(CodeOutcome, name, cmp.Or(state.Line, r.line), "%v, in `approval: {state, by, at}`", err)
	}
	return []Review{r}, diags
}

// front is the front matter of a text block.
type front struct {
	Title        string
	Requirements yaml.Node
	Approval     struct {
		State  yaml.Node
		By, At string
	}
	// listed holds the values of Requirements.
	listed []string
}

func parseFront(text string) (*front, error) {
	var root yaml.Node
	// The empty line stands for the dashes, so that lines count as in the file.
	if err := yaml.Unmarshal([]byte("\n"+text), &root); err != nil {
		return nil, err
	}
	f := &front{}
	if len(root.Content) == 0 {
		return f, nil
	}
	lowerKeys(root.Content[0])
	if err := root.Decode(f); err != nil {
		return nil, err
	}
	if alias := f.Approval.State.Alias; alias != nil {
		f.Approval.State = *alias
	}
	if f.Requirements.Decode(&f.listed) == nil {
		return f, nil
	}
	// Only a list, or one value, names IDs. Any other shape would name none, silently.
	f.listed = make([]string, 1)
	return f, f.Requirements.Decode(&f.listed[0])
}

// lowerKeys lets the keys of front matter be in any letter case, as they are in Hugo.
func lowerKeys(n *yaml.Node) {
	if n.Kind != yaml.MappingNode {
		return
	}
	for pair := range slices.Chunk(n.Content, 2) {
		pair[0].Value = strings.ToLower(pair[0].Value)
		if pair[0].Value == "approval" {
			lowerKeys(pair[1])
		}
	}
}
