package source

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
	"github.com/provedby/provedby/internal/textfile"
)

// doorstopUID matches the name of an item: a prefix, and then a number, or a separator and a name.
var doorstopUID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*(?:\d|[-_.][\pL\pN]+)$`)
})

// doorstopReader reads a Doorstop document, and then the documents in the folders below it.
type doorstopReader struct {
	*recorder
	fsys fs.FS
}

// doorstopDocument is a folder with settings.
type doorstopDocument struct {
	folder, prefix string
	isMarkdown     bool
	// reviewed are the attributes that the document counts as part of an item, as it does the text.
	reviewed []string
	// items are the files of its items, and children the folders of other documents.
	items, children []string
	// entries has one for each of items.
	entries []fs.DirEntry
}

func readDoorstop(fsys fs.FS, name string, named registry.Reading) (File, trace.Diagnostics) {
	if path.Base(name) == doorstopSettings {
		name = path.Dir(name)
	}
	r := doorstopReader{newRecorder(path.Join(name, doorstopSettings), named), fsys}
	r.addFolder(name)
	return r.finishRecords("it needs an item that is active and normative, as `doorstop add` makes one")
}

func (r doorstopReader) addFolder(folder string) {
	settings := path.Join(folder, doorstopSettings)
	doc, err := r.open(folder)
	if err != nil {
		r.fault(settings, err)
		return
	}
	r.files = append(r.files, settings)
	r.files = append(r.files, doc.items...)
	r.fault(settings, r.addItems(doc))
	for _, child := range doc.children {
		isApart := slices.Contains(r.named.Apart, child) || slices.Contains(r.named.Apart, path.Join(child, doorstopSettings))
		if !isApart {
			r.addFolder(child)
		}
	}
}

// open reads a document's settings, and lists what its folder holds.
func (r doorstopReader) open(folder string) (*doorstopDocument, error) {
	data, err := textfile.Read(r.fsys, path.Join(folder, doorstopSettings))
	if err != nil {
		return nil, err
	}
	root, err := textfile.YAMLValue(data)
	if err != nil {
		return nil, err
	}
	doc := &doorstopDocument{
		folder:     folder,
		prefix:     cmp.Or(root.Get("settings").Get("prefix").Text, "REQ"),
		isMarkdown: root.Get("settings").Get("itemformat").Text == "markdown",
		reviewed:   textsOf(root.Get("attributes").Get("reviewed")),
	}
	err = fs.WalkDir(r.fsys, folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == folder:
			return err
		case entry.IsDir():
			return r.enter(doc, name)
		case doc.isItem(entry.Name()):
			doc.items = append(doc.items, name)
			doc.entries = append(doc.entries, entry)
		}
		return nil
	})
	return doc, err
}

// enter returns fs.SkipDir for a folder below a document that holds none of its items.
func (r doorstopReader) enter(doc *doorstopDocument, folder string) error {
	has := func(name string) bool {
		_, err := fs.Stat(r.fsys, path.Join(folder, name))
		return err == nil
	}
	name := path.Base(folder)
	switch {
	case strings.HasPrefix(name, ".") || name == "venv" || name == "node_modules":
	case !has(doorstopSettings):
		return nil
	case !has(".doorstop.skip") && !has(".doorstop.skip-all"):
		doc.children = append(doc.children, folder)
	}
	return fs.SkipDir
}

// isItem reports whether a file is one of the document's items. One that is named
// by the document's prefix and a number is so in either format.
func (doc *doorstopDocument) isItem(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	if extension != ".md" && extension != ".yml" && extension != ".yaml" {
		return false
	}
	uid := name[:len(name)-len(extension)]
	number, hasPrefix := strings.CutPrefix(uid, doc.prefix)
	if hasPrefix && hasDigit(number) && !hasLetter(number) {
		return true
	}
	return doc.isMarkdown == (extension == ".md") && doorstopUID().MatchString(uid)
}

// addItems adds a document's items in the order of their levels.
func (r doorstopReader) addItems(doc *doorstopDocument) error {
	items := make([]*doorstopItem, len(doc.items))
	faults := make([]error, len(doc.items))
	parallel.For(len(items), func(i int) {
		items[i], faults[i] = readDoorstopItem(r.fsys, doc.items[i], doc.entries[i])
	})
	for i, err := range faults {
		r.fault(doc.items[i], err)
	}
	items = slices.DeleteFunc(items, func(item *doorstopItem) bool { return item == nil })
	slices.SortStableFunc(items, func(a, b *doorstopItem) int { return slices.Compare(a.level, b.level) })
	r.expect(len(items))
	// headings are those that the present item may stand under, with the document first.
	headings := []doorstopHeading{{section: under(nil, doc.prefix)}}
	for _, item := range items {
		for !headings[len(headings)-1].holds(item) {
			headings = headings[:len(headings)-1]
		}
		section := headings[len(headings)-1].section
		if item.isActive && item.isNormative {
			r.setItem(doc, item)
			err := r.declare(declaration{file: item.file, line: 1, section: section})
			if err != nil {
				return err
			}
			continue
		}
		r.others[item.uid] = true
		if item.isActive && item.endsInZero && len(headings) < maxNesting {
			title, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(item.header, item.text)), "\n")
			headings = append(headings, doorstopHeading{item.level, under(section, strings.TrimLeft(title, "# "))})
		}
	}
	return nil
}

// doorstopHeading is an item that is not normative, at a level such as 2.0.
type doorstopHeading struct {
	level   []int
	section []string
}

func (h doorstopHeading) holds(item *doorstopItem) bool {
	isSibling := len(item.level) == len(h.level) && item.endsInZero && !item.isNormative
	isBelow := len(item.level) >= len(h.level) && slices.Equal(item.level[:len(h.level)], h.level)
	return h.level == nil || (!isSibling && isBelow)
}

func (r doorstopReader) setItem(doc *doorstopDocument, item *doorstopItem) {
	r.set(idColumn, item.uid)
	r.set(titleColumn, item.header)
	statement := item.text
	for _, name := range doc.reviewed {
		value := item.attributes.Get(name)
		if !value.IsEmpty() && !r.roleOf(name).inStatement {
			statement = paragraphs(statement, name+":\n"+outlineOf(value))
		}
	}
	r.set(statementColumn, statement)
	var parents []string
	for _, attribute := range item.attributes.Items {
		switch attribute.Key {
		case "links":
			parents = doorstopLinks(attribute)
		case "derived":
			if item.isDerived {
				r.set("Derived", "marked as derived in Doorstop")
			}
		case "active", "normative", "level", "reviewed", "header", "text", "doc":
			r.setIfAsked(attribute.Key, attribute.Text)
		default:
			r.setValue(attribute.Key, attribute)
		}
	}
	r.setIDs(parentsColumn, parents)
	r.setIfAsked("Document", doc.prefix)
}

// doorstopLinks returns the UIDs in a list of links. Each may be the key of a fingerprint.
func doorstopLinks(links textfile.Value) (uids []string) {
	if links.Text != "" {
		return []string{links.Text}
	}
	for _, link := range links.Items {
		if links.Kind == textfile.Mapping {
			uids = append(uids, link.Key)
		} else {
			uids = append(uids, doorstopLinks(link)...)
		}
	}
	return uids
}
