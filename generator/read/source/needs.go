package source

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/internal/textfile"
)

// needFieldDepth is where a need's fields are: versions, a version, needs, an ID, a field.
const needFieldDepth = 5

// internalNeedFields are for the layout and the bookkeeping of sphinx-needs, or repeat another field.
const internalNeedFields = `arch collapse constraints_error constraints_passed constraints_results content_id
	content_node delete external_css has_dead_links has_forbidden_dead_links hide id_complete id_parent id_prefix
	is_external is_import is_modified is_need is_part jinja_content layout lineno_content max_content_lines
	modifications parent_need parent_needs parts post_template pre_template section_name signature style target_id
	template type_color type_name type_prefix type_style url_postfix`

// placedNeedFields become something else than a column of their own name.
var placedNeedFields = []string{
	"id", "title", "full_title", "content", "description", "pre_content", "post_content",
	"docname", "doctype", "lineno", "sections",
}

// isNeeds reports whether JSON is an object with the keys of a needs.json. Those stand before its needs.
func isNeeds(data []byte) bool {
	dec := jsontext.NewDecoder(bytes.NewBuffer(data))
	start, err := dec.ReadToken()
	if err != nil || start.Kind() != '{' {
		return false
	}
	for dec.PeekKind() == '"' {
		key, err := dec.ReadToken()
		if err != nil {
			return false
		}
		name := key.String()
		if name == "versions" || dec.PeekKind() == '[' {
			return name == "versions" && dec.PeekKind() == '{'
		}
		if dec.SkipValue() != nil {
			return false
		}
	}
	return false
}

// needsReader reads the current version in a needs.json.
type needsReader struct {
	*recorder
	fsys fs.FS
	// defaults are the values of the fields that a need leaves out.
	defaults []textfile.Value
	// linkFields are the fields that list parents.
	linkFields []string
	// dotted holds the IDs that have a dot, and so look like the name of a part.
	dotted map[string]bool
	// documents has the path of each document in the project, or "" if it is not there.
	documents map[string]string
	section   []string
}

// need is one need, with its place in the documentation.
type need struct {
	*textfile.Value
	document string
	line     int
}

func (r *recorder) addNeeds(fsys fs.FS, data []byte) error {
	// Where defaults are left out, an empty field says that the default does not apply.
	hasDefaults := bytes.Contains(data, []byte(`"needs_defaults_removed"`))
	root, err := textfile.JSONValue(data, needFieldDepth, func(field string) textfile.Pruning {
		switch {
		case r.isAsked(field) || field == "properties":
			return textfile.Keep
		case isInternalNeedField(field):
			return textfile.Drop
		case hasDefaults:
			return textfile.Keep
		}
		return textfile.DropIfEmpty
	})
	if err != nil {
		return err
	}
	version, err := currentVersion(root)
	if err != nil {
		return err
	}
	n := needsReader{recorder: r, fsys: fsys, dotted: map[string]bool{}, documents: map[string]string{}}
	needs := n.inOrder(version.Get("needs").Items)
	n.useSchema(version, needs)
	r.expect(len(needs))
	for _, need := range needs {
		err := n.addNeed(need)
		if err != nil {
			return err
		}
	}
	return nil
}

func isInternalNeedField(name string) bool {
	return strings.HasSuffix(name, "_back") || slices.Contains(strings.Fields(internalNeedFields), name)
}

func currentVersion(root textfile.Value) (textfile.Value, error) {
	current := root.Get("current_version")
	versions := root.Get("versions")
	var names []string
	for _, version := range versions.Items {
		if version.Key == current.Text || (current.Text == "" && len(versions.Items) == 1) {
			return version, nil
		}
		names = append(names, version.Key)
	}
	return versions, textfile.Faultf(int(versions.Line),
		"current_version is %.60q, and the versions are %s; build the file again", current.Text, listed(names))
}

// inOrder sorts needs by document and line. The file has them by ID.
func (n *needsReader) inOrder(values []textfile.Value) []need {
	needs := make([]need, len(values))
	for i := range values {
		v := &values[i]
		needs[i] = need{Value: v, document: v.Get("docname").Text}
		needs[i].line, _ = strconv.Atoi(v.Get("lineno").Text) // an imported need may have none
		if strings.Contains(v.Key, ".") {
			n.dotted[v.Key] = true
		}
	}
	slices.SortStableFunc(needs, func(a, b need) int {
		return cmp.Or(strings.Compare(a.document, b.document), cmp.Compare(a.line, b.line))
	})
	return needs
}

