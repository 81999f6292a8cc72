package source

import (
	"archive/zip"
	"fmt"
	"html"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/read/registry"
)

// reqifTypes has each definition's name for its IDENTIFIER, but for the one with a default.
const reqifTypes = `<ENUM-VALUE IDENTIFIER="e1" LONG-NAME="Low"/><ENUM-VALUE IDENTIFIER="e2" LONG-NAME="High"/>` +
	`<SPEC-RELATION-TYPE IDENTIFIER="refines"/><SPEC-OBJECT-TYPE IDENTIFIER="type" LONG-NAME="Requirement">` +
	`<ATTRIBUTE-DEFINITION-XHTML IDENTIFIER="ReqIF.Text"/><ATTRIBUTE-DEFINITION-ENUMERATION IDENTIFIER="r" ` +
	`LONG-NAME="Risk"><DEFAULT-VALUE><ATTRIBUTE-VALUE-ENUMERATION><VALUES><ENUM-VALUE-REF>e1</ENUM-VALUE-REF>` +
	`</VALUES></ATTRIBUTE-VALUE-ENUMERATION></DEFAULT-VALUE></ATTRIBUTE-DEFINITION-ENUMERATION></SPEC-OBJECT-TYPE>`

const reqifRisks = `<ATTRIBUTE-VALUE-ENUMERATION><VALUES><ENUM-VALUE-REF>e2</ENUM-VALUE-REF><ENUM-VALUE-REF>e1` +
	`</ENUM-VALUE-REF></VALUES><DEFINITION><X-REF>r</X-REF></DEFINITION></ATTRIBUTE-VALUE-ENUMERATION>`

const reqifTyped = "<TYPE><SPEC-OBJECT-TYPE-REF>type</SPEC-OBJECT-TYPE-REF></TYPE>"

// xmlDocument puts each part on a line of its own, from line 2.
func xmlDocument(parts ...string) string {
	return "<REQ-IF>" + reqifTypes + "\n" + strings.Join(parts, "\n") + "</REQ-IF>"
}

func xmlValue(name, value string) string {
	return fmt.Sprintf(`<ATTRIBUTE-VALUE-STRING THE-VALUE="%s"><DEFINITION><X-REF>%s</X-REF></DEFINITION>`+
		`</ATTRIBUTE-VALUE-STRING>`, value, name)
}

func xmlText(xhtml string) string {
	return "<ATTRIBUTE-VALUE-XHTML><THE-VALUE><x:div>" + xhtml + "</x:div></THE-VALUE><DEFINITION><X-REF>ReqIF.Text" +
		"</X-REF></DEFINITION><THE-ORIGINAL-VALUE>old</THE-ORIGINAL-VALUE></ATTRIBUTE-VALUE-XHTML>"
}

// xmlObject has the IDENTIFIER _ID.
func xmlObject(id string, more ...string) string {
	return `<SPEC-OBJECT IDENTIFIER="_` + id + `">` + xmlValue(reqifID, id) + strings.Join(more, "") + "</SPEC-OBJECT>"
}

func xmlRelation(source, target, kind string) string {
	return fmt.Sprintf("<SPEC-RELATION><TARGET><X-REF>_%s</X-REF></TARGET><SOURCE><X-REF>_%s</X-REF></SOURCE>"+
		"<TYPE><X-REF>%s</X-REF></TYPE></SPEC-RELATION>", target, source, kind)
}

func xmlPlace(id string, children ...string) string {
	return "<SPEC-HIERARCHY>" + strings.Join(children, "") + "<OBJECT><X-REF>_" + id + "</X-REF></OBJECT></SPEC-HIERARCHY>"
}

func reqif(parts ...string) []string { return []string{"a.reqif", xmlDocument(parts...)} }

// reqifz packs files, which claim to unpack to a size. That is their own if it is 0.
func reqifz(size uint64, pairs ...string) []string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(pairs); i += 2 {
		create := archive.CreateHeader
		if size > 0 {
			create = archive.CreateRaw
		}
		w, _ := create(&zip.FileHeader{Name: pairs[i], UncompressedSize64: size, CompressedSize64: uint64(len(pairs[i+1]))})
		_, _ = w.Write([]byte(pairs[i+1])) // a builder takes everything
	}
	_ = archive.Close()
	return []string{"a.reqifz", packed.String()}
}

var (
	reqifOne = xmlObject("R-1", xmlText("a"))
	reqifTwo = xmlObject("R-2", xmlText("b"))
)

