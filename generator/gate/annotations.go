package gate

import (
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// maxAnnotations is how many annotations GitHub keeps of a job.
const maxAnnotations = 50

var (
	annotationText = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", "##[", "## [")
	separators     = strings.NewReplacer(":", "%3A", ",", "%2C")
)

// Annotations returns the first failures as GitHub Actions workflow commands,
// one a line. A failing test marks the matrix lines of its requirements. prefix
// is the project's folder in the repository.
func (r *Result) Annotations(prefix string) []string {
	var lines []string
	for _, f := range r.Failures {
		if len(lines) >= maxAnnotations {
			break
		}
		if f.Rule != FailingTest || len(f.IDs) == 0 {
			lines = append(lines, f.annotation(prefix))
			continue
		}
		for _, id := range f.IDs {
			atMatrix := about(f.Rule, r.project.Requirement(id), f.Subject+": "+f.Message)
			lines = append(lines, atMatrix.annotation(prefix))
		}
	}
	return lines[:min(len(lines), maxAnnotations)]
}

// annotation names the finding's file only if that is in the repository.
func (f Finding) annotation(prefix string) string {
	var place string
	file := path.Join(prefix, f.File)
	if f.File != "" && fs.ValidPath(file) && !path.IsAbs(f.File) {
		place = "file=" + escapeProperty(file) + ","
		if f.Line > 0 {
			place += "line=" + strconv.Itoa(f.Line) + ","
		}
	}
	return "::error " + place + "title=" + escapeProperty(f.Subject) + "::" + annotationText.Replace(f.Message)
}

func escapeProperty(value string) string { return separators.Replace(annotationText.Replace(value)) }
