package layout

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
)

// exportFormats are those that requirements are more often exported to than written in.
var exportFormats = []source.Format{source.Records, source.Spreadsheet, source.SphinxNeeds, source.ReqIF}

// dropCopies leaves out each document that repeats the requirements of a likelier one, as an export or a summary does.
func (f *finder) dropCopies(documents []*document) (originals []*document) {
	documents = slices.Clone(documents)
	slices.SortStableFunc(documents, func(a, b *document) int {
		return cmp.Or(b.originality()-a.originality(), b.length()-a.length())
	})
	declared := map[string][]declaration{}
	for _, d := range documents {
		if original := d.copyOf(declared); original != "" {
			f.leaveOut(d.path, "it repeats the requirements of "+original)
			continue
		}
		originals = append(originals, d)
		for id, r := range d.byID() {
			declared[id] = append(declared[id], declaration{d, r})
		}
	}
	slices.SortFunc(originals, func(a, b *document) int { return cmp.Compare(a.path, b.path) })
	return originals
}

// declaration is a requirement, with the document that has it.
type declaration struct {
	in *document
	*trace.Requirement
}

// originality is higher for a document that is less likely to be a copy.
func (d *document) originality() int {
	switch {
	case d.mayBeIndex():
		return -1
	case d.format == source.StrictDoc || d.format == source.Doorstop:
		return 2 * (int(strongHint) + 1)
	case slices.Contains(exportFormats, d.format):
		return 2 * int(hintOf(d.path))
	default:
		return 2*int(hintOf(d.path)) + 1
	}
}

func (d *document) mayBeIndex() bool {
	isIndexWord := func(word string) bool { return slices.Contains(indexWords, word) }
	return slices.ContainsFunc(trace.SplitWords(path.Base(d.path)), isIndexWord)
}

func (d *document) length() (total int) {
	for i := range d.Requirements {
		total += len(d.Requirements[i].Text)
	}
	return total
}

// copyOf returns the path of a document that has the IDs of this one with like
// texts, or "". An index need not have like texts. One that has anything of its own is no copy.
func (d *document) copyOf(declared map[string][]declaration) (original string) {
	const mostCompared = 20
	isIndex := d.mayBeIndex()
	for i := range d.Requirements {
		r := &d.Requirements[i]
		others := declared[r.ID][:min(len(declared[r.ID]), mostCompared)]
		n := slices.IndexFunc(others, func(other declaration) bool {
			// Each package of a monorepo may have a requirements.md, with the same first rows.
			return path.Base(other.in.path) != path.Base(d.path) && (isIndex || saysLessOrSame(r, other.Requirement))
		})
		if n < 0 {
			return ""
		}
		original = others[n].in.path
	}
	return original
}

// saysLessOrSame reports whether a requirement's text has only words of another's statement.
func saysLessOrSame(r, other *trace.Requirement) bool {
	words := trace.SplitWords(other.Statement())
	isNew := func(word string) bool {
		// A summary may drop or add an s.
		stem := strings.TrimSuffix(word, "s")
		return !slices.Contains(words, stem) && !slices.Contains(words, stem+"s")
	}
	return !slices.ContainsFunc(trace.SplitWords(r.Text), isNew)
}
