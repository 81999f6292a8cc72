package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os/exec"
)

// sample is a requirement that each format holds alike.
type sample struct{ id, title, text, parent string }

// benchFormats loads the same requirements from CSV and from the format of each tool.
func benchFormats(b *bench) {
	const count = 100_000
	samples := make([]sample, count)
	for n := range samples {
		samples[n] = sample{
			id:    fmt.Sprint("REQ-", n),
			title: fmt.Sprint("Pressure limit ", n),
			text:  fmt.Sprintf("The pump shall stop within %d ms once the pressure is over its limit.", b.seed+n),
		}
		if n >= 10 {
			samples[n].parent = samples[n/10].id
		}
	}
	var target figure
	for _, format := range []struct {
		name, matrix string
		write        func(dir, matrix string, all []sample)
	}{
		{"CSV", "a.csv", writeCSVSamples},
		{"Markdown headings", "a.md", writeHeadings},
		{"spec-kit", "a.md", writeSpecKit},
		{"Kiro", "a.md", writeKiro},
		{"OpenFastTrace", "a.md", writeOpenFastTrace},
		{"StrictDoc", "a.sdoc", writeStrictDoc},
		{"sphinx-needs", "needs.json", writeNeeds},
		{"JSON", "a.json", writeJSONRecords},
		{"YAML", "a.yml", writeYAMLRecords},
		{"ReqIF", "a.reqif", writeReqIF},
		{"a ReqIF archive", "a.reqifz", writeReqIFArchive},
		{"Doorstop", "reqs", writeDoorstop},
	} {
		dir := b.dir()
		write(dir, "provedby.yaml", fmt.Appendf(nil, "modules: [{module: app, matrix: %s}]", format.matrix))
		format.write(dir, format.matrix, samples)
		status := exec.Command(b.binary, "status", "--json")
		status.Dir = dir
		if read := bytes.Count(must(status.Output()), []byte("The pump shall stop")); read != count {
			failf("%s gave %d requirements", format.name, read)
		}
		got := b.time("`status`, 100,000 requirements in "+format.name, process{dir: dir, target: target}, "status")
		if target.time == 0 {
			target.time = 2 * got.time
		}
		remove(dir)
	}
}

// printSamples returns a line or more for each sample. The verbs of the layout are numbered,
// from 1: ID, title, text and the link to the parent. link lays out the parent, where there is one.
func printSamples(all []sample, layout, link string) (out []byte) {
	for _, s := range all {
		parent := ""
		if s.parent != "" {
			parent = fmt.Sprintf(link, s.parent)
		}
		out = fmt.Appendf(out, layout, s.id, s.title, s.text, parent)
	}
	return out
}

func writeCSVSamples(dir, matrix string, all []sample) {
	write(dir, matrix, fmt.Appendf(nil, "ID,Title,Text,Status,Parents\n%s", printSamples(all, "%s,%s,%s,open,%s\n", "%s")))
}

func writeHeadings(dir, matrix string, all []sample) {
	write(dir, matrix, printSamples(all, "### %s %s\n\n%s\n\nStatus: open\n%s\n", "Parent: %s\n"))
}

func writeSpecKit(dir, matrix string, all []sample) {
	write(dir, matrix, printSamples(all, "- **%s**: %s. %s\n  - Status: open\n%s", "  - Parent: %s\n"))
}

// writeKiro makes a requirement of every tenth sample, with the next nine as its criteria.
func writeKiro(dir, matrix string, all []sample) {
	const requirement = "\n### Requirement %d: %s\n\n**User Story:** %s\n\n#### Acceptance Criteria\n\n"
	var out []byte
	for n, s := range all {
		if n%10 == 0 {
			out = fmt.Appendf(out, requirement, n/10+1, s.title, s.text)
		} else {
			out = fmt.Appendf(out, "%d. %s. %s\n", n%10, s.title, s.text)
		}
	}
	write(dir, matrix, out)
}

func writeOpenFastTrace(dir, matrix string, all []sample) {
	const item = "### %[2]s\n`req~%[1]s~1`\nStatus: approved\n\n%[3]s\n\n%[4]s"
	write(dir, matrix, printSamples(all, item, "Covers:\n\n* `req~%s~1`\n\n"))
}

func writeStrictDoc(dir, matrix string, all []sample) {
	nodes := printSamples(all, "\n[REQUIREMENT]\nUID: %s\nSTATUS: open\nTITLE: %s\nSTATEMENT: >>>\n%s\n<<<\n%s",
		"RELATIONS:\n- TYPE: Parent\n  VALUE: %s\n")
	write(dir, matrix, fmt.Appendf(nil, "[DOCUMENT]\nTITLE: Pump\n%s", nodes))
}

