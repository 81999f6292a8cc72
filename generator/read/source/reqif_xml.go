package source

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/internal/textfile"
	"github.com/provedby/provedby/internal/xmlscan"
)

// The limits of ReqIF: the bytes of its XML, those of one value, and how deep its elements nest.
const (
	maxReqIF      = 512 << 20
	maxReqIFValue = table.MaxLine
	maxReqIFDepth = 4 * maxNesting
)

// reqifThing is anything that has an IDENTIFIER: an object, a type, an attribute's
// definition, a value of an enumeration, a specification. It is made when it is first
// named, since a reference may come before it.
type reqifThing struct {
	identifier, longName, description string
	// line is 0 until it is defined. where names its file in an archive.
	line  int
	where string
	kind  *reqifThing
	// values are those of an object or specification, or the default of a definition.
	values []reqifValue
	// definitions are those of a type.
	definitions []*reqifThing
	// object is set for an object. All that have one IDENTIFIER share the first one's.
	object *reqifObject
}

func (t *reqifThing) name() string {
	if t == nil {
		return ""
	}
	return cmp.Or(t.longName, t.identifier)
}

// asObject returns nil for a thing that is no object, or is missing.
func (t *reqifThing) asObject() *reqifObject {
	if t == nil {
		return nil
	}
	return t.object
}

// valueOf returns the value that a thing itself has for an attribute.
func (t *reqifThing) valueOf(attribute string) string {
	if t == nil {
		return ""
	}
	for _, v := range t.values {
		if v.definition.name() == attribute {
			return v.String()
		}
	}
	return ""
}

// reqifValue has a text, or the choices of an enumeration.
type reqifValue struct {
	definition *reqifThing
	text       string
	choices    []*reqifThing
}

func (v reqifValue) String() string {
	if len(v.choices) == 0 {
		return v.text
	}
	if len(v.choices) == 1 {
		return v.choices[0].name()
	}
	var names strings.Builder
	for _, choice := range v.choices {
		if names.Len() > maxRecorded {
			break // the recorder refuses it
		}
		names.WriteString(", " + choice.name())
	}
	return names.String()[len(", "):]
}

type reqifRelation struct {
	*reqifThing
	source, target *reqifThing
}

// reqifPlace is an entry of a specification's hierarchy. The specification itself is at depth 0.
type reqifPlace struct {
	thing *reqifThing
	depth int
}

// reqifContent is what one file holds, or all files of an archive.
type reqifContent struct {
	things    map[string]*reqifThing
	objects   []*reqifObject
	relations []reqifRelation
	places    []reqifPlace
}

// reqifParser adds one file to the content.
type reqifParser struct {
	*reqifContent
	*xmlscan.Scanner
	where string
	// owner is the last thing that began and can have values, and kind the last type.
	owner, kind *reqifThing
	// open are the places whose elements are open.
	open  []int
	xhtml xhtmlText
}

func (c *reqifContent) parse(in io.Reader, where string) error {
	scanner := xmlscan.New(bufio.NewReaderSize(textfile.Decoded(in), 64<<10), maxReqIFValue, maxReqIFDepth)
	p := reqifParser{reqifContent: c, Scanner: scanner, where: where, owner: &reqifThing{}, kind: &reqifThing{}}
	err := p.Next(0)
	switch {
	case p.HasDoctype:
		err = errors.New("the file has a DOCTYPE, whose entities are never expanded; export it without one")
	case err == nil && p.Name != "REQ-IF":
		err = fmt.Errorf("the file starts with <%.40s>, not <REQ-IF>; export it as ReqIF 1.0 or later", p.Name)
	}
	for err == nil {
		err = p.next()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return textfile.Faultf(p.Line, "%s%w", where, explainXML(err))
}

func explainXML(err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the XML is empty or cut off; export the file again")
	case errors.Is(err, xmlscan.ErrTooLong):
		return fmt.Errorf("this value is over the limit of %d MiB; export what it embeds as a file", maxReqIFValue>>20)
	case errors.Is(err, xmlscan.ErrTooDeep):
		return fmt.Errorf("%w of %d; flatten the hierarchy", err, maxReqIFDepth)
	case errors.Is(err, zip.ErrFormat) || errors.Is(err, zip.ErrChecksum) || errors.As(err, new(flate.CorruptInputError)):
		return damagedArchive(err)
	case errors.Is(err, xmlscan.ErrBroken):
		return fmt.Errorf("%w; finish any merge, or export the file again", err)
	}
	return err
}

// next takes one tag.
func (p *reqifParser) next() error {
	err := p.Next(0)
	switch {
	case err != nil:
		return err
	case !p.IsStart:
		if (p.Name == "SPEC-HIERARCHY" || p.Name == "SPECIFICATION") && len(p.open) > 0 {
			p.open = p.open[:len(p.open)-1]
		}
	case strings.HasSuffix(p.Name, "-REF"):
		return p.reference()
	case strings.HasPrefix(p.Name, "ATTRIBUTE-VALUE-"):
		p.owner.values = append(p.owner.values, reqifValue{})
		return p.setText(p.Attributes.Get("THE-VALUE"))
	case p.Name == "THE-VALUE":
		return p.richText()
	case p.Name == "THE-ORIGINAL-VALUE" || p.Name == "TOOL-EXTENSIONS":
		return p.skip()
	default:
		p.begin()
	}
	if len(p.things)+len(p.places)+len(p.relations) > table.MaxCells/2 || len(p.owner.values) > maxFields {
		return fmt.Errorf("the file is over the limit of %d parts, or %d values in one; split it",
			table.MaxCells/2, maxFields)
	}
	return nil
}

