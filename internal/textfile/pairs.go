package textfile

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Pairs is a JSON object whose order matters.
type Pairs[V any] []Pair[V]

// Pair is a member of an object.
type Pair[V any] struct {
	Key   string
	Value V
}

// UnmarshalJSONFrom reads an object, or null.
func (p *Pairs[V]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	open, err := dec.ReadToken()
	if err != nil || open.Kind() == 'n' {
		return err
	}
	if open.Kind() != '{' {
		return errors.New("want an object")
	}
	*p = Pairs[V]{}
	var pair Pair[V]
	for dec.PeekKind() != '}' {
		key, err := dec.ReadToken()
		if err != nil {
			return err
		}
		pair = Pair[V]{Key: key.String()}
		if err := json.UnmarshalDecode(dec, &pair.Value); err != nil {
			return err
		}
		*p = append(*p, pair)
	}
	_, err = dec.ReadToken()
	return err
}

// MarshalJSONTo writes the members in order.
func (p Pairs[V]) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for i := range p {
		if err := enc.WriteToken(jsontext.String(p[i].Key)); err != nil {
			return err
		}
		if err := json.MarshalEncode(enc, &p[i].Value); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndObject)
}
