package source

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// maxNesting is how deep sections and included documents may nest.
const maxNesting = 100

// sdocReader reads a StrictDoc document, and those that it includes.
type sdocReader struct {
	*recorder
	fsys fs.FS
	// open are the nodes whose end tag is yet to come, with one for each document that is being read.
	open   []sdocOpen
	isRead map[string]bool
}

type sdocOpen struct {
	tag  string
	line int
	// section is the headings of what it holds.
	section []string
	// owner is the requirement that this node is or stands in, or nil.
	owner *sdocOwner
}

// sdocOwner is a composite requirement. What stands inside it with no UID is part of its statement.
type sdocOwner struct {
	// place is among the collector's requirements, or -1 if it is not there.
	place int
	texts []string
}

func readStrictDoc(fsys fs.FS, name string, named registry.Reading) (File, trace.Diagnostics) {
	r := sdocReader{recorder: newRecorder(name, named), fsys: fsys, isRead: map[string]bool{}}
	r.addFile(name, sdocOpen{})
	return r.finishRecords("it needs a [REQUIREMENT] with a UID")
}

// addFile reads a document that stands inside a node.
func (r *sdocReader) addFile(file string, inside sdocOpen) {
	r.isRead[file] = true
	r.files = append(r.files, file)
	depth := len(r.open)
	r.open = append(r.open, sdocOpen{section: inside.section, owner: inside.owner})
	r.fault(file, r.addNodes(file))
	r.open = r.open[:depth]
}

func (r *sdocReader) addNodes(file string) error {
	data, err := textfile.Read(r.fsys, file)
	if err != nil {
		return err
	}
	s := sdocScanner{rest: textfile.WithLineFeeds(data)}
	r.expect(strings.Count(s.rest, "\nUID:"))
	var n sdocNode
	for s.advance(); s.text != ""; {
		err := s.node(&n)
		if err == nil {
			err = r.addNode(file, &n)
		}
		if err != nil {
			return err
		}
	}
	if last := r.open[len(r.open)-1]; last.tag != "" {
		return textfile.Faultf(last.line, "this %s is never closed; add its end tag", last.tag)
	}
	return nil
}

func (r *sdocReader) addNode(file string, n *sdocNode) (err error) {
	around := &r.open[len(r.open)-1]
	owner := around.owner
	switch {
	case len(r.open) > maxNesting:
		return textfile.Faultf(n.line, "these nodes nest over the limit of %d deep; flatten them", maxNesting)
	case n.closes:
		return r.closeNode(n)
	case n.tag == "DOCUMENT_FROM_FILE" || n.tag == "FRAGMENT_FROM_FILE":
		return r.include(file, n)
	case n.tag == "DOCUMENT":
		around.section = under(around.section, n.get("TITLE"))
		r.addOther(n)
	case n.tag == "GRAMMAR" || n.tag == "FRAGMENT" || n.tag == "SECTION" || n.tag == "TEXT":
		r.addOther(n)
		owner.join(n)
	default:
		owner, err = r.addRequirement(declaration{file: file, line: n.line, section: around.section}, n, owner)
	}
	if n.opens {
		r.open = append(r.open, sdocOpen{n.tag, n.line, under(around.section, n.get("TITLE")), owner})
	}
	return err
}

func (r *sdocReader) addOther(n *sdocNode) {
	if id := n.get("UID"); id != "" {
		r.others[id] = true
	}
}

func (r *sdocReader) closeNode(n *sdocNode) error {
	last := len(r.open) - 1
	if r.open[last].tag != n.tag {
		return textfile.Faultf(n.line, "this closes no open %s; remove it, or close what stands above it first", n.tag)
	}
	owner := r.open[last].owner
	r.open = r.open[:last]
	if owner != r.open[last-1].owner && owner.place >= 0 && len(owner.texts) > 0 {
		requirement := &r.requirements[owner.place]
		text := trace.Column{Name: statementColumn, Value: strings.Join(owner.texts, "\n\n")}
		requirement.Columns = append(requirement.Columns, text)
	}
	return nil
}

// join adds what a node says to the statement of the requirement around it, if there is one.
func (o *sdocOwner) join(n *sdocNode) {
	if o == nil {
		return
	}
	text := paragraphs(n.get("TITLE"), n.get("STATEMENT"), n.get("DESCRIPTION"), n.get("CONTENT"))
	if text != "" {
		o.texts = append(o.texts, text)
	}
}

// include reads the document that a node names, unless that is a source of its own.
func (r *sdocReader) include(from string, n *sdocNode) error {
	written := strings.ReplaceAll(n.get("FILE"), `\`, "/")
	file := path.Join(path.Dir(from), written)
	_, err := fs.Stat(r.fsys, file)
	switch {
	case written == "" || err != nil:
		return textfile.Faultf(n.line, "the included document %.200q is not in the project; "+
			"give its path from this file's folder", written)
	case r.isRead[file]:
		return textfile.Faultf(n.line, "%s is already part of this document; include it once", file)
	case !slices.Contains(r.named.Apart, file):
		r.addFile(file, r.open[len(r.open)-1])
	}
	return nil
}

// addRequirement adds a node that stands inside an owner or none, and returns the owner of what it holds.
func (r *sdocReader) addRequirement(at declaration, n *sdocNode, owner *sdocOwner) (*sdocOwner, error) {
	const typeColumn = "Node Type"
	for _, field := range n.fields {
		switch field.name {
		case "MID", "LEVEL":
			r.setIfAsked(field.name, field.value)
		case "CONTENT": // a grammar's other name for the statement
			r.set(statementColumn, field.value)
			r.setIfAsked(field.name, field.value)
		default:
			r.set(field.name, field.value)
		}
	}
	if n.tag != "REQUIREMENT" || r.isAsked(typeColumn) {
		r.set(typeColumn, n.tag)
	}
	err := r.setRelations(n)
	if err != nil {
		r.discard()
		return nil, err
	}
	if r.id() == "" {
		if owner == nil && r.isWanted() {
			r.diags.Warnf("no-id", at.file, at.line,
				"this %s has no UID, so it is not read; give it one, as `strictdoc manage auto-uid` does", n.tag)
		}
		owner.join(n)
		r.discard()
		return owner, nil
	}
	place := len(r.requirements)
	err = r.declare(at)
	if !n.opens {
		return nil, err
	}
	if place == len(r.requirements) {
		place = -1
	}
	return &sdocOwner{place: place}, err
}

func (r *sdocReader) setRelations(n *sdocNode) error {
	var parents, children, files, roles []string
	for rest := n.relations; len(rest) > 0; {
		end := 1
		for end < len(rest) && rest[end].name != "TYPE" {
			end++
		}
		relation := rest[:end]
		rest = rest[end:]
		target := cmp.Or(relation.get("VALUE"), relation.get("PATH"))
		kind := relation.get("TYPE")
		switch {
		case kind == "Parent" && target != "":
			parents = append(parents, target)
		case kind == "Child" && target != "":
			children = append(children, target)
		case kind == "File" || kind == "BibRef":
			files = append(files, target)
		default:
			return textfile.Faultf(n.line, "this node has a relation that cannot be read; "+
				"give each a TYPE of Parent, Child or File, and a VALUE")
		}
		if role := relation.get("ROLE"); role != "" {
			roles = append(roles, role+" "+target)
		}
	}
	r.setIDs(parentsColumn, parents)
	r.setIDs(trace.ChildrenColumn, children)
	r.set("Roles", strings.Join(roles, ", "))
	r.set("Files", strings.Join(files, ", "))
	return nil
}
