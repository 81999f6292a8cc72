package table

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html/charset"
)

// sheetParts returns the XML of a workbook's parts, by the IDs that its sheets refer to.
func sheetParts(book *excelize.File) (map[string][]byte, error) {
	part := func(name string) []byte {
		value, _ := book.Pkg.Load(name)
		data, _ := value.([]byte)
		return data
	}
	var list struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	if err := newXML(part("xl/_rels/workbook.xml.rels")).Decode(&list); err != nil {
		return nil, err
	}
	parts := map[string][]byte{}
	for _, rel := range list.Relationship {
		name, absolute := strings.CutPrefix(strings.ReplaceAll(rel.Target, `\`, "/"), "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		parts[rel.ID] = part(name)
	}
	return parts, nil
}

func newXML(data []byte) *xml.Decoder {
	dec := xml.NewDecoder(bytes.NewReader(data))
	dec.CharsetReader = charset.NewReaderLabel
	return dec
}

// area is a merged cell: its first column from 0, and its rows from 1.
type area struct{ column, top, bottom int }

// sheetScan is what a sheet's rows do not tell.
type sheetScan struct {
	// merged is read here, since excelize's own list takes memory for every
	// cell that they cover.
	merged []area
	// uncomputed are the names of the cells that hold a formula and no value.
	uncomputed []string
}

// scanSheet reads a sheet's XML to its end.
func scanSheet(sheet []byte) (scan sheetScan, err error) {
	var cell xml.StartElement
	var element string // the one whose text comes next
	var hasFormula, hasValue bool
	dec := newXML(sheet)
	for {
		token, err := dec.Token()
		if errors.Is(err, io.EOF) {
			return scan, nil
		} else if err != nil {
			return scan, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			element = token.Name.Local
			switch element {
			case "c":
				cell = token
				hasFormula = false
				hasValue = false
			case "f":
				hasFormula = true
			case "v", "is": // a saved value, or an inline text. A text may be empty, and a number may not.
				hasValue = element == "is" || attribute(cell, "t") == "str"
			case "mergeCell":
				if err := scan.addMerged(attribute(token, "ref")); err != nil {
					return scan, err
				}
			}
		case xml.CharData:
			hasValue = hasValue || element == "v"
		case xml.EndElement:
			element = ""
			if token.Name.Local == "c" && hasFormula && !hasValue {
				scan.uncomputed = append(scan.uncomputed, attribute(cell, "r"))
			}
		}
	}
}

func (s *sheetScan) addMerged(ref string) error {
	from, to, ok := strings.Cut(ref, ":")
	if !ok {
		return nil
	}
	column, top, err1 := excelize.CellNameToCoordinates(from)
	_, bottom, err2 := excelize.CellNameToCoordinates(to)
	s.merged = append(s.merged, area{column - 1, top, bottom})
	return errors.Join(err1, err2)
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}
