package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// The attributes whose meaning the tools agree on.
const (
	reqifID      = "ReqIF.ForeignID"
	reqifText    = "ReqIF.Text"
	reqifName    = "ReqIF.Name"
	reqifChapter = "ReqIF.ChapterName"
	reqifDeleted = "ReqIF.ForeignDeleted"
	reqifPrefix  = "ReqIF.Prefix"
)

// reqifReader makes requirements of the objects of ReqIF.
type reqifReader struct {
	*recorder
	// order has the objects as the documents do.
	order []*reqifObject
	// current are the attributes of one object.
	current fields
}

// reqifObject is an object with what its place in a specification gives it.
type reqifObject struct {
	*reqifThing
	section           []string
	prefix            string
	isPlaced, isGroup bool
	// id is set for a requirement, and for any other object that has one.
	id      string
	hasText bool
	// parents and references are the targets of its relations.
	parents, references []*reqifObject
}

func (r *reqifReader) addContent(c *reqifContent) error {
	r.arrange(c)
	r.relate(c.relations)
	r.expect(len(r.order))
	// A relation may come before its target, so the ID of each target is found first.
	for _, o := range r.order {
		for _, target := range slices.Concat(o.parents, o.references) {
			if target.id == "" && !r.isOverLimit() {
				r.setObject(target)
				r.discard()
			}
		}
	}
	var unread []*reqifObject
	for _, o := range r.order {
		r.setObject(o)
		if r.isOverLimit() || (o.hasText && o.id != "") {
			r.setIDs(parentsColumn, idsOf(o.parents, true))
			r.setIDs(refersColumn, slices.Concat(idsOf(o.parents, false), idsOf(o.references, true)))
			err := r.declare(declaration{file: r.name, line: o.line, where: o.where, section: o.section})
			if err != nil {
				return err
			}
			continue
		}
		if o.id != "" {
			r.others[o.id] = true
		}
		if (o.hasText || r.mayDemand(o)) && r.isWanted() {
			unread = append(unread, o)
		}
		r.discard()
	}
	r.reportUnread(unread)
	return nil
}

// idsOf returns the IDs of the objects that have text, or of those that have none.
func idsOf(objects []*reqifObject, hasText bool) (ids []string) {
	for _, o := range objects {
		if o.hasText == hasText && o.id != "" {
			ids = append(ids, o.id)
		}
	}
	return ids
}

// arrange puts the objects in the order of the specifications, and then those that are in none.
func (r *reqifReader) arrange(c *reqifContent) {
	sections := [][]string{nil} // of what stands at each depth
	prefix := ""
	for i, place := range c.places {
		section := sections[place.depth]
		heading := place.thing.valueOf(reqifChapter)
		if place.depth == 0 && place.thing != nil {
			heading = cmp.Or(place.thing.valueOf(reqifName), place.thing.longName)
			prefix = place.thing.valueOf(reqifPrefix)
		}
		sections = append(sections[:place.depth+1], under(section, heading))
		o := place.thing.asObject()
		if o != nil && !o.isPlaced {
			o.isPlaced = true
			o.isGroup = i+1 < len(c.places) && c.places[i+1].depth > place.depth
			o.section = section
			o.prefix = prefix
			r.order = append(r.order, o)
		}
	}
	for _, o := range c.objects {
		// The files of an archive may share an object.
		isCopy := o.object != o && slices.EqualFunc(o.object.values, o.values, isSameValue)
		if !o.isPlaced && !isCopy {
			r.order = append(r.order, o)
		}
	}
}

func isSameValue(a, b reqifValue) bool {
	return a.definition.name() == b.definition.name() && a.String() == b.String()
}

// relate makes each relation's target a parent. If `columns.parents` names types of relation, only those do.
func (r *reqifReader) relate(relations []reqifRelation) {
	isNamed := func(relation reqifRelation) bool {
		return slices.ContainsFunc(r.named.Parents, func(name string) bool {
			return strings.EqualFold(name, relation.kind.name())
		})
	}
	hasNamed := slices.ContainsFunc(relations, isNamed)
	for _, relation := range relations {
		source := relation.source.asObject()
		target := relation.target.asObject()
		isParent := !hasNamed || isNamed(relation)
		switch {
		case source != nil && target != nil && isParent:
			source.parents = append(source.parents, target)
		case source != nil && target != nil:
			source.references = append(source.references, target)
		case isParent:
			r.diags.Warnf("lost-relation", r.name, relation.line, "%sthis relation links an object that is not in the "+
				"file, so it makes no parent; export both of its documents to one file or archive", relation.where)
		}
	}
}

// list fills current with an object's attributes, and the defaults of those that it lacks.
func (r *reqifReader) list(o *reqifObject) {
	r.current = r.current[:0]
	for _, v := range o.values {
		r.current = append(r.current, field{v.definition.name(), v.String()})
	}
	if o.kind == nil {
		return
	}
	for _, definition := range o.kind.definitions {
		isIt := func(v reqifValue) bool { return v.definition.name() == definition.name() }
		if len(definition.values) > 0 && !slices.ContainsFunc(o.values, isIt) {
			r.current = append(r.current, field{definition.name(), definition.values[0].String()})
		}
	}
}

