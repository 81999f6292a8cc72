package site

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// Hugo tells of a fault through each template that led to it, outermost first, and
// only in its text. These find the places there.
var (
	// filePlace is a path in the Hugo project, with a line and a column.
	filePlace = regexp.MustCompile(`"/site/((?:content|layouts|assets)/[^"]+?):(\d+):\d+":? ?`)
	// templatePlace is a path under layouts/, with or without a line.
	templatePlace = regexp.MustCompile(`(?:html/)?template: ?([^":]+):(?:(\d+):)?(?:\d+:)? `)
	// templateNoise repeats a place, or says nothing.
	templateNoise = regexp.MustCompile(`execute of template failed: |parse of template failed: |` +
		`(?:html/)?template: ?[^":]+:[\d:]* |executing "[^"]*" `)
)

// hugoDiagnostics puts what Hugo said in terms of the project's files.
func (s *Site) hugoDiagnostics(log string, err error) (diags trace.Diagnostics, _ error) {
	for line := range strings.Lines(log) {
		level, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		// In the log, a place may stand anywhere in its sentence.
		file, number, _ := s.placeOf(text)
		message := strings.TrimPrefix(s.inOurTerms(strings.TrimSpace(text)), "[en] ")
		switch level {
		case "WARN":
			diags.Warnf("hugo", file, number, "%s", message)
		case "ERROR":
			diags.Errorf("hugo", file, number, "%s", message)
		}
	}
	if err == nil || diags.Err() != nil {
		return diags, diags.Err()
	}
	file, number, message := s.placeOf(err.Error())
	if file == "" {
		return diags, fmt.Errorf("render the site: %s", message)
	}
	diags.Errorf("hugo", file, number, "%s; mend the page or the template", message)
	return diags, diags.Err()
}

// placeOf returns the innermost of the project's own files that a text of Hugo's names,
// with its line and what is wrong there. file is "" if it names none.
func (s *Site) placeOf(text string) (file string, line int, message string) {
	text, _, _ = strings.Cut(strings.TrimSpace(filepath.ToSlash(text)), "\n") // an excerpt may follow
	for _, kind := range []struct {
		places *regexp.Regexp
		folder string
	}{{filePlace, ""}, {templatePlace, "layouts/"}} {
		for _, at := range slices.Backward(kind.places.FindAllStringSubmatchIndex(text, -1)) {
			name := kind.folder + text[at[2]:at[3]]
			if _, isOwn := s.own[name]; !isOwn {
				continue
			}
			if at[4] >= 0 {
				line, _ = strconv.Atoi(text[at[4]:at[5]]) // it is digits
			}
			return s.ownFolder() + name, line, s.inOurTerms(templateNoise.ReplaceAllString(text[at[1]:], ""))
		}
	}
	return "", 0, s.inOurTerms(text)
}

// ownFolder is what stands before content/ and layouts/ in the project's paths.
func (s *Site) ownFolder() string { return strings.TrimPrefix(s.p.Registry.Paths.Site+"/", "./") }

// inOurTerms replaces the paths of the Hugo project, which is only in memory.
func (s *Site) inOurTerms(text string) string {
	root := filepath.ToSlash(hugoRoot) + "/"
	return strings.NewReplacer(root+"themes/", "themes/", root, s.ownFolder()).Replace(filepath.ToSlash(text))
}
