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
	d.completeMounts()
	d.completeRedirects()
	d.SiteTitle = cmp.Or(d.SiteTitle, "Evidence")
	d.SourceBranch = cmp.Or(d.SourceBranch, "main")
	d.choose("shared", &d.Shared)
	d.choose("capture.platform", &d.Capture.Platform)
	for i := range d.Done {
		d.choose("done", &d.Done[i])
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
	d.globs("comments.tests", d.Comments.Tests)
	d.globs("comments.code", d.Comments.Code)
	d.globs("publishIgnored", d.PublishIgnored)
	for tag, globs := range d.Tags {
		d.globs("tags."+tag, globs)
	}
	if d.Runner != nil {
		if strings.HasPrefix(strings.ToLower(d.Runner.Provider), "github") {
			d.Runner.Provider = "github"
		}
		d.choose("runner.provider", &d.Runner.Provider)
		d.Runner.Capacity = cmp.Or(d.Runner.Capacity, 1)
	}
}

// fault reports an error on the line of a key.
func (d *decoder) fault(key, format string, args ...any) { d.faultAt(d.Line(key), format, args...) }

// completeModules moves the modules of all four lists to Modules.
func (d *decoder) completeModules() {
	var all []Module
	lines := map[string]int{} // by a module's name in lower case
	take := func(name string, list *[]Module) {
		for i, m := range *list {
			d.completeModule(fmt.Sprintf("%s.%d", name, i), &m, lines)
			all = append(all, m)
		}
		*list = nil
	}
	take("modules", &d.Modules)
	take("renderers", &d.Renderers)
	take("components", &d.Components)
	take("displays", &d.Displays)
	d.Modules = all
	if len(all) == 0 {
		d.fault("modules",
			"the registry lists no module; add one under `modules:`, such as `- {module: app, matrix: app.md}`")
	}
}

func (d *decoder) completeModule(key string, m *Module, lines map[string]int) {
	m.Line = d.Line(key)
	d.completeName(key, m, lines)
	d.completeSource(key, m)
	d.choose(key+".status", &m.Status)
	d.globs(key+".tests", m.Tests)
	d.globs(key+".sources", m.Sources)
	d.localPath(key+".hero", &m.Hero)
	d.localPath(key+".heroAsset", &m.HeroAsset)
	d.localPath(key+".guide", &m.Guide)
	d.localPath(key+".data", &m.Data)
	d.localPath(key+".api.go", &m.API.Go)
	d.localPath(key+".api.file", &m.API.File)
	for _, files := range [][]string{m.Demo.Scripts, m.Demo.Styles, m.Demo.Data} {
		for i := range files {
			d.localPath(key+".demo", &files[i])
		}
	}
}

func (d *decoder) completeName(key string, m *Module, lines map[string]int) {
	isEach := len(m.Each) > 0
	if isEach && m.Name == "" {
		return // its matches give the names
	}
	line, taken := lines[strings.ToLower(m.Name)]
	if !safeName.MatchString(m.Name) {
		d.fault(key, "%q cannot name a module; set `module:` to letters, digits, dots, dashes and underscores", m.Name)
	} else if taken {
		d.fault(key, "module %s is already listed on line %d; give one of the two a new name", m.Name, line)
	}
	lines[strings.ToLower(m.Name)] = m.Line
	if !isEach {
		m.Title = cmp.Or(m.Title, m.Name)
	}
}

func (d *decoder) completePaths() {
	p := &d.Paths
	site := "docs/site"
	if path.Base(d.File) == "config.yaml" {
		site = "."
	}
	place := func(name string, value *string, standard string) {
		d.localPath("paths."+name, value)
		if *value == "" {
			*value = standard
			delete(d.lines, "paths."+name) // a key with no value names nothing
		}
	}
	place("extracts", &p.Extracts, "docs/requirements")
	place("coverage", &p.Coverage, "docs")
	place("evidence", &p.Evidence, "docs/evidence")
	place("guides", &p.Guides, "docs/guides")
	place("api", &p.API, "_api")
	place("assets", &p.Assets, "site/assets")
	place("demos", &p.Demos, "site/demo")
	place("demoData", &p.DemoData, "site/data")
	place("waivers", &p.Waivers, "docs/waivers.md")
	place("protocols", &p.Protocols, "docs/protocols")
	place("reviews", &p.Reviews, "docs/reviews.md")
	place("accepted", &p.Accepted, "docs/accepted.json")
	place("textBlocks", &p.TextBlocks, "library/text/*.md")
	place("site", &p.Site, site)
	if !strings.Contains(p.TextBlocks, "*") {
		p.TextBlocks = path.Join(p.TextBlocks, "*.md")
	}
	if path.Ext(p.Evidence) == ".json" && !strings.Contains(path.Dir(p.Evidence), "<module>") {
		d.fault("paths.evidence",
			"each module needs an evidence folder of its own; name a folder, such as docs/evidence")
	}
	p.Matrices = slashed(p.Matrices) // the matrices alone may live in another checkout
}

func (d *decoder) completeSuites() {
	seen := map[string]bool{}
	for i := range d.Suites {
		s := &d.Suites[i]
		key := fmt.Sprintf("suites.%d", i)
		if !safeName.MatchString(s.ID) || seen[s.ID] {
			d.fault(key, "%q cannot name this suite; "+
				"give each suite an `id:` of its own, of letters, digits, dots, dashes and underscores", s.ID)
		}
		seen[s.ID] = true
		s.Label = cmp.Or(s.Label, s.ID)
		d.choose(key+".budget", &s.Budget)
		s.Budget = cmp.Or(s.Budget, "zero")
		d.globs(key+".tests", s.Tests)
		s.Estimate = strings.ReplaceAll(s.Estimate, " ", "")
		estimate, err := time.ParseDuration(cmp.Or(s.Estimate, "0"))
		if err != nil || estimate < 0 {
			d.fault(key+".estimate", "%q is no duration; write it as 20s, 6m or 1h30m", s.Estimate)
		}
	}
}

// choose puts a value in lower case, and checks that it is one of the key's Choices.
func (d *decoder) choose(key string, value *string) {
	kind := key[strings.LastIndex(key, ".")+1:]
	*value = strings.ToLower(strings.TrimSpace(*value))
	if *value != "" && !slices.Contains(Choices[kind], *value) {
		d.fault(key, "%q is no %s; use %s", *value, kind, strings.Join(Choices[kind], " or "))
	}
}

func (d *decoder) webAddress(key string, value *string) {
	*value = strings.TrimRight(*value, "/")
	if *value != "" && !isWebAddress(*value) {
		d.fault(key, "%s is no public web address; write it as https://host/path, with no credentials", key)
	}
}

func isWebAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && u.User == nil && (u.Scheme == "https" || u.Scheme == "http")
}

// globs checks patterns, and makes one that ends in a slash match all in its folder.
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

// localPath cleans a path, and checks that it stays in its folder.
func (d *decoder) localPath(key string, value *string) {
	*value = slashed(*value)
	if *value != "" && !fs.ValidPath(*value) {
		d.fault(key, "%s leads out of its folder; write a relative path with no \"..\"", *value)
	}
}

func slashed(name string) string {
	if name == "" {
		return ""
	}
	return path.Clean(strings.ReplaceAll(name, `\`, "/"))
}