// setObject sets the fields of an object, and notes its ID and whether it has text.
func (r *reqifReader) setObject(o *reqifObject) {
	r.list(o)
	has := r.current
	id := has.get(reqifID)
	if id != "" && !hasLetter(id) { // DOORS numbers the objects of each module from 1
		id = cmp.Or(has.get(reqifPrefix), o.prefix) + id
	}
	text := has.get(reqifText)
	chapter := has.get(reqifChapter)
	name := has.get(reqifName)
	if name == chapter || strings.HasPrefix(text, strings.TrimRight(name, ".…")) {
		name = "" // some tools make the name from the text
	}
	r.setUsual(idColumn, reqifID, id)
	r.setUsual("Text", reqifText, text)
	r.set(titleColumn, paragraphs(chapter, name))
	if deleted := has.get(reqifDeleted); strings.EqualFold(deleted, "true") || deleted == "1" {
		r.set("Status", "deleted")
	}
	typeColumn := "Type"
	for _, attribute := range has {
		r.setAttribute(attribute.name, attribute.value)
		if strings.EqualFold(attribute.name, "Type") {
			typeColumn = "Spec Type"
		}
	}
	r.set(typeColumn, o.typeName())
	r.setIfAsked("IDENTIFIER", o.identifier)
	r.setIfAsked("LONG-NAME", o.longName)
	r.setIfAsked("DESC", o.description)
	o.id = r.id()
	o.hasText = r.hasText(chapter != "")
}

func (o *reqifObject) typeName() string {
	if o.kind == nil {
		return ""
	}
	return o.kind.longName
}

// setUsual sets a field under its usual name, unless the registry names the attribute for that part.
func (r *reqifReader) setUsual(column, attribute, value string) {
	if strings.EqualFold(r.named.ID, attribute) || strings.EqualFold(r.named.Text, attribute) {
		column = attribute
	}
	r.set(column, value)
	if column != attribute {
		r.setIfAsked(attribute, value)
	}
}

func (r *reqifReader) setAttribute(name, value string) {
	r.seen = withListed(r.seen, name)
	switch {
	case name == reqifID || name == reqifText:
	case name == "ReqIF.Description":
		r.setUsual("Description", name, value)
	case name == reqifName || name == reqifChapter || name == reqifPrefix || strings.HasPrefix(name, "ReqIF.Foreign"):
		r.setIfAsked(name, value)
	case name == "IE PUID": // the ID in a DOORS database that is set up for IRDRMFAO or Capella
		r.set("Key", value)
		r.setIfAsked(name, value)
	default:
		r.set(name, value)
	}
}

// hasText reports whether the fields so far demand something. A title does not, nor a chapter's description.
func (r *reqifReader) hasText(isChapter bool) bool {
	for i, name := range r.names {
		isText := r.roleOf(name).inStatement && name != titleColumn && (name != "Description" || !isChapter)
		if r.values[i] != "" && (isText || r.isAsked(name) && trace.Fold(name) == trace.Fold(r.named.Text)) {
			return true
		}
	}
	return false
}

// mayDemand reports whether an object with no text may be a requirement all the same: it is
// no chapter, and it has a name, or has no ReqIF.Text and keeps its words in other attributes.
func (r *reqifReader) mayDemand(o *reqifObject) bool {
	has := r.current
	if o.isGroup || has.get(reqifChapter) != "" {
		return false
	}
	isText := func(definition *reqifThing) bool { return definition.name() == reqifText }
	return has.get(reqifName) != "" || o.kind == nil || !slices.ContainsFunc(o.kind.definitions, isText)
}

// reportUnread says once that objects have no ID, and once that they have no text.
func (r *reqifReader) reportUnread(unread []*reqifObject) {
	noID := slices.DeleteFunc(slices.Clone(unread), func(o *reqifObject) bool { return !o.hasText })
	noText := slices.DeleteFunc(unread, func(o *reqifObject) bool { return o.hasText })
	isNoChapter := func(o *reqifObject) bool { return o.valueOf(reqifChapter) == "" }
	if len(noID) > 0 {
		// Polarion gives a chapter an opening text, and no ID.
		report := r.diags.Warnf
		if len(r.requirements) == 0 || slices.ContainsFunc(noID, isNoChapter) {
			report = r.diags.Errorf
		}
		report("bad-id", r.name, noID[0].line, "%sthis object has text and no %s (%d in all); give it one, "+
			"or name another attribute under `columns.id`: IDENTIFIER, or one of %s",
			noID[0].where, cmp.Or(r.named.ID, reqifID), len(noID), listed(r.seen))
	}
	if len(noText) > 0 {
		r.diags.Warnf("no-text", r.name, noText[0].line, "%sthis object has no %s, so it is not read (%d in all); "+
			"name the attribute with its text under `columns.statement`, or leave its type out with `where`",
			noText[0].where, cmp.Or(r.named.Text, reqifText), len(noText))
	}
}
