package publish

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/trace"
)

// recordsName is the file, beside the list of releases, from which that list is made again.
const (
	recordsName   = "releases.json"
	recordsFormat = 1
)

type recordsFile struct {
	Format   int      `json:"format"`
	Releases []record `json:"releases"`
}

// record is what is known of a release that the branch keeps.
type record struct {
	Version string `json:"version"`
	Commit  string `json:"commit"`
	// Date is that of the commit, so that publishing again changes nothing.
	Date     string       `json:"date"`
	Verdicts trace.Totals `json:"verdicts"`

	parsed version
}

// records returns the releases on the fetched tip. Its folders say which there are, so
// one that was deleted by hand is gone, and one that has no record still counts.
func (b *Branch) records(ctx context.Context) ([]record, error) {
	stored, err := b.readRecords(ctx)
	if err != nil {
		return nil, err
	}
	var folders []string
	for name := range b.files {
		below, isBelow := strings.CutPrefix(name, releaseList.Folder())
		folder, isList := strings.CutSuffix(below, "/"+listName)
		if isBelow && isList {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	var records []record
	for _, v := range parseVersions(folders) {
		r := stored[v.name]
		r.Version = v.name
		r.parsed = v
		records = append(records, r)
	}
	return records, nil
}

// readRecords returns the stored records by their version.
func (b *Branch) readRecords(ctx context.Context) (map[string]record, error) {
	name := releaseList.Folder() + recordsName
	if b.files[name] == "" {
		return nil, nil
	}
	text, err := b.read(ctx, name)
	if err != nil {
		return nil, err
	}
	var file recordsFile
	err = json.Unmarshal([]byte(text), &file)
	if file.Format > recordsFormat {
		return nil, fmt.Errorf("%s on %s is from a later provedby; upgrade yours", name, b.options.Branch)
	}
	if err != nil || file.Format != recordsFormat {
		return nil, fmt.Errorf("%s on %s is not as provedby wrote it; restore it from the branch's history, or move it",
			name, b.options.Branch)
	}
	stored := map[string]record{}
	for _, r := range file.Releases {
		stored[r.Version] = r
	}
	return stored, nil
}

func encodeRecords(records []record) ([]byte, error) {
	file := recordsFile{Format: recordsFormat, Releases: records}
	data, err := json.Marshal(file, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(data, '\n'), err
}