// begin takes the start tag of a thing, and passes over any other.
func (p *reqifParser) begin() {
	switch p.Name {
	case "VALUES", "DEFINITION", "TYPE": // most tags are these
	case "SPEC-OBJECT":
		room := len(p.owner.values) // the next object is much like the last
		p.owner = p.define()
		p.owner.values = make([]reqifValue, 0, room)
		p.objects = append(p.objects, &reqifObject{reqifThing: p.owner})
		p.owner.object = cmp.Or(p.owner.object, p.objects[len(p.objects)-1])
	case "SPEC-RELATION":
		p.owner = &reqifThing{line: p.Line, where: p.where}
		p.relations = append(p.relations, reqifRelation{reqifThing: p.owner})
	case "SPECIFICATION":
		p.owner = p.define()
		p.beginPlace(p.owner)
	case "SPEC-HIERARCHY":
		p.beginPlace(nil)
	case "SPEC-OBJECT-TYPE", "SPEC-RELATION-TYPE", "SPECIFICATION-TYPE", "RELATION-GROUP-TYPE":
		p.kind = p.define()
	case "ENUM-VALUE", "RELATION-GROUP":
		p.owner = p.define()
	default:
		if strings.HasPrefix(p.Name, "ATTRIBUTE-DEFINITION-") {
			p.owner = p.define()
			p.kind.definitions = append(p.kind.definitions, p.owner)
		}
	}
}

func (p *reqifParser) beginPlace(thing *reqifThing) {
	p.places = append(p.places, reqifPlace{thing, len(p.open)})
	p.open = append(p.open, len(p.places)-1)
}

// define returns the thing that the present tag begins. One that is defined
// again, as in each file of an archive, takes over from then on.
func (p *reqifParser) define() *reqifThing {
	identifier := p.Attributes.Get("IDENTIFIER")
	thing := p.things[identifier]
	if thing == nil || thing.line > 0 {
		thing = &reqifThing{identifier: identifier, object: thing.asObject()}
		p.things[identifier] = thing
	}
	thing.longName = p.Attributes.Get("LONG-NAME")
	thing.description = p.Attributes.Get("DESC")
	thing.line = p.Line
	thing.where = p.where
	return thing
}

// reference takes an element that names a thing.
func (p *reqifParser) reference() error {
	const longest = 1000
	name := p.Name
	parent := p.Parent
	err := p.Next(longest)
	if err != nil {
		return err
	}
	identifier := bytes.TrimSpace(p.Text)
	thing := p.things[string(identifier)]
	if thing == nil {
		thing = &reqifThing{identifier: string(identifier)}
		p.things[thing.identifier] = thing
	}
	values := p.owner.values
	switch {
	case parent == "DEFINITION" && len(values) > 0:
		values[len(values)-1].definition = thing
	case name == "ENUM-VALUE-REF" && len(values) > 0:
		last := &values[len(values)-1]
		last.choices = append(last.choices, thing)
	case parent == "TYPE":
		p.owner.kind = thing
	case parent == "OBJECT" && len(p.open) > 0:
		p.places[p.open[len(p.open)-1]].thing = thing
	case parent == "SOURCE" && len(p.relations) > 0:
		p.relations[len(p.relations)-1].source = thing
	case parent == "TARGET" && len(p.relations) > 0:
		p.relations[len(p.relations)-1].target = thing
	}
	return nil
}

// setText gives the last value its text.
func (p *reqifParser) setText(text string) error {
	if !utf8.ValidString(text) {
		return errors.New("this value is not in the encoding that the file declares; export the file as UTF-8")
	}
	if len(p.owner.values) > 0 {
		p.owner.values[len(p.owner.values)-1].text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	return nil
}

// richText reads the XHTML of a value.
func (p *reqifParser) richText() error {
	p.xhtml.reset()
	for depth := p.Depth(); ; {
		err := p.Next(maxReqIFValue)
		if err != nil {
			return err
		}
		p.xhtml.text(p.Text)
		switch {
		case p.IsTextCut || len(p.xhtml.out) > maxReqIFValue:
			return xmlscan.ErrTooLong
		case p.Depth() < depth:
			return p.setText(p.xhtml.String())
		case p.IsStart:
			p.xhtml.start(p.Scanner)
		default:
			p.xhtml.end(p.Name)
		}
	}
}

// skip reads to the end of the present element.
func (p *reqifParser) skip() (err error) {
	for depth := p.Depth(); err == nil && p.Depth() >= depth; {
		err = p.Next(0)
	}
	return err
}
