package layout

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// maxUnhinted is the size past which a file is not opened, unless its path or format hints at requirements.
const maxUnhinted = 1 << 20

// document is a file, or a Doorstop folder, with what the readers find in it.
type document struct {
	path   string
	format source.Format
	source.File
	// scope is the name of its module, where that is one of `each`.
	scope string
	// fault is the reader's first error, unless that only says that there are no requirements.
	fault *trace.Diagnostic
}

// readDocuments reads those of the files below root that are in a known format.
func (t *Tree) readDocuments(root string, files []string) []*document {
	doorstops := t.doorstopFolders(files)
	documents := parallel.Map(files, func(file string) *document {
		isItem := slices.ContainsFunc(doorstops, func(folder string) bool { return tree.Inside(file, folder) })
		isNotes := strings.EqualFold(path.Ext(file), ".txt") // requirements.txt is pip's
		if isItem || isNotes || isHidden(file) || strings.HasPrefix(path.Base(file), "~$") || isTestData(file, root) {
			return nil
		}
		return &document{path: file, format: source.FormatOf(t.FS, file, registry.Reading{})}
	})
	documents = slices.DeleteFunc(documents, func(d *document) bool {
		return d == nil || d.format == "" || (!d.isOfTool() && hintOf(d.path) == noHint && t.isLarge(d.path))
	})
	for _, folder := range doorstops {
		documents = append(documents, &document{path: folder, format: source.Doorstop})
	}
	var reading registry.Reading
	for _, d := range documents {
		if d.isOfTool() {
			reading.Apart = append(reading.Apart, d.path)
		}
	}
	parallel.For(len(documents), func(i int) { documents[i].read(t.FS, reading) })
	return documents
}

// isTestData reports whether a file is in a folder of tests below root.
func isTestData(file, root string) bool {
	return testFolderOf(strings.TrimPrefix(file, root+"/")) != ""
}

// doorstopFolders returns the Doorstop documents, less those that it is told to skip.
func (t *Tree) doorstopFolders(files []string) (folders []string) {
	isSkipped := func(folder string) bool { return t.has(path.Join(folder, ".doorstop.skip")) }
	for _, file := range files {
		if path.Base(file) == registry.DoorstopSettings &&
			!slices.ContainsFunc(slices.Collect(tree.Upwards(path.Dir(file))), isSkipped) {
			folders = append(folders, path.Dir(file))
		}
	}
	return folders
}

func (t *Tree) isLarge(file string) bool {
	info, err := fs.Stat(t.FS, file)
	return err == nil && info.Size() > maxUnhinted
}

func (d *document) read(fsys fs.FS, reading registry.Reading) {
	var diags trace.Diagnostics
	d.File, diags = source.ReadFile(fsys, d.path, reading)
	for _, diag := range diags {
		// ReqIF is always meant to hold requirements, and its tools often name their own attributes.
		if diag.Severity == trace.Error && (diag.Code != source.CodeEmpty || d.format == source.ReqIF) {
			d.fault = &diag
			return
		}
	}
}

// isOfTool reports whether the document is in a format that holds nothing but requirements.
func (d *document) isOfTool() bool {
	return !slices.Contains([]source.Format{source.Markdown, source.Spreadsheet, source.Records}, d.format)
}

// mostly reports whether over half of the requirements are so.
func (d *document) mostly(is func(*trace.Requirement) bool) bool {
	count := 0
	for i := range d.Requirements {
		if is(&d.Requirements[i]) {
			count++
		}
	}
	return count > len(d.Requirements)/2
}

// holdsRequirements tells a project's requirements from the other things that the
// readers find IDs in, such as the versions of a changelog or the steps of a guide.
func (d *document) holdsRequirements(fsys fs.FS) bool {
	hint := hintOf(d.path)
	switch {
	case d.isOfTool():
		return len(d.Requirements) > 0
	case isCitingOrForShow(d.path) || !d.mostly(isNoAddress):
		return false
	case hint == strongHint || (hint == weakHint && d.mostly(hasNumberedID)):
		return true
	case d.fault != nil || d.repeatsAnID():
		return false
	case d.mostly(isOfOpenFastTrace):
		return true
	}
	return len(d.Requirements) > 1 && d.mostly(hasNumberedID) &&
		(d.mostly(isCalledRequirement) || d.mostly(isDemand) || d.hasRequirementHeader(fsys))
}

// isUnreadable reports whether a document is meant to hold requirements, and a fault hides them all.
func (d *document) isUnreadable() bool {
	isMeant := d.isOfTool() || (hintOf(path.Base(d.path)) == strongHint && !isCitingOrForShow(d.path))
	return isMeant && d.format != source.Records && d.fault != nil && len(d.Requirements) == 0
}

// isNoAddress is false for the $id of a JSON Schema.
func isNoAddress(r *trace.Requirement) bool { return !strings.ContainsAny(r.ID, ":/") }

func isOfOpenFastTrace(r *trace.Requirement) bool { return r.Revision != "" }

func hasNumberedID(r *trace.Requirement) bool {
	startsWithLetter := strings.IndexFunc(r.ID, unicode.IsLetter) == 0
	return isOfOpenFastTrace(r) || (startsWithLetter && strings.ContainsFunc(r.ID, unicode.IsDigit))
}

func isCalledRequirement(r *trace.Requirement) bool {
	isFunctional := strings.HasPrefix(r.ID, "FR") // as a folder's name, that is French
	isUnderTitle := len(r.Section) > 0 && strings.Contains(trace.Fold(r.Section[len(r.Section)-1]), "requirements")
	return isFunctional || isUnderTitle || hintOf(r.ID) == strongHint
}

func isDemand(r *trace.Requirement) bool {
	words := trace.SplitWords(r.Statement())
	isStory := slices.ContainsFunc(r.Columns, func(c trace.Column) bool { return c.Step() != "" })
	return isStory || slices.Contains(words, "shall") || strings.Contains(r.Statement(), "MUST")
}

func (d *document) hasRequirementHeader(fsys fs.FS) bool {
	if d.format == source.Records {
		return false
	}
	doc, _ := table.Read(fsys, d.path, func(header []string) bool { // its faults are known already
		return table.Column(header, "Requirement", "Requirement Text", "Requirement ID", "Req ID") >= 0
	})
	return doc != nil && len(doc.Tables) > 0
}

func (d *document) repeatsAnID() bool { return len(d.byID()) < len(d.Requirements) }

func (d *document) byID() map[string]*trace.Requirement {
	rows := make(map[string]*trace.Requirement, len(d.Requirements))
	for i := range d.Requirements {
		rows[d.Requirements[i].ID] = &d.Requirements[i]
	}
	return rows
}
