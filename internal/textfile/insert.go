package textfile

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Insert puts lines into a file's bytes, in the file's own encoding and with the end of its first
// line. The offset is one in the text that Read and WithLineFeeds make of it. No other byte changes.
func Insert(data []byte, offset int, lines string) ([]byte, error) {
	text, err := io.ReadAll(Decoded(bytes.NewReader(data)))
	if err != nil {
		return nil, err
	}
	if end := bytes.IndexAny(text, "\r\n"); end >= 0 && bytes.HasPrefix(text[end:], []byte("\r\n")) {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	} else if end >= 0 && text[end] == '\r' {
		lines = strings.ReplaceAll(lines, "\n", "\r")
	}
	at := 0
	for range offset {
		if bytes.HasPrefix(text[at:], []byte("\r\n")) {
			at++
		}
		at++
	}
	return encodingOf(data).NewEncoder().Bytes(slices.Concat(text[:at], []byte(lines), text[at:]))
}

// encodingOf returns the encoding that a file's byte-order mark names, which writes that mark again.
func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	default:
		return encoding.Nop
	}
}
