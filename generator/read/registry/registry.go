// Package registry reads the file that lists a project's modules and says
// where their files are.
package registry

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Registry is provedby.yaml, config.yaml or site/config.json. The jsonschema
// tags are the descriptions that an editor shows.
type Registry struct {
	SiteTitle     string `json:"siteTitle,omitempty" jsonschema:"The name of the site."`
	Description   string `json:"description,omitempty" jsonschema:"One or two sentences for the front page."`
	Version       string `json:"version,omitempty" jsonschema:"The product version that the site shows. Default: that of package.json."`
	RepoURL       string `json:"repoUrl,omitempty" jsonschema:"The repository's web address, for links to files and issues."`
	SourceBranch  string `json:"sourceBranch,omitempty" jsonschema:"The default branch, for links to files. Default: main."`
	HubURL        string `json:"hubUrl,omitempty" jsonschema:"A parent site to link to."`
	MatrixBaseURL string `json:"matrixBaseUrl,omitempty" jsonschema:"The web address of the folder that holds the matrices."`

	// Modules holds the modules of all four lists once the registry is read.
	// An entry with `each` is no module yet: see Expand.
	Modules    []Module `json:"modules,omitempty" jsonschema:"The parts of the product. Each gets a card and an evidence page."`
	Renderers  []Module `json:"renderers,omitempty" jsonschema:"More modules."`
	Components []Module `json:"components,omitempty" jsonschema:"More modules."`
	Displays   []Module `json:"displays,omitempty" jsonschema:"More modules."`

	Paths    Paths               `json:"paths,omitzero" jsonschema:"Where the project's files are."`
	Columns  Columns             `json:"columns,omitzero" jsonschema:"The headers of the ID and text columns, where they are not the usual ones."`
	Shared   string              `json:"shared,omitempty" jsonschema:"Where tests of no module are stored: once, or copy for every evidence set."`
	Done     []string            `json:"done,omitempty" jsonschema:"What check --done asks of a module, of hero, demo and api."`
	Naming   Naming              `json:"naming,omitzero" jsonschema:"What check asks of every test's title."`
	Comments Comments            `json:"comments,omitzero" jsonschema:"The source files whose comments name requirements."`
	Tags     map[string][]string `json:"tags,omitempty" jsonschema:"Tags, each with the globs of the test files that get it."`

	EvidenceTypes  map[string]string `json:"evidenceTypes,omitempty" jsonschema:"Words of the Evidence Type column, each with the tier that it means."`
	Retired        []string          `json:"retired,omitempty" jsonschema:"More statuses that take a requirement out of the count."`
	IDProperties   []string          `json:"idProperties,omitempty" jsonschema:"More names of the test properties that hold requirement IDs."`
	PublishIgnored []string          `json:"publishIgnored,omitempty" jsonschema:"Globs of the files that are published although git ignores them."`

	Mounts    map[string]string `json:"mounts,omitempty" jsonschema:"Paths in the site, each with the project's folder or file that is published there as it is."`
	Redirects map[string]string `json:"redirects,omitempty" jsonschema:"Old pages of the site, each with the path or web address that it now leads to."`

	Suites      []Suite           `json:"suites,omitempty" jsonschema:"The batteries of tests."`
	Environment map[string]string `json:"environment,omitempty" jsonschema:"Names, each with a command that prints a version to record with the evidence."`
	Capture     Capture           `json:"capture,omitzero" jsonschema:"The conditions under which screenshots are taken."`
	Runner      *Runner           `json:"runner,omitempty" jsonschema:"The self-hosted runner class that may run dispatched tests."`

	// File is the registry's path in the project.
	File string `json:"-"`
	// listed are the modules as the file has them, once Expand has replaced them.
	listed []Module
	// mounted and redirected are Mounts and Redirects, once they are checked.
	mounted, redirected []Place
	// lines maps a key's path, such as "modules.0.matrix", to its line.
	lines map[string]int
}

