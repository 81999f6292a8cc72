package runner

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/internal/atomicfile"
)

// DropUnselected rewrites a report without the tests that a filter of these titles
// left out. Jest and Vitest report those as skipped, which would replace their
// last real result and lower the verdicts.
func (r *Runner) DropUnselected(file string, titles []string) error {
	if r.filterFlag != jestFilterFlag || titles == nil {
		return nil
	}
	type others = map[string]jsontext.Value
	type result struct {
		FullName string `json:"fullName"`
		Status   string `json:"status"`
		Others   others `json:",embed"` //nolint:staticcheck // an option of JSON v2
	}
	var report struct {
		Others others `json:",embed"` //nolint:staticcheck // an option of JSON v2
		Files  []struct {
			Results []result `json:"assertionResults"`
			Others  others   `json:",embed"` //nolint:staticcheck // an option of JSON v2
		} `json:"testResults"`
	}
	selected, err := regexp.Compile(r.Filter(titles))
	if err != nil {
		return err
	}
	data, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	anyText := jsontext.AllowInvalidUTF8(true)
	if json.Unmarshal(data, &report, anyText) != nil || report.Files == nil {
		return nil //nolint:nilerr // the runner crashed, and whoever reads the reports will say so
	}
	for i := range report.Files {
		report.Files[i].Results = slices.DeleteFunc(report.Files[i].Results, func(t result) bool {
			return t.Status != "passed" && t.Status != "failed" && !selected.MatchString(t.FullName)
		})
	}
	data, err = json.Marshal(report, json.Deterministic(true), anyText)
	if err != nil {
		return err
	}
	return atomicfile.Write(file, data)
}
