package textfile

import (
	"cmp"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Stream is a JSON array whose elements are handed on as they are decoded, and not kept.
type Stream[T any] struct {
	// Do gets each element, and must not keep the pointer.
	Do func(*T) error
	// Found says that the array was there.
	Found bool
	// Offset is the place in the input just after what precedes the element that Do has.
	Offset int
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *Stream[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	open, err := dec.ReadToken()
	if err != nil || open.Kind() != '[' {
		return cmp.Or(err, errors.New("want a list"))
	}
	s.Found = true
	var element, empty T
	for dec.PeekKind() != ']' {
		s.Offset = int(dec.InputOffset())
		element = empty
		if err := json.UnmarshalDecode(dec, &element); err != nil {
			return err
		}
		if err := s.Do(&element); err != nil {
			return err
		}
	}
	_, err = dec.ReadToken()
	return err
}