// useSchema notes the defaults of the fields, and which fields list parents.
func (n *needsReader) useSchema(version textfile.Value, needs []need) {
	fields := version.Get("needs_schema").Get("properties")
	for _, field := range fields.Items {
		value := field.Get("default")
		value.Key = field.Key
		isShown := n.isAsked(field.Key) || (!value.IsEmpty() && !isInternalNeedField(field.Key))
		if isShown && version.Get("needs_defaults_removed").Text == "true" {
			n.defaults = append(n.defaults, value)
		}
	}
	n.linkFields = n.named.Parents
	if len(n.linkFields) == 0 {
		n.linkFields = []string{"links"}
	}
	for _, name := range n.named.Parents {
		isIt := func(field textfile.Value) bool { return strings.EqualFold(field.Key, name) }
		hasIt := func(need need) bool { return slices.ContainsFunc(need.Items, isIt) }
		if !slices.ContainsFunc(fields.Items, isIt) && !slices.ContainsFunc(needs, hasIt) {
			n.diags.Warnf(CodeNoColumn, n.name, 1, "`columns.parents` names %q, and no need has that field; "+
				"mend the name, or name it only under the modules that have it", name)
		}
	}
}

func (n *needsReader) addNeed(need need) error {
	for _, value := range n.defaults {
		if need.Get(value.Key).Line == 0 {
			need.Items = append(need.Items, value)
		}
	}
	n.set(idColumn, cmp.Or(need.Get("id").Text, need.Key))
	n.set(titleColumn, cmp.Or(need.Get("full_title").Text, need.Get("title").Text))
	// Before version 4, the content was named description.
	description := need.Get("description").Text
	if description == need.Get("content").Text {
		description = ""
	}
	n.set(statementColumn,
		paragraphs(need.Get("pre_content").Text, need.Get("content").Text, description, need.Get("post_content").Text))
	var parents []string
	for _, field := range need.Items {
		switch {
		case n.isLinkField(field.Key):
			parents = append(parents, n.linksIn(field)...)
		case !slices.Contains(placedNeedFields, field.Key):
			n.setValue(field.Key, field)
		case field.Key != "id" && field.Key != "title" && n.isAsked(field.Key):
			n.setValue(field.Key, field)
		}
	}
	n.setIDs(parentsColumn, parents)
	return n.declare(n.placeOf(need))
}

func (n *needsReader) isLinkField(name string) bool {
	return slices.ContainsFunc(n.linkFields, func(field string) bool { return strings.EqualFold(field, name) })
}

// linksIn returns the needs that a field links to. A link may have a condition, as in
// A[status=="open"], or name a part of a need, as in A.1.
func (n *needsReader) linksIn(field textfile.Value) []string {
	links := textsOf(field)
	for i, link := range links {
		link, _, _ = strings.Cut(link, "[")
		if !n.dotted[link] {
			link, _, _ = strings.Cut(link, ".")
		}
		links[i] = link
	}
	return links
}

// placeOf says where a need is written: in its document if the project has that, or else in the JSON.
func (n *needsReader) placeOf(need need) declaration {
	section := textsOf(need.Get("sections"))
	slices.Reverse(section)
	if !slices.Equal(section, n.section) {
		n.section = section
	}
	at := declaration{file: n.name, line: int(need.Line), section: n.section}
	if need.document == "" || need.line <= 0 {
		return at
	}
	file, known := n.documents[need.document]
	if !known {
		file = n.findDocument(need.document+cmp.Or(need.Get("doctype").Text, ".rst"), need.Key)
		n.documents[need.document] = file
	}
	if file != "" {
		at.file = file
		at.line = need.line
	}
	return at
}

// findDocument looks above the JSON for the document that has an ID, and returns its path or "".
func (n *needsReader) findDocument(name, id string) string {
	for folder := n.name; folder != "."; {
		folder = path.Dir(folder)
		for _, sources := range []string{".", "source", "docs", "doc"} {
			file := path.Join(folder, sources, name)
			text, err := textfile.Bytes(n.fsys, file)
			if err == nil && bytes.Contains(text, []byte(id)) {
				return file
			}
		}
		if folder == "/" {
			break
		}
	}
	return ""
}
