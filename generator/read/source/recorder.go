package source

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// The columns that the formats of tools fill in.
const (
	idColumn    = "ID"
	titleColumn = "Title"
)

// maxRecorded is the most bytes in all fields of a source. A default counts for each requirement that takes it.
const maxRecorded = 512 << 20

// maxFields is the most fields in one declaration.
const maxFields = table.MaxColumns

// field is a value with a name.
type field struct{ name, value string }

type fields []field

// get returns the first value of that name, or "".
func (all fields) get(name string) string {
	for _, f := range all {
		if f.name == name {
			return f.value
		}
	}
	return ""
}

// recorder hands declarations to a collector for a format in which each has its own
// fields. The format calls set for each field, and then declare or discard.
type recorder struct {
	*collector
	names, values []string
	// headers remembers what lists of names mean. key is the present list, as one text.
	headers map[string]header
	key     []byte
	// asked and roles remember what single names mean.
	asked map[string]bool
	roles map[string]role
	// seen are some of the names that the source has, for a message.
	seen []string
	// cells and bytes count the fields so far.
	cells, bytes int
	files        []string
	others       map[string]bool
}

func newRecorder(name string, named registry.Reading) *recorder {
	return &recorder{
		collector: newCollector(name, named), headers: map[string]header{},
		asked: map[string]bool{}, roles: map[string]role{}, others: map[string]bool{},
	}
}

// isAsked reports whether the registry names a field. One that is, is never left out.
func (r *recorder) isAsked(name string) bool {
	is, known := r.asked[name]
	if !known {
		names := slices.Concat(r.named.Statement, r.named.Parents, []string{r.named.ID, r.named.Text, r.named.Tests})
		for column := range r.named.Where {
			names = append(names, column)
		}
		is = name != "" && isAnyColumn(name, names)
		r.asked[name] = is
	}
	return is
}

func (r *recorder) roleOf(name string) role {
	role, known := r.roles[name]
	if !known {
		role = roleOf(name, r.named)
		r.roles[name] = role
	}
	return role
}

// set adds a field to the next declaration.
func (r *recorder) set(name, value string) {
	value = strings.TrimSpace(value)
	if value == "" && !r.isAsked(name) {
		return
	}
	r.names = append(r.names, name)
	r.values = append(r.values, value)
	r.cells++
	r.bytes += len(value)
}

// setIfAsked adds a field that says too little to be shown otherwise.
func (r *recorder) setIfAsked(name, value string) {
	if r.isAsked(name) {
		r.set(name, value)
	}
}

// setIDs adds a field that lists requirements.
func (r *recorder) setIDs(name string, ids []string) {
	if len(ids) == 0 {
		return
	}
	for i, id := range ids {
		ids[i] = plainID(id)
	}
	r.set(name, strings.Join(ids, ", "))
}

// currentHeader returns what the names of the fields so far mean.
func (r *recorder) currentHeader() *header {
	const maxHeaders = 10_000
	if slices.Equal(r.names, r.header.written) {
		return &r.header
	}
	r.key = r.key[:0]
	for _, name := range r.names {
		r.key = append(r.key, name...)
		r.key = append(r.key, 0)
	}
	h, known := r.headers[string(r.key)]
	if known {
		r.header = h
		return &r.header
	}
	r.useHeader(r.names)
	if len(r.headers) < maxHeaders {
		r.headers[string(r.key)] = r.header
	}
	return &r.header
}

// id returns the ID among the fields so far, or "".
func (r *recorder) id() string {
	if len(r.names) > maxFields || r.currentHeader().id < 0 {
		return ""
	}
	return plainID(r.values[r.header.id])
}

// isWanted reports whether `where` admits the fields so far.
func (r *recorder) isWanted() bool { return r.filter.admits(r.id(), r.names, r.values) }

// discard forgets the fields so far.
func (r *recorder) discard() {
	r.names = r.names[:0]
	r.values = r.values[:0]
}

func (r *recorder) isOverLimit() bool {
	return len(r.names) > maxFields || r.cells > table.MaxCells || r.bytes > maxRecorded
}

// declare hands on the fields so far, as a declaration at a place. After an error, nothing more may be read.
func (r *recorder) declare(at declaration) error {
	defer r.discard()
	if r.isOverLimit() {
		return textfile.Faultf(at.line, "the requirements are over the limit of %d fields each, or %d fields and %d MiB "+
			"in all; leave out the fields that you do not need, or split them", maxFields, table.MaxCells, maxRecorded>>20)
	}
	r.currentHeader()
	at.names = r.names
	at.values = r.values
	r.add(at)
	return nil
}

// expect makes room for so many more requirements.
func (r *recorder) expect(count int) {
	const most = 1_000_000 // a file may hold many things that are none
	if len(r.named.Where) == 0 {
		r.requirements = slices.Grow(r.requirements, min(count, most))
	}
}

// fault reports why a file cannot be read. It does nothing for a nil error.
func (r *recorder) fault(file string, err error) {
	if err != nil {
		r.diags.Errorf("source", file, textfile.LineOf(err), "%v", err)
	}
}

// finishRecords is finish, with the files that were read and the IDs that are no requirements.
func (r *recorder) finishRecords(remedy string) (File, trace.Diagnostics) {
	if r.diags.Err() != nil {
		r.unseen = nil // what was not read may have them
	}
	file, diags := r.finish(remedy)
	for i := range file.Requirements {
		delete(r.others, file.Requirements[i].ID)
	}
	Unlink(file.Requirements, r.others)
	file.Files = r.files
	file.Others = r.others
	return file, diags
}

// under returns the headings of what stands under one more. It shares no memory that a sibling could change.
func under(section []string, heading string) []string {
	heading = strings.Join(strings.Fields(heading), " ")
	if heading == "" {
		return section
	}
	return append(slices.Clip(section), heading)
}

// paragraphs joins the texts that are not empty.
func paragraphs(texts ...string) string {
	all := ""
	for _, text := range texts {
		text = strings.TrimSpace(text)
		if all != "" && text != "" {
			all += "\n\n"
		}
		all += text
	}
	return all
}
