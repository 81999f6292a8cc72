package textfile

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// Pruning says which members of a JSON object are left out of its Value.
type Pruning uint8

// The ways to prune.
const (
	Keep Pruning = iota
	DropIfEmpty
	Drop
)

// JSONValue returns the document of a JSON file. prune, if it is not nil, is asked once
// for each key of the members at pruneDepth. Those of the outermost object are at 1.
func JSONValue(data []byte, pruneDepth int, prune func(key string) Pruning) (Value, error) {
	twice := jsontext.AllowDuplicateNames(true) // the builder reports them, as it does in YAML
	p := jsonReader{
		dec: jsontext.NewDecoder(bytes.NewBuffer(data), twice), lines: LineCounter{Text: data},
		keys: map[string]jsonKey{}, pruneDepth: pruneDepth, prune: prune,
	}
	v, err := p.value(0)
	if err == nil {
		_, err = p.dec.ReadToken()
		if errors.Is(err, io.EOF) {
			return v, nil
		}
		return v, Faultf(p.line(), "more follows the end of the JSON; put all records in one list")
	}
	if LineOf(err) > 0 {
		return v, err
	}
	err = JSON(data, new(jsontext.Value)) // it finds the fault, and its line
	return v, Faultf(LineOf(err), "%w; mend it, or export the file again", err)
}

type jsonReader struct {
	builder
	dec   *jsontext.Decoder
	lines LineCounter
	// keys holds some keys by how they are written, so that records share them.
	keys       map[string]jsonKey
	pruneDepth int
	prune      func(key string) Pruning
}

type jsonKey struct {
	name    string
	pruning Pruning
}

func (p *jsonReader) line() int { return p.lines.LineAt(int(p.dec.InputOffset())) }

func (p *jsonReader) value(depth int) (Value, error) {
	token, err := p.dec.ReadToken()
	if err != nil {
		return Value{}, err
	}
	v := Value{Line: int32(p.line())}
	switch token.Kind() {
	case '{':
		v.Kind = Mapping
	case '[':
		v.Kind = List
	case 'n':
		return v, nil
	default:
		v.Text = token.String()
		return v, nil
	}
	start := len(p.open)
	for kind := p.dec.PeekKind(); kind != '}' && kind != ']'; kind = p.dec.PeekKind() {
		err := p.item(v, depth+1)
		if err != nil {
			return v, err
		}
	}
	_, err = p.dec.ReadToken()
	if err != nil {
		return v, err
	}
	return p.close(v, start)
}

// item adds the next item of a list or an object.
func (p *jsonReader) item(of Value, depth int) error {
	err := p.check(int(of.Line), depth)
	var key jsonKey
	if err == nil && of.Kind == Mapping {
		key, err = p.key(depth)
	}
	if err != nil {
		return err
	}
	if key.pruning == Drop {
		return p.dec.SkipValue()
	}
	item, err := p.value(depth)
	if key.pruning == Keep || !item.IsEmpty() {
		item.Key = key.name
		p.add(item)
	}
	return err
}

func (p *jsonReader) key(depth int) (jsonKey, error) {
	const maxShared = 1000
	written, err := p.dec.ReadValue()
	if err != nil {
		return jsonKey{}, err
	}
	isPruned := p.prune != nil && depth == p.pruneDepth
	key, isKnown := p.keys[string(written)]
	if !isKnown {
		name, _ := jsontext.AppendUnquote(nil, written) // the decoder has checked it
		key.name = string(name)
	}
	// Where the keys are IDs there are many, and none comes again.
	isShared := isPruned || (p.prune == nil && len(p.keys) < maxShared)
	if !isKnown && isShared {
		if isPruned {
			key.pruning = p.prune(key.name)
		}
		p.keys[string(written)] = key
	}
	if !isPruned {
		key.pruning = Keep
	}
	return key, nil
}
