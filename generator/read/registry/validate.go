package registry

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// Choices lists the values that a key may have, by the last part of its name.
var Choices = map[string][]string{
	"status":   {"available", "planned"},
	"shared":   {"once", "copy"},
	"done":     {"hero", "demo", "api"},
	"budget":   {"zero", "paid"},
	"provider": {"circleci", "github"},
	"platform": {"linux", "darwin", "windows"},
}

// safeName is what may name a folder on any system, and stand in a URL as it is.
var safeName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9_])?$`)

// complete checks the values and fills in the defaults.
func (d *decoder) complete() {
	d.completeModules()
	d.completePaths()
	d.completeSuites()
	d.SiteTitle = cmp.Or(d.SiteTitle, "Evidence")
	d.SourceBranch = cmp.Or(d.SourceBranch, "main")
	d.choose("shared", "shared", &d.Shared)
	d.choose("capture.platform", "platform", &d.Capture.Platform)
	for i := range d.Done {
		d.choose("done", "done", &d.Done[i])
	}
	if d.IsJSON() {
		d.Shared = cmp.Or(d.Shared, "copy")
		if d.Line("done") == 0 {
			d.Done = slices.Clone(Choices["done"])
		}
	}
	d.Shared = cmp.Or(d.Shared, "once")
	d.webAddress("repoUrl", &d.RepoURL)
	d.RepoURL = strings.TrimSuffix(d.RepoURL, ".git")
	d.webAddress("matrixBaseUrl", &d.MatrixBaseURL)
	d.globs("publishIgnored", d.PublishIgnored)
	for tag, globs := range d.Tags {
		d.globs("tags."+tag, globs)
	}
	if d.Runner != nil {
		if strings.HasPrefix(strings.ToLower(d.Runner.Provider), "github") {
			d.Runner.Provider = "github"
		}
		d.choose("runner.provider", "provider", &d.Runner.Provider)
		d.Runner.Capacity = cmp.Or(d.Runner.Capacity, 1)
	}
}

func (d *decoder) fault(key, format string, args ...any) {
	d.diags.Errorf("registry", d.File, d.Line(key), format, args...)
}

func (d *decoder) completeModules() {
	lists := [][]Module{d.Modules, d.Renderers, d.Components, d.Displays}
	d.Modules, d.Renderers, d.Components, d.Displays = nil, nil, nil, nil
	seen := map[string]int{}
	for n, list := range []string{"modules", "renderers", "components", "displays"} {
		for i, m := range lists[n] {
			key := fmt.Sprintf("%s.%d", list, i)
			m.Line, m.Title = d.Line(key), cmp.Or(m.Title, m.Name)
			if !safeName.MatchString(m.Name) {
				d.fault(key, "%q cannot name a module; set `module:` to letters, digits, dots, dashes and underscores", m.Name)
			} else if line, taken := seen[strings.ToLower(m.Name)]; taken {
				d.fault(key, "module %s is already listed on line %d; give one of the two a new name", m.Name, line)
			}
			seen[strings.ToLower(m.Name)] = m.Line
			d.choose(key+".status", "status", &m.Status)
			d.globs(key+".tests", m.Tests)
			d.globs(key+".sources", m.Sources)
			for name, p := range map[string]*string{
				"matrix": &m.Matrix, "hero": &m.Hero, "heroAsset": &m.HeroAsset, "guide": &m.Guide,
				"data": &m.Data, "api.go": &m.API.Go, "api.file": &m.API.File,
			} {
				d.localPath(key+"."+name, p)
			}
			for _, files := range [][]string{m.Demo.Scripts, m.Demo.Styles, m.Demo.Data} {
				for i := range files {
					d.localPath(key+".demo", &files[i])
				}
			}
			d.Modules = append(d.Modules, m)
		}
	}
	if len(d.Modules) == 0 {
		d.fault("modules", "the registry lists no module; add one under `modules:`, such as `- {module: app, matrix: app.md}`")
	}
}

func (d *decoder) completePaths() {
	p := &d.Paths
	site := "docs/site"
	if path.Base(d.File) == "config.yaml" {
		site = "."
	}
	for name, place := range map[string]struct {
		value    *string
		standard string
	}{
		"extracts": {&p.Extracts, "docs/requirements"}, "coverage": {&p.Coverage, "docs"},
		"evidence": {&p.Evidence, "docs/evidence"}, "guides": {&p.Guides, "docs/guides"},
		"api": {&p.API, "_api"}, "assets": {&p.Assets, "site/assets"},
		"demos": {&p.Demos, "site/demo"}, "demoData": {&p.DemoData, "site/data"},
		"waivers": {&p.Waivers, "docs/waivers.md"}, "reviews": {&p.Reviews, "docs/reviews.md"},
		"accepted": {&p.Accepted, "docs/accepted.json"}, "textBlocks": {&p.TextBlocks, "library/text/*.md"},
		"site": {&p.Site, site},
	} {
		d.localPath("paths."+name, place.value)
		if *place.value == "" {
			*place.value = place.standard
			delete(d.lines, "paths."+name) // a key with no value names nothing
		}
	}
	if !strings.Contains(p.TextBlocks, "*") {
		p.TextBlocks = path.Join(p.TextBlocks, "*.md")
	}
	if path.Ext(p.Evidence) == ".json" && !strings.Contains(path.Dir(p.Evidence), "<module>") {
		d.fault("paths.evidence", "each module needs an evidence folder of its own; name a folder, such as docs/evidence")
	}
	p.Matrices = slashed(p.Matrices) // the matrices alone may live in another checkout
}

func (d *decoder) completeSuites() {
	seen := map[string]bool{}
	for i := range d.Suites {
		s, key := &d.Suites[i], fmt.Sprintf("suites.%d", i)
		if !safeName.MatchString(s.ID) || seen[s.ID] {
			d.fault(key, "%q cannot name this suite; give each suite an `id:` of its own, of letters, digits, dots, dashes and underscores", s.ID)
		}
		seen[s.ID] = true
		s.Label = cmp.Or(s.Label, s.ID)
		d.choose(key+".budget", "budget", &s.Budget)
		s.Budget = cmp.Or(s.Budget, "zero")
		d.globs(key+".tests", s.Tests)
		s.Estimate = strings.ReplaceAll(s.Estimate, " ", "")
		if estimate, err := time.ParseDuration(cmp.Or(s.Estimate, "0")); err != nil || estimate < 0 {
			d.fault(key+".estimate", "%q is no duration; write it as 20s, 6m or 1h30m", s.Estimate)
		}
	}
}

func (d *decoder) choose(key, kind string, value *string) {
	*value = strings.ToLower(strings.TrimSpace(*value))
	if *value != "" && !slices.Contains(Choices[kind], *value) {
		d.fault(key, "%q is no %s; use %s", *value, kind, strings.Join(Choices[kind], " or "))
	}
}

func (d *decoder) webAddress(key string, value *string) {
	*value = strings.TrimRight(*value, "/")
	if u, err := url.Parse(*value); *value != "" && (err != nil || u.Host == "" || u.User != nil || (u.Scheme != "https" && u.Scheme != "http")) {
		d.fault(key, "%s is no public web address; write it as https://host/path, with no credentials", key)
	}
}

func (d *decoder) globs(key string, globs []string) {
	for i, glob := range globs {
		globs[i] = strings.TrimPrefix(glob, "./")
		if strings.HasSuffix(glob, "/") {
			globs[i] += "**"
		}
		if !doublestar.ValidatePattern(glob) {
			d.fault(key, "%q is no glob; close its brackets and braces", glob)
		}
	}
}

func (d *decoder) localPath(key string, value *string) {
	if *value = slashed(*value); *value != "" && !fs.ValidPath(*value) {
		d.fault(key, "%s leads out of its folder; write a relative path with no \"..\"", *value)
	}
}

func slashed(name string) string {
	if name == "" {
		return ""
	}
	return path.Clean(strings.ReplaceAll(name, `\`, "/"))
}
