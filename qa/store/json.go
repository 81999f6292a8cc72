package store

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// encode replaces bytes that are not UTF-8, which a test may well print.
func encode(v any) ([]byte, error) { return json.Marshal(v, jsontext.AllowInvalidUTF8(true)) }

// jsonText encodes a list or a map of strings or numbers, for SQLite's json_each.
func jsonText(v any) string {
	data, _ := encode(v) // those always encode
	return string(data)
}

// Digest is a short name for some plain data. Stored IDs are made with it, so
// it must never change.
func Digest(parts ...any) string {
	sum := sha256.New()
	_ = json.MarshalWrite(sum, parts, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // plain data encodes
	return hex.EncodeToString(sum.Sum(nil)[:8])
}
