package source

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// readData reads a YAML or JSON file: records, or the export of sphinx-needs.
func readData(fsys fs.FS, name string, named registry.Reading) (File, trace.Diagnostics) {
	r := newRecorder(name, named)
	data, err := textfile.Read(fsys, name)
	isJSON := strings.EqualFold(path.Ext(name), ".json")
	if err == nil && isJSON && isNeeds(data) {
		r.fault(name, r.addNeeds(fsys, data))
		return r.finishRecords("its current version has no needs, so check `needs_builder_filter`, and build it again")
	}
	var root textfile.Value
	switch {
	case err != nil:
	case isJSON:
		root, err = textfile.JSONValue(data, 0, nil)
	default:
		root, err = textfile.YAMLValue(data)
	}
	if err == nil {
		err = r.addDocument(root)
	}
	r.fault(name, err)
	if r.isEmpty() && isDoorstop(fsys, path.Dir(name)) {
		return r.finishRecords("it is an item of Doorstop, so name its folder as the matrix")
	}
	return r.finishRecords("it needs a list of records with the keys id and text, or others that the registry names, " +
		"as in `columns: {id: ref, text: shall}`; here the keys are " + listed(r.seen))
}

// addDocument adds a list of records, the lists under a document's keys, or else one record.
// It adds nothing from a file that holds other data.
func (r *recorder) addDocument(root textfile.Value) error {
	candidates := root.Items
	if root.Kind == textfile.List {
		candidates = []textfile.Value{root}
	}
	var lists []textfile.Value
	for _, member := range candidates {
		// The criteria of a file's one record may have IDs of their own.
		isCriteria := strings.Contains(trace.Fold(member.Key), "criteri")
		if member.Kind == textfile.List && !isCriteria && slices.ContainsFunc(member.Items, r.isRecord) {
			lists = append(lists, member)
		}
	}
	if len(lists) == 0 && r.isRecord(root) {
		return r.addRecord(root, "", nil)
	}
	for _, list := range lists {
		var section []string
		if len(lists) > 1 {
			section = under(nil, list.Key)
		}
		err := r.addRecords(list, "", section)
		if err != nil {
			return err
		}
	}
	return nil
}

// isRecord reports whether a value has an ID and a text, or records inside it.
func (r *recorder) isRecord(v textfile.Value) bool {
	if v.Kind != textfile.Mapping || len(v.Items) > maxFields {
		return false
	}
	for _, member := range v.Items {
		if !isNested(member) {
			r.names = append(r.names, member.Key)
			r.seen = withListed(r.seen, member.Key)
		}
	}
	hasBoth := r.currentHeader().id >= 0 && r.header.text >= 0
	r.discard()
	return hasBoth || slices.ContainsFunc(v.Items, func(member textfile.Value) bool {
		return isNested(member) && slices.ContainsFunc(member.Items, r.isRecord)
	})
}

// isNested reports whether a member of a record holds more records, and is no field.
func isNested(member textfile.Value) bool {
	keys := []string{"requirements", "subrequirements", "children", "sections"}
	isMapping := func(item textfile.Value) bool { return item.Kind == textfile.Mapping }
	isList := member.Kind == textfile.List && slices.ContainsFunc(member.Items, isMapping)
	return isList && slices.Contains(keys, trace.Fold(member.Key))
}

// addRecords adds a list of records that stand inside the requirement parent, or inside none.
func (r *recorder) addRecords(list textfile.Value, parent string, section []string) error {
	r.expect(len(list.Items))
	for _, record := range list.Items {
		if record.IsEmpty() {
			continue
		}
		if record.Kind != textfile.Mapping {
			return textfile.Faultf(int(record.Line), "this item is no record; give it the keys id and text")
		}
		err := r.addRecord(record, parent, section)
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *recorder) addRecord(record textfile.Value, parent string, section []string) error {
	var nested []textfile.Value
	for _, member := range record.Items {
		if isNested(member) {
			nested = append(nested, member)
		} else {
			r.setValue(member.Key, member)
		}
	}
	r.set(parentsColumn, parent)
	id := r.id()
	var err error
	switch {
	case id == "" && nested != nil: // it only groups them
		section = under(section, headingOf(record))
		r.discard()
	case id == "" && r.isWanted():
		r.diags.Errorf("bad-id", r.name, int(record.Line), "this record has no ID; give it the key id, "+
			"or name one of its keys under `columns.id`: %s", listed(r.names))
		r.discard()
	default:
		parent = id
		err = r.declare(declaration{file: r.name, line: int(record.Line), section: section})
	}
	for _, list := range nested {
		if err == nil {
			err = r.addRecords(list, parent, section)
		}
	}
	return err
}

func headingOf(group textfile.Value) string {
	for _, member := range group.Items {
		if slices.Contains([]string{"title", "name", "section", "heading"}, trace.Fold(member.Key)) {
			return member.Text
		}
	}
	return ""
}

// setValue adds a field of any shape, as text.
func (r *recorder) setValue(name string, v textfile.Value) {
	if len(v.Items) == 0 {
		r.set(name, v.Text)
		return
	}
	role := r.roleOf(name)
	isFlat := v.Kind == textfile.List && !slices.ContainsFunc(v.Items, func(item textfile.Value) bool {
		return item.Kind != textfile.Scalar
	})
	if role.inStatement || !isFlat {
		r.set(name, outlineOf(v))
		return
	}
	texts := textsOf(v)
	separator := ", "
	if role.tests || slices.ContainsFunc(texts, func(text string) bool { return strings.ContainsAny(text, ",\n") }) {
		separator = "\n"
	}
	r.set(name, strings.Join(texts, separator))
}

// textsOf returns the texts in a list, or a scalar's own.
func textsOf(v textfile.Value) (texts []string) {
	if v.Text != "" {
		return []string{v.Text}
	}
	for _, item := range v.Items {
		if item.Text != "" {
			texts = append(texts, strings.TrimSpace(item.Text))
		}
	}
	return texts
}

// outlineOf writes a value as indented lines, much as YAML does.
func outlineOf(v textfile.Value) string {
	var out strings.Builder
	writeOutline(&out, v, "\n")
	return out.String()
}

// writeOutline writes a value, with newLine for each line end and the indent after it.
func writeOutline(out *strings.Builder, v textfile.Value, newLine string) {
	out.WriteString(strings.TrimSpace(v.Text))
	for i, item := range v.Items {
		if i > 0 {
			out.WriteString(newLine)
		}
		switch {
		case v.Kind == textfile.List:
			out.WriteString("- ")
		case len(item.Items) > 0:
			out.WriteString(item.Key + ":" + newLine + "  ")
		default:
			out.WriteString(item.Key + ": ")
		}
		writeOutline(out, item, newLine+"  ")
	}
}
