package signoff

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

const acceptedVersion = 2

// ReadAccepted reads accepted.json, of any version. Where there is none, nothing is
// accepted. The maps of the result are never nil.
func ReadAccepted(fsys fs.FS, name string) (trace.Accepted, trace.Diagnostics) {
	var file struct {
		Version      int                     `json:"version"`
		Requirements []trace.Acceptance      `json:"requirements"`
		Blocks       []trace.BlockAcceptance `json:"blocks"`
	}
	var diags trace.Diagnostics
	err := textfile.ReadJSON(fsys, name, &file)
	line := textfile.LineOf(err)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case errors.Is(err, textfile.ErrConflict):
		diags.Errorf("accepted", name, line,
			"this file has a git conflict; run `provedby evidence`, which keeps the entries of both sides")
	case err != nil:
		diags.Errorf("accepted", name, line, "%v; restore the file from git", err)
	case file.Version < 1 || file.Version > acceptedVersion:
		diags.Errorf("accepted", name, 1,
			"this file is of version %d, not %d; restore it from git, or upgrade provedby", file.Version, acceptedVersion)
	}
	migrate(file.Requirements, file.Blocks)
	blocks := make([]trace.Acceptance, len(file.Blocks))
	for i, block := range file.Blocks {
		blocks[i] = block.Entry()
	}
	return trace.NewAccepted(logsOf(file.Requirements), logsOf(blocks)), diags
}

// migrate makes each entry of format 1 the first of its log. It knows them by their
// lack of a number, since a merge can bring one into a file of format 2.
func migrate(requirements []trace.Acceptance, blocks []trace.BlockAcceptance) {
	for i := range requirements {
		if requirements[i].Number < 1 {
			requirements[i].Number = 1
			requirements[i].Narrow = true
		}
	}
	for i := range blocks {
		blocks[i].Number = max(blocks[i].Number, 1)
	}
}

// EncodeAccepted returns the file's bytes: sorted, with one entry a line, so that it merges well.
func EncodeAccepted(all trace.Accepted) ([]byte, error) {
	var out bytes.Buffer
	out.WriteString("{\n\"version\": 2,\n\"requirements\": [")
	err := encodeLines(&out, all.Logs, func(entry *trace.Acceptance) any { return entry })
	if err != nil {
		return nil, err
	}
	out.WriteString("\n],\n\"blocks\": [")
	err = encodeLines(&out, all.BlockLogs, func(entry *trace.Acceptance) any { return entry.Block() })
	out.WriteString("\n]\n}\n")
	return out.Bytes(), err
}

func encodeLines(out *bytes.Buffer, logs map[string]trace.Log, shape func(*trace.Acceptance) any) error {
	separator := "\n"
	for _, key := range slices.Sorted(maps.Keys(logs)) {
		for i := range logs[key] {
			out.WriteString(separator)
			separator = ",\n"
			if err := json.MarshalWrite(out, shape(&logs[key][i])); err != nil {
				return err
			}
		}
	}
	return nil
}