var reqifCases = []toolCase{
	{name: "a module of DOORS", files: reqif(
		xmlObject("4", xmlText("d"), xmlValue(reqifDeleted, "true")),
		xmlObject("3", xmlText("c"), xmlValue(reqifName, "Stop"), reqifRisks, reqifTyped),
		xmlObject("2", xmlText("It pumps."), xmlValue(reqifName, "It pu..."), reqifTyped),
		xmlObject("1", xmlValue(reqifChapter, "Safety")),
		xmlRelation("3", "2", ""), xmlRelation("3", "1", ""), xmlRelation("3", "9", ""),
		`<SPECIFICATION LONG-NAME="Pump">`, xmlValue(reqifPrefix, "S-"),
		xmlPlace("1", xmlPlace("2", xmlPlace("3"))), xmlPlace("4"), xmlPlace("2"), "</SPECIFICATION>",
	), want: []string{
		"a.reqif:4 [Pump Safety] S-2: It pumps. {Risk: Low} {Type: Requirement}",
		"a.reqif:3 [Pump Safety] S-3: Stop\n\nc {Risk: High, Low} {Type: Requirement} {Parents: S-2} {Refers to: S-1}",
		"a.reqif:2 [Pump] S-4: d {Status: deleted}",
		"a.reqif:8: warning: this relation links an object that is not in the file",
	}},
	{
		name:  "one type of relation",
		files: reqif(reqifOne, reqifTwo, xmlRelation("R-2", "R-1", "refines"), xmlRelation("R-1", "R-2", "")),
		named: withColumns(registry.Columns{ID: reqifID, Text: reqifText, Parents: []string{"Refines"}}),
		want:  []string{"a.reqif:2 [] R-1: a {Refers to: R-2}", "a.reqif:3 [] R-2: b {Parents: R-1}"},
	},
	{
		name: "other attributes", files: reqif(xmlObject("1", xmlValue("Shall", "a")), xmlObject("2", xmlValue("May", "b"))),
		named: withColumns(registry.Columns{ID: "IDENTIFIER", Text: "Shall"}),
		want:  []string{"a.reqif:2 [] 1: a {ID: 1}", "a.reqif:3: warning: this object has no Shall"},
	},
	{name: "no ID", files: reqif(xmlObject("", xmlText("a"))),
		want: []string{"a.reqif:2: error: this object has text and"}},
	{name: "an archive", files: reqifz(0,
		"a.reqif", xmlDocument(reqifOne, xmlRelation("R-1", "R-2", "")), "a.png", "",
		"in/b.REQIF", xmlDocument(reqifOne, reqifTwo),
	), want: []string{"a.reqifz:2 [] R-1: a {Parents: R-2}", "a.reqifz:3 [] R-2: b"}},
}

var reqifRefusals = []toolCase{
	{name: "entities", files: []string{"a.reqif", `<!DOCTYPE a [<!ENTITY b "c">]>` + xmlDocument()}, want: []string{
		"a.reqif:1: error: the file has a DOCTYPE",
	}},
	{name: "a large archive", files: reqifz(maxReqIF+1, "a.reqif", "x"), want: []string{"a.reqifz: error: the archive's"}},
	{name: "one that hides its size", files: reqifz(9, "a.reqif", xmlDocument(reqifOne)), want: []string{
		`a.reqifz:1: error: in "a.reqif", the archive is damaged`,
	}},
	{name: "no archive", files: []string{"a.reqifz", "x"}, want: []string{"a.reqifz: error: the archive is damaged"}},
	{name: "cut off", files: []string{"a.reqif", "<REQ-IF>\n" + reqifOne},
		want: []string{"a.reqif:2: error: the XML is e"}},
	{name: "other XML", files: []string{"a.reqif", "<RIF/>"},
		want: []string{"a.reqif:1: error: the file starts with <RIF>"}},
	{name: "a conflict", files: reqif("<<<<<<< HEAD", reqifOne), want: []string{"a.reqif:3: error: the XML is broken"}},
	{name: "too deep", files: reqif(strings.Repeat("<a>", 500)), want: []string{"a.reqif:2: error: the elements are"}},
	{name: "not UTF-8", files: reqif(xmlObject("1", xmlText("\xb5"))),
		want: []string{"a.reqif:2: error: this value is not"}},
	{name: "too long", files: reqif(xmlObject("1", xmlText(strings.Repeat(" ", maxReqIFValue)+"a"))), want: []string{
		"a.reqif:2: error: this value is over the limit",
	}},
}

func TestReqIF(t *testing.T) {
	t.Attr("requirement", "PB-SRC-035")
	checkToolCases(t, reqifCases)
	checkRoundTrip(t, func(all []drawnRequirement) []string {
		var parts []string
		for _, r := range all {
			parts = append(parts, xmlObject(r.id, xmlText(strings.ReplaceAll(html.EscapeString(r.text), "\n", "<x:br/>"))))
			if r.parent != "" {
				parts = append(parts, xmlRelation(r.id, r.parent, ""))
			}
		}
		return reqif(parts...)
	})
}

func TestReqIFPastItsLimitsIsRefused(t *testing.T) {
	t.Attr("requirement", "PB-SRC-036")
	checkToolCases(t, reqifRefusals)
}

func TestXHTMLKeepsItsMeaning(t *testing.T) {
	t.Attr("requirement", "PB-SRC-035")
	var cases []toolCase
	for xhtml, want := range map[string]string{
		"<p>It\n  <b>pu</b>mps &lt; 5.</p> <p>a<br/>b</p>": "It pumps < 5.\n\na\nb",

		"To:<ol start='3'><li><p>a</p><ul><li>b</li></ul></li><li/><li>c</li></ol>d": "To:\n3. a\n  - b\n4. \n5. c\nd",

		"a<table><tr><th>b</th> <td/><td><p>c</p><p>d</p></td></tr><tr><td>e</td></tr></table>":  "a\n\nb | | c / d\ne",
		"10<sup>3</sup> <del>ml</del> <span style='text-decoration:line-through'>l</span>":       "10^(3) ~~ml~~ ~~l~~",
		"<a href='http://b'>a</a> <object data='c.ole'><object data='c.png'>d</object></object>": "a (http://b) [c.ole] d",
		"a<pre>b\n  c</pre>": "a\n\nb\n  c",
	} {
		files := reqif(xmlObject("R-1", xmlText(xhtml)))
		cases = append(cases, toolCase{name: want, files: files, want: []string{"a.reqif:2 [] R-1: " + want}})
	}
	checkToolCases(t, cases)
}

func FuzzReqIF(f *testing.F) { fuzzTool(f, reqifCases, "a.reqif") }