// writeNeeds leaves out the fields that have their defaults, as sphinx-needs does.
func writeNeeds(dir, matrix string, all []sample) {
	needs := printSamples(all, `,
"%[1]s": {"content": "%[3]s", "docname": "pump", "external_css": "external_link", "id": "%[1]s", "lineno": 1, `+
		`"links": [%[4]s], "section_name": "Pump", "sections": ["Pump"], "status": "open", "title": "%[2]s", `+
		`"type": "req", "type_name": "Requirement"}`, "%q")
	const layout = `{"current_version": "1", "versions": {"1": {"needs": {%s}, "needs_defaults_removed": true}}}`
	write(dir, matrix, fmt.Appendf(nil, layout, needs[1:]))
}

func writeJSONRecords(dir, matrix string, all []sample) {
	records := printSamples(all, ",\n"+`{"id": %q, "title": %q, "text": %q, "status": "open", "parents": [%s]}`, "%q")
	write(dir, matrix, fmt.Appendf(nil, "[%s]", records[1:]))
}

func writeYAMLRecords(dir, matrix string, all []sample) {
	write(dir, matrix, printSamples(all, "- id: %s\n  title: %s\n  text: %s\n  status: open\n  parents: [%s]\n", "%s"))
}

func writeDoorstop(dir, matrix string, all []sample) {
	write(dir, matrix+"/.doorstop.yml", []byte("settings: {prefix: REQ, sep: '-'}"))
	const layout = "active: true\nheader: |\n  %[2]s\nlevel: 1\nlinks:\n%[4]sstatus: open\ntext: |\n  %[3]s\n"
	for i, s := range all {
		write(dir, matrix+"/"+s.id+".yml", printSamples(all[i:i+1], layout, "- %s: null\n"))
	}
}

func writeReqIF(dir, matrix string, all []sample) { write(dir, matrix, reqifOf(all)) }

func writeReqIFArchive(dir, matrix string, all []sample) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	must(io.Copy(must(archive.Create("a.reqif")), bytes.NewReader(reqifOf(all))))
	check(archive.Close())
	write(dir, matrix, packed.Bytes())
}

func reqifOf(all []sample) []byte {
	ref := func(part, kind, to string) string {
		return fmt.Sprintf("<%[1]s><%[2]s-REF>%[3]s</%[2]s-REF></%[1]s>", part, kind, to)
	}
	var definitions, values string
	for n, attribute := range [][2]string{{"ReqIF.ForeignID", "%[1]s"}, {"ReqIF.Name", "%[2]s"}, {"Status", "open"}} {
		definitions += fmt.Sprintf(`<ATTRIBUTE-DEFINITION-STRING IDENTIFIER="a%d" LONG-NAME="%s"/>`, n, attribute[0])
		values += `<ATTRIBUTE-VALUE-STRING THE-VALUE="` + attribute[1] + `">` +
			ref("DEFINITION", "ATTRIBUTE-DEFINITION-STRING", fmt.Sprint("a", n)) + "</ATTRIBUTE-VALUE-STRING>\n"
	}
	definitions += `<ATTRIBUTE-DEFINITION-XHTML IDENTIFIER="text" LONG-NAME="ReqIF.Text"/>`
	values += "<ATTRIBUTE-VALUE-XHTML>" + ref("DEFINITION", "ATTRIBUTE-DEFINITION-XHTML", "text") +
		"<THE-VALUE><xhtml:div>%[3]s</xhtml:div></THE-VALUE></ATTRIBUTE-VALUE-XHTML>\n"
	objects := printSamples(all, `<SPEC-OBJECT IDENTIFIER="_%[1]s"><VALUES>`+values+"</VALUES>"+
		ref("TYPE", "SPEC-OBJECT-TYPE", "type")+"</SPEC-OBJECT>\n", "%s")
	relations := printSamples(all[10:], `<SPEC-RELATION IDENTIFIER="r%[1]s">`+ref("SOURCE", "SPEC-OBJECT", "_%[1]s")+
		ref("TARGET", "SPEC-OBJECT", "_%[4]s")+"</SPEC-RELATION>\n", "%s")
	places := printSamples(all, `<SPEC-HIERARCHY IDENTIFIER="h%[1]s">`+ref("OBJECT", "SPEC-OBJECT", "_%[1]s")+
		"</SPEC-HIERARCHY>\n", "%s")
	return fmt.Appendf(nil, `<REQ-IF xmlns:xhtml="http://www.w3.org/1999/xhtml"><CORE-CONTENT><REQ-IF-CONTENT>
<SPEC-TYPES><SPEC-OBJECT-TYPE IDENTIFIER="type"><SPEC-ATTRIBUTES>%s</SPEC-ATTRIBUTES></SPEC-OBJECT-TYPE></SPEC-TYPES>
<SPEC-OBJECTS>%s</SPEC-OBJECTS><SPEC-RELATIONS>%s</SPEC-RELATIONS>
<SPECIFICATIONS><SPECIFICATION IDENTIFIER="s"><CHILDREN>%s</CHILDREN></SPECIFICATION></SPECIFICATIONS>
</REQ-IF-CONTENT></CORE-CONTENT></REQ-IF>`, definitions, objects, relations, places)
}