// Module is a part of the product with its own requirements and evidence.
type Module struct {
	Name         string              `json:"module,omitempty" jsonschema:"The module's name in paths and URLs. Beside each, it starts the name of every match."`
	Title        string              `json:"title,omitempty" jsonschema:"The name that pages show."`
	Status       string              `json:"status,omitempty" jsonschema:"available, or planned for a queued module."`
	Blurb        string              `json:"blurb,omitempty" jsonschema:"A sentence for the module's card."`
	Experimental bool                `json:"experimental,omitempty" jsonschema:"Shows a badge."`
	Prototype    bool                `json:"prototype,omitempty" jsonschema:"Shows a badge, in place of that of experimental."`
	Matrix       Patterns            `json:"matrix,omitempty" jsonschema:"The requirements: files, folders or globs, in the matrices folder or from the project's root. One that starts with ! is left out."`
	Each         Patterns            `json:"each,omitempty" jsonschema:"Globs, in place of matrix. Each match becomes a scoped module, named after what the first * matched."`
	Issues       *Issues             `json:"issues,omitempty" jsonschema:"GitHub issues as the requirements, in place of matrix."`
	Scoped       bool                `json:"scoped,omitempty" jsonschema:"The module numbers its requirements by itself, so their IDs are written module/ID."`
	Where        map[string][]string `json:"where,omitempty" jsonschema:"Columns, each with the values that a requirement must have there to be read."`
	Numbered     bool                `json:"numbered,omitempty" jsonschema:"The numbered items under a requirement's heading are its children."`
	Parents      []string            `json:"parents,omitempty" jsonschema:"The modules in which each of its requirements must have a parent."`
	Columns      Columns             `json:"columns,omitzero" jsonschema:"The headers of this matrix's ID and text columns."`
	Prefixes     []string            `json:"prefixes,omitempty" jsonschema:"How the module's IDs start, where it shares a matrix."`
	Tests        []string            `json:"tests,omitempty" jsonschema:"Globs of the module's test files."`
	TestPrefixes []string            `json:"testPrefixes,omitempty" jsonschema:"How the names of its test files start, after any test-."`
	Sources      []string            `json:"sources,omitempty" jsonschema:"Globs of its source files, for planning."`
	Hero         string              `json:"hero,omitempty" jsonschema:"The card's picture: a screenshot in the evidence folder."`
	HeroAsset    string              `json:"heroAsset,omitempty" jsonschema:"The card's picture: a file in the assets folder. Wins over hero."`
	Guide        string              `json:"guide,omitempty" jsonschema:"A Markdown file in the guides folder."`
	GuideTagline string              `json:"guideTagline,omitempty" jsonschema:"A sentence under the guide's title."`
	GuideCaution string              `json:"guideCaution,omitempty" jsonschema:"A caution at the top of the guide."`
	Data         string              `json:"data,omitempty" jsonschema:"The demo's file in the demo data folder. Default: all of them."`
	Demo         Demo                `json:"demo,omitzero" jsonschema:"The demo's files, in place of the defaults."`
	API          API                 `json:"api,omitzero" jsonschema:"Where the API page comes from."`

	// Matches are what `each` matched for the module, if it is from there.
	Matches []string `json:"-"`
	// Line is where the registry lists the module.
	Line int `json:"-"`
}

// Planned reports whether the module waits in the queue.
func (m *Module) Planned() bool { return m.Status == "planned" }

// Demo names a demo's files by their paths in the project.
type Demo struct {
	Scripts []string `json:"scripts,omitempty" jsonschema:"Scripts, in the order in which they load."`
	Styles  []string `json:"styles,omitempty" jsonschema:"Style sheets."`
	Data    []string `json:"data,omitempty" jsonschema:"Files to publish beside the page."`
}

// API names the source of a module's API page.
type API struct {
	Go   string `json:"go,omitempty" jsonschema:"The folder of a Go package."`
	File string `json:"file,omitempty" jsonschema:"An API model in JSON. Default: _api/<module>.json."`
}

// Columns names a matrix's columns, where their headers are not the usual ones.
type Columns struct {
	ID   string `json:"id,omitempty" jsonschema:"The header of the ID column."`
	Text string `json:"text,omitempty" jsonschema:"The header of the requirement's text."`

	Statement []string `json:"statement,omitempty" jsonschema:"The headers of more columns that are part of what a requirement demands."`
	Parents   []string `json:"parents,omitempty" jsonschema:"The headers of more columns that list a requirement's parents."`
	Tests     string   `json:"tests,omitempty" jsonschema:"The header of the column that names a requirement's tests."`
}

// Comments says which source files are searched for claims.
type Comments struct {
	Tests []string `json:"tests,omitempty" jsonschema:"Globs of the test files. A claim there traces its test."`
	Code  []string `json:"code,omitempty" jsonschema:"Globs of the product's files. A claim there shows as Implemented in."`
}

// Naming holds the rules for the titles of tests.
type Naming struct {
	RequireID    bool     `json:"requireId,omitempty" jsonschema:"Every test names a requirement."`
	RequireIssue bool     `json:"requireIssue,omitempty" jsonschema:"Every test refers to an issue, as in (#7)."`
	Exempt       []string `json:"exempt,omitempty" jsonschema:"Globs of the test files or titles that the rules leave out."`
}

// Capture states the conditions under which screenshots are taken.
type Capture struct {
	Platform   string `json:"platform,omitempty" jsonschema:"The one system that may refresh baselines: linux (the default), darwin or windows."`
	Browser    string `json:"browser,omitempty" jsonschema:"The browser, such as Chromium."`
	Viewport   string `json:"viewport,omitempty" jsonschema:"The window's size, such as 1280x800."`
	Conditions string `json:"conditions,omitempty" jsonschema:"Anything else that fixes the pixels."`
}

