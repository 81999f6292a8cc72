package plan

import (
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/trace"
)

const (
	// selectionMark names the format, and keeps a selection from starting with "-".
	selectionMark = "s1_"
	// maxSelection bounds what a selection inflates to.
	maxSelection = 16 << 20
)

// selected is the tests of one file. With no titles, it is all of them.
type selected struct {
	Tier   string   `json:"k"`
	File   string   `json:"f"`
	Titles []string `json:"t,omitempty"`
}

// EncodeSelection writes tests as letters, digits, "_" and "-" alone, which no
// shell and no template can misread. It names files and titles and never a
// command. With wholeFiles it leaves the titles out, as it does for a test that
// has none.
func EncodeSelection(tests []*trace.Test, wholeFiles bool) (string, error) {
	tests = slices.SortedFunc(slices.Values(tests), func(a, b *trace.Test) int {
		return cmp.Or(cmp.Compare(a.Tier, b.Tier), cmp.Compare(a.File, b.File), cmp.Compare(filterTitle(a), filterTitle(b)))
	})
	var files []selected
	for _, t := range tests {
		if !fs.ValidPath(t.File) {
			return "", fmt.Errorf("the file of test %q is unknown", t.Title)
		}
		last := len(files) - 1
		if last < 0 || files[last].File != t.File || files[last].Tier != t.Tier {
			files = append(files, selected{Tier: t.Tier, File: t.File})
			last++
		} else if files[last].Titles == nil {
			continue
		}
		if title := filterTitle(t); title != "" && !wholeFiles {
			files[last].Titles = append(files[last].Titles, title)
		}
	}
	var packed bytes.Buffer
	w, err := flate.NewWriter(&packed, flate.BestCompression)
	if err == nil {
		err = errors.Join(json.MarshalWrite(w, files, jsontext.AllowInvalidUTF8(true)), w.Close())
	}
	return selectionMark + base64.RawURLEncoding.EncodeToString(packed.Bytes()), err
}

// filterTitle is the title by which a runner is asked for a test, or "" where
// only its whole file can be.
func filterTitle(t *trace.Test) string {
	if t.Outside {
		return ""
	}
	return t.Title
}

// DecodeSelection reads what EncodeSelection wrote. A test with no title stands
// for its whole file.
func DecodeSelection(selection string) ([]*trace.Test, error) {
	unusable := fmt.Errorf("%w: the selection is cut off, or is none; pass the value that the dispatch sent, with its parts joined in order", ErrRequest)
	text, marked := strings.CutPrefix(strings.Join(strings.Fields(selection), ""), selectionMark)
	packed := base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(text))
	var files []selected
	if !marked || json.UnmarshalRead(io.LimitReader(flate.NewReader(packed), maxSelection), &files) != nil || len(files) == 0 {
		return nil, unusable
	}
	var tests []*trace.Test
	for _, f := range files {
		if !fs.ValidPath(f.File) || strings.ContainsAny(f.File, "\\\x00") {
			return nil, fmt.Errorf("%w: the selection names %q, which is outside the project", ErrRequest, f.File)
		}
		if len(f.Titles) == 0 {
			f.Titles = []string{""}
		}
		for _, title := range f.Titles {
			tests = append(tests, &trace.Test{Tier: f.Tier, File: f.File, Title: title})
		}
	}
	return tests, nil
}
