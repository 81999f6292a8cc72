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
	annotationText     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", "##[", "## [")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", "##[", "## [", ":", "%3A", ",", "%2C")
)

// Annotations returns the first failures as GitHub Actions workflow commands,
// one a line. A failing test marks the matrix lines of its requirements. prefix
// is the project's folder in the repository.
func (r *Result) Annotations(prefix string) []string {
	var lines []string
	mark := func(f Finding, title, message string) {
		line := "::error "
		if file := path.Join(prefix, f.File); f.File != "" && fs.ValidPath(file) && !path.IsAbs(f.File) {
			if line += "file=" + annotationProperty.Replace(file) + ","; f.Line > 0 {
				line += "line=" + strconv.Itoa(f.Line) + ","
			}
		}
		lines = append(lines, line+"title="+annotationProperty.Replace(title)+"::"+annotationText.Replace(message))
	}
	for _, f := range r.Failures {
		if len(lines) >= maxAnnotations {
			break
		}
		if f.Rule != FailingTest || len(f.IDs) == 0 {
			mark(f, f.Subject, f.Message)
			continue
		}
		for _, id := range f.IDs {
			mark(about(f.Rule, r.project.Requirement(id), ""), id, f.Subject+": "+f.Message)
		}
	}
	return lines[:min(len(lines), maxAnnotations)]
}
