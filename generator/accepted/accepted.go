// Package accepted reads and encodes accepted.json: the text that each proved
// requirement had when its evidence was taken.
package accepted

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

const version = 1

// Read reads the named file. Where there is none, nothing is accepted. The
// maps of the result are never nil.
func Read(fsys fs.FS, name string) (trace.Accepted, trace.Diagnostics) {
	all := trace.Accepted{Requirements: map[string]trace.Acceptance{}, Blocks: map[string]trace.BlockAcceptance{}}
	var diags trace.Diagnostics
	var file struct {
		Version      int                     `json:"version"`
		Requirements []trace.Acceptance      `json:"requirements"`
		Blocks       []trace.BlockAcceptance `json:"blocks"`
	}
	switch err := textfile.ReadJSON(fsys, name, &file); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		diags.Errorf("accepted", name, textfile.LineOf(err), "%v; restore the file from git, or finish its merge", err)
	case file.Version != version:
		diags.Errorf("accepted", name, 1, "this file is of version %d, not %d; restore it from git, or upgrade provedby", file.Version, version)
	}
	for _, entry := range file.Requirements {
		if have, ok := all.Requirements[entry.ID]; ok && have != entry {
			diags.Errorf("accepted", name, 0, "%s has two entries, as after a merge; delete the line that no longer holds", entry.ID)
		}
		all.Requirements[entry.ID] = entry
	}
	for _, block := range file.Blocks {
		if have, ok := all.Blocks[block.File]; ok && have != block {
			diags.Errorf("accepted", name, 0, "%s has two entries, as after a merge; delete the line that no longer holds", block.File)
		}
		all.Blocks[block.File] = block
	}
	return all, diags
}

// Encode returns the file's bytes: sorted, with one entry a line, so that it merges well.
func Encode(all trace.Accepted) ([]byte, error) {
	var out bytes.Buffer
	out.WriteString("{\n\"version\": 1,\n\"requirements\": [")
	err := encodeLines(&out, all.Requirements)
	out.WriteString("\n],\n\"blocks\": [")
	err = errors.Join(err, encodeLines(&out, all.Blocks))
	out.WriteString("\n]\n}\n")
	return out.Bytes(), err
}

func encodeLines[V any](out *bytes.Buffer, entries map[string]V) error {
	for i, key := range slices.Sorted(maps.Keys(entries)) {
		if i > 0 {
			out.WriteByte(',')
		}
		line, err := json.Marshal(entries[key])
		if err != nil {
			return err
		}
		out.WriteByte('\n')
		out.Write(line)
	}
	return nil
}
