package source

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// listKey is that of a list which some programs add to an extract, with an object for each requirement.
const listKey = "rows"

// listedRow is one object of that list.
type listedRow = textfile.Pairs[any]

// listedHeaders has the usual keys of such an object, each with the headers of the column that it copies.
var listedHeaders = map[string][]string{
	"area":     {"area", "component", "topic"},
	"source":   {"source", "origin"},
	"evidence": {"evidence", "evidence type", "test tier"},
	"link":     {"link", "test", "test link", "evidence link", "test/evidence link"},
	"status":   {"status"},
}

// KeepShape gives a new extract the keys of one that another program wrote, since that
// program may go on reading it. rows are the new one's requirements.
func (e *Extract) KeepShape(found *Extract, rows []trace.Requirement) error {
	isOwn := cmp.Or(found.Module, found.Component) == e.Module
	if found.Component != "" {
		e.Component = e.Module
		if found.Module == "" {
			e.Module = ""
		}
	}
	e.Other = map[string]jsontext.Value{}
	var listed []listedRow
	isList := json.Unmarshal(found.Other[listKey], &listed) == nil && len(listed) > 0 && valueOf(listed[0], "id") != nil
	// What another module's extract says is not true of this one.
	if isOwn {
		maps.Copy(e.Other, found.Other)
	}
	if !isList {
		return nil
	}
	keys := listed[0]
	if !isOwn {
		listed = nil
	}
	list, err := json.Marshal(listRows(rows, keys, listed), json.Deterministic(true))
	e.Other[listKey] = list
	return err
}

// listRows lists requirements under the keys of model. earlier is the list that this one replaces.
func listRows(rows []trace.Requirement, model listedRow, earlier []listedRow) []listedRow {
	earlierOf := make(map[string]listedRow, len(earlier))
	for _, row := range earlier {
		id, _ := valueOf(row, "id").(string) // a row with no ID is nobody's
		earlierOf[id] = row
	}
	list := make([]listedRow, len(rows))
	for i := range rows {
		r := &rows[i]
		for _, member := range model {
			value := listedValue(r, member.Key, earlierOf[r.BareID()])
			list[i] = append(list[i], textfile.Pair[any]{Key: member.Key, Value: value})
		}
	}
	return list
}

// listedValue returns what a requirement has under a key. A key that stands for nothing
// in the matrix keeps its earlier value.
func listedValue(r *trace.Requirement, key string, earlier listedRow) any {
	switch key {
	case "id":
		return r.BareID()
	case "text":
		return r.Text
	}
	headers, isUsual := listedHeaders[key]
	for _, column := range r.Columns {
		if strings.EqualFold(column.Name, key) || slices.Contains(headers, strings.ToLower(column.Name)) {
			return column.Value
		}
	}
	if kept := valueOf(earlier, key); kept != nil && !isUsual {
		return kept
	}
	return ""
}

func valueOf(row listedRow, key string) any {
	for _, member := range row {
		if member.Key == key {
			return member.Value
		}
	}
	return nil
}
