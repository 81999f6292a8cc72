package audit_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/xuri/excelize/v2"

	"github.com/provedby/provedby/generator/audit"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/source"
)

var update = flag.Bool("update", false, "rewrite the committed schema")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withTexts returns a project with a requirement for each text, which is also
// the title of a test, and a cell of a column that has the name of one of ours.
func withTexts(t *testing.T, texts ...string) *project.Project {
	t.Helper()
	requirements, columns := map[string]string{}, map[string]any{}
	var records []map[string]any
	for i, text := range texts {
		id := fmt.Sprintf("%03d.10", i) // a spreadsheet would take it for a number
		status := ""
		if i%2 == 1 {
			status = "withdrawn"
		}
		requirements[id] = text
		columns[id] = map[string]string{"Verdict": text, "Then": text, "Status": status}
		records = append(records, map[string]any{
			"test": text, "suite": "unit", "status": "pass", "requirementIds": []string{id},
		})
	}
	extract, err := json.Marshal(map[string]any{"requirements": requirements, "columns": columns})
	must(t, err)
	set, err := json.Marshal(map[string]any{"records": records})
	must(t, err)
	p, err := project.Load(fstest.MapFS{
		"provedby.yaml":                   {Data: []byte("modules: [{module: app, matrix: app.md}]")},
		"docs/requirements/app.json":      {Data: extract},
		"docs/evidence/app/evidence.json": {Data: set},
	}, project.Options{})
	must(t, err)
	return p
}

func TestTablesReadBackAndHoldNoFormula(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-003, PB-AUDIT-004")
	pieces := []string{
		"=1+1", "+", "-", "@SUM(A1)", "'", "''=", `"`, ",", ";", "\t", "\n", " ", "|", "ID", "Text", "é", "漢", "😀",
		"<b>", "&amp;",
		"_x0041_", "_x005F_", "007", "1e3", "2027-01-31", "TRUE", `\`, "*a*",
	}
	random := rand.New(rand.NewPCG(3, 4))
	var texts []string
	for len(texts) < 500 {
		text := ""
		for range 1 + random.IntN(4) {
			text += pieces[random.IntN(len(pieces))]
		}
		if text = strings.TrimSpace(text); text != "" {
			texts = append(texts, text)
		}
	}
	p := withTexts(t, texts...)
	var rows, tests, book bytes.Buffer
	must(t, errors.Join(audit.RequirementsCSV(&rows, p), audit.TestsCSV(&tests, p), audit.XLSX(&book, p, audit.Options{})))
	files := fstest.MapFS{"m.csv": {Data: rows.Bytes()}, "m.xlsx": {Data: book.Bytes()}}
	for name := range files {
		got, diags := source.Read(files, name, registry.Reading{})
		if len(diags) > 0 || len(got) != len(texts) {
			t.Fatalf("%s reads back as %d of %d rows: %v", name, len(got), len(texts), diags)
		}
		for i, want := range p.Requirements {
			r := got[i]
			if r.ID != want.ID || r.Statement() != want.Statement() || r.Status != want.Status ||
				r.Column("Verdict (matrix)") != want.Text {
				t.Errorf("%s has %s %q, want %s %q", name, r.ID, r.Statement(), want.ID, want.Statement())
			}
		}
	}
	formula := regexp.MustCompile(`^\s*[-=+@]`)
	for _, file := range []*bytes.Buffer{&rows, &tests} {
		records, err := csv.NewReader(file).ReadAll()
		must(t, err)
		for _, record := range records {
			for _, cell := range record {
				if formula.MatchString(cell) {
					t.Errorf("the cell %q is a formula", cell)
				}
			}
		}
	}
	for _, sheet := range sheetsOf(t, book.Bytes()) {
		if strings.Contains(sheet, "<f>") {
			t.Error("the workbook has a formula")
		}
	}
}

// sheetsOf returns the XML of the two directions.
func sheetsOf(t *testing.T, book []byte) (sheets []string) {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(book), int64(len(book)))
	must(t, err)
	for _, name := range []string{"sheet1", "sheet2"} {
		data, err := fs.ReadFile(archive, "xl/worksheets/"+name+".xml")
		must(t, err)
		sheets = append(sheets, string(data))
	}
	return sheets
}

func TestTheWorkbookIsReadyToWorkIn(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-002")
	p := withTexts(t, "It adds.", "It prints.")
	var first, second bytes.Buffer
	must(t, errors.Join(audit.XLSX(&first, p, audit.Options{}), audit.XLSX(&second, p, audit.Options{})))
	if !bytes.Equal(first.Bytes(), second.Bytes()) {
		t.Error("two exports differ")
	}
	for i, sheet := range sheetsOf(t, first.Bytes()) {
		filter := regexp.MustCompile(`<autoFilter ref="\$?A\$?1:\$?[A-Z]\$?3"`)
		if !strings.Contains(sheet, `state="frozen"`) || !filter.MatchString(sheet) {
			t.Errorf("sheet %d lacks a frozen header or a filter over its rows:\n%s", i+1, sheet)
		}
	}
	book, err := excelize.OpenReader(&first)
	must(t, err)
	for _, tt := range []struct{ sheet, cell, want string }{
		{"Requirements", "C2", "verified [C6EFCE]"},
		{"Requirements", "C3", "retired [E7E6E6]"},
		{"Tests", "B2", "pass [C6EFCE]"},
		{"Tests", "C3", "001.10 []"},
	} {
		value, err := book.GetCellValue(tt.sheet, tt.cell)
		must(t, err)
		index, err := book.GetCellStyle(tt.sheet, tt.cell)
		must(t, err)
		style, err := book.GetStyle(index)
		must(t, err)
		if got := fmt.Sprint(value, " ", style.Fill.Color); got != tt.want {
			t.Errorf("%s!%s is %s, want %s", tt.sheet, tt.cell, got, tt.want)
		}
	}
}

func TestATextIsNeverCutToFitACell(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-003")
	err := audit.XLSX(&bytes.Buffer{}, withTexts(t, strings.Repeat("a", 40_000)), audit.Options{})
	if err == nil || !strings.Contains(err.Error(), "export CSV") {
		t.Errorf("the error is %v, want one that says to export CSV", err)
	}
}

func TestTheModelIsValidUnderTheCommittedSchema(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-005")
	const file = "../../static/schema/model.json"
	fresh, err := audit.Schema()
	must(t, err)
	if *update {
		must(t, os.WriteFile(file, fresh, 0o666))
	}
	committed, err := os.ReadFile(file)
	if strings.ReplaceAll(string(committed), "\r\n", "\n") != string(fresh) {
		t.Fatalf("the schema is stale (%v); run `go test ./generator/audit -update`", err)
	}
	var schema jsonschema.Schema
	must(t, json.Unmarshal(committed, &schema))
	resolved, err := schema.Resolve(nil)
	must(t, err)

	var out bytes.Buffer
	must(t, audit.JSON(&out, openShop(t), audit.Options{FailureText: true}))
	validate := func(text string) error {
		var model any
		must(t, json.Unmarshal([]byte(text), &model))
		return resolved.Validate(model)
	}
	must(t, validate(out.String()))
	for _, edit := range [][2]string{
		{`"verdict": "verified"`, `"verdict": "fine"`},
		{`"via": "coverage"`, `"via": "guess"`},
		{`"expires"`, `"until"`},
		{`"commit": ""`, `"commit": null`},
	} {
		if validate(strings.Replace(out.String(), edit[0], edit[1], 1)) == nil {
			t.Errorf("the model lacks %s, or is valid with %s", edit[0], edit[1])
		}
	}
}