// Paths says where a project's files are, relative to its root.
type Paths struct {
	Matrices   string `json:"matrices,omitempty" jsonschema:"Default: the first of matrices, quality/requirements and docs/requirements that has the file."`
	Extracts   string `json:"extracts,omitempty" jsonschema:"Default: docs/requirements."`
	Coverage   string `json:"coverage,omitempty" jsonschema:"A folder, or a path with <module> in it. Default: docs/<module>-coverage.md."`
	Evidence   string `json:"evidence,omitempty" jsonschema:"Default: docs/evidence."`
	Guides     string `json:"guides,omitempty" jsonschema:"Default: docs/guides."`
	API        string `json:"api,omitempty" jsonschema:"Default: _api."`
	Assets     string `json:"assets,omitempty" jsonschema:"Default: site/assets."`
	Demos      string `json:"demos,omitempty" jsonschema:"Default: site/demo."`
	DemoData   string `json:"demoData,omitempty" jsonschema:"Default: site/data."`
	Waivers    string `json:"waivers,omitempty" jsonschema:"Default: docs/waivers.md."`
	Reviews    string `json:"reviews,omitempty" jsonschema:"Default: docs/reviews.md."`
	Protocols  string `json:"protocols,omitempty" jsonschema:"The folder of the manual tests. Default: docs/protocols."`
	Accepted   string `json:"accepted,omitempty" jsonschema:"Default: docs/accepted.json."`
	TextBlocks string `json:"textBlocks,omitempty" jsonschema:"A folder or a glob. Default: library/text/*.md."`
	Site       string `json:"site,omitempty" jsonschema:"Holds the site's own content, layouts, static and assets. Default: the root under config.yaml, else docs/site."`
}

// SharedSet names the evidence set that holds the tests of no module, where they are stored once.
const SharedSet = "_shared"

// Line returns the line of a key such as "suites.1.job", or 0 if it is not set.
func (r *Registry) Line(key string) int { return r.lines[key] }

// IsJSON reports whether the registry is a JSON file, such as site/config.json,
// which other programs read too.
func (r *Registry) IsJSON() bool { return strings.EqualFold(path.Ext(r.File), ".json") }

// CopiesShared reports whether the tests of no module are repeated in every evidence set.
func (r *Registry) CopiesShared() bool { return r.Shared == "copy" }

// Module returns the module of that name, or nil.
func (r *Registry) Module(name string) *Module {
	i := slices.IndexFunc(r.Modules, func(m Module) bool { return m.Name == name })
	if i < 0 {
		return nil
	}
	return &r.Modules[i]
}

// MatrixFolders lists where a matrix is looked for, in order.
func (r *Registry) MatrixFolders() []string {
	if r.Paths.Matrices != "" {
		return []string{r.Paths.Matrices}
	}
	return []string{"matrices", "quality/requirements", "docs/requirements"}
}

// Reading says how to read a module's source.
type Reading struct {
	Columns
	Numbered bool
	Where    map[string][]string
	// Apart are the paths of all of the project's sources, which the caller that finds them fills in.
	// A Doorstop folder leaves out a child document that is among them, and StrictDoc an included one.
	Apart []string
}

// ReadingOf returns what is configured for a module's source.
func (r *Registry) ReadingOf(m *Module) Reading {
	return Reading{
		Columns: Columns{
			ID:        cmp.Or(m.Columns.ID, r.Columns.ID),
			Text:      cmp.Or(m.Columns.Text, r.Columns.Text),
			Tests:     cmp.Or(m.Columns.Tests, r.Columns.Tests),
			Statement: slices.Concat(r.Columns.Statement, m.Columns.Statement),
			Parents:   slices.Concat(r.Columns.Parents, m.Columns.Parents),
		},
		Numbered: m.Numbered,
		Where:    m.Where,
	}
}

// ExtractFile is the path of a module's extract.
func (r *Registry) ExtractFile(module string) string {
	return moduleFile(r.Paths.Extracts, module, module+".json")
}

// CoverageFile is the path of a module's coverage document.
func (r *Registry) CoverageFile(module string) string {
	return moduleFile(r.Paths.Coverage, module, module+"-coverage.md")
}

// EvidenceDir is the folder of a module's evidence set and artifacts.
func (r *Registry) EvidenceDir(module string) string { return path.Dir(r.EvidenceFile(module)) }

// EvidenceFile is the path of a module's evidence set.
func (r *Registry) EvidenceFile(module string) string {
	name := moduleFile(r.Paths.Evidence, module, module)
	if path.Ext(r.Paths.Evidence) == ".json" {
		return name
	}
	return path.Join(name, "evidence.json")
}

// APIFile is the path of a module's API model.
func (r *Registry) APIFile(m *Module) string {
	return cmp.Or(m.API.File, moduleFile(r.Paths.API, m.Name, m.Name+".json"))
}

// DemoFile is the path of a module's demo script.
func (r *Registry) DemoFile(module string) string {
	return moduleFile(r.Paths.Demos, module, module+".js")
}

// moduleFile returns the path of a module's file. place is either that path with
// <module> in it, or the folder that holds the file of that name.
func moduleFile(place, module, name string) string {
	if strings.Contains(place, "<module>") {
		return strings.ReplaceAll(place, "<module>", module)
	}
	return path.Join(place, name)
}
