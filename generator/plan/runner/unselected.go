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

// dropUnselected rewrites a report of Jest or Vitest without the tests that a
// title filter left out. Both report those as skipped, which would replace their
// last real result and lower the verdicts.
func dropUnselected(file, filter string) error {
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
	selected, err := regexp.Compile(filter)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	anyText := jsontext.AllowInvalidUTF8(true)
	if json.Unmarshal(data, &report, anyText) != nil {
		return nil //nolint:nilerr // the runner crashed, and whoever reads the reports will say so
	}
	for i := range report.Files {
		report.Files[i].Results = slices.DeleteFunc(report.Files[i].Results, func(r result) bool {
			return r.Status != "passed" && r.Status != "failed" && !selected.MatchString(r.FullName)
		})
	}
	data, err = json.Marshal(report, json.Deterministic(true), anyText)
	if err != nil {
		return err
	}
	return atomicfile.Write(file, data)
}
