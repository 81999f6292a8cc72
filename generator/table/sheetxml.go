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

// mergedAreas reads a sheet's XML to its end, and returns its merged cells.
// excelize's own list of them takes memory for every cell that they cover.
func mergedAreas(sheet []byte) (areas []area, err error) {
	for dec := newXML(sheet); ; {
		token, err := dec.Token()
		if errors.Is(err, io.EOF) {
			return areas, nil
		} else if err != nil {
			return nil, err
		}
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "mergeCell" {
			continue
		}
		for _, attr := range start.Attr {
			if from, to, ok := strings.Cut(attr.Value, ":"); ok && attr.Name.Local == "ref" {
				column, top, err1 := excelize.CellNameToCoordinates(from)
				_, bottom, err2 := excelize.CellNameToCoordinates(to)
				if err := errors.Join(err1, err2); err != nil {
					return nil, err
				}
				areas = append(areas, area{column - 1, top, bottom})
			}
		}
	}
}
