package textfile

import (
	"errors"
	"io"
	"io/fs"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ReadJSON decodes a JSON file into v.
func ReadJSON(fsys fs.FS, name string, v any) error {
	data, err := Read(fsys, name)
	if err != nil {
		return err
	}
	return JSON(data, v)
}

// JSON decodes data into v. Its error is a LineError in a user's words.
func JSON(data []byte, v any) error {
	err := json.Unmarshal(data, v)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := LineAt(data, int(syntax.ByteOffset))
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return Faultf(line, "the JSON is empty or cut off")
		}
		return Faultf(line, "the JSON is broken (%w)", syntax.Err)
	}
	if shape, ok := errors.AsType[*json.SemanticError](err); ok {
		return Faultf(LineAt(data, int(shape.ByteOffset)), "the value at %q is of the wrong kind", shape.JSONPointer)
	}
	return err
}

// Indented encodes v as the JSON that provedby writes for people and for git:
// indented, with sorted map keys, and [] for a list that is nil.
func Indented(w io.Writer, v any) error {
	err := json.MarshalWrite(w, v, jsontext.WithIndent("  "), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, "\n")
	return err
}
