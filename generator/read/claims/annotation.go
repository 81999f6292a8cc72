package claims

import (
	"slices"
	"strings"
)

// annotation is a decorator, annotation or attribute.
type annotation struct {
	// name is the last part of its name: requirement, of pytest.mark.requirement.
	name string
	// after is the place after the name, where its arguments start if it has any.
	after int
}

// annotationAt returns the annotation whose name starts at i.
func (f *finder) annotationAt(i int) annotation {
	for {
		switch {
		case f.has(i+1, ".") && f.isWord(i+2):
			i += 2
		case f.has(i+1, ":", ":") && f.isWord(i+3):
			i += 3
		default:
			return annotation{name: strings.TrimSuffix(f.code(i), "Attribute"), after: i + 1}
		}
	}
}

// atAnnotation reads @Name(...).
func (f *finder) atAnnotation(i int) (found []annotation, end int) {
	if !f.has(i, "@") || !f.isWord(i+1) {
		return nil, i
	}
	a := f.annotationAt(i + 1)
	if f.has(a.after, "(") {
		return []annotation{a}, f.last(a.after) + 1
	}
	return []annotation{a}, a.after
}

// bracketAnnotations reads [Name(...), Other], where a declaration can start.
func (f *finder) bracketAnnotations(i int) (found []annotation, end int) {
	if !f.has(i, "[") || (i > 0 && !slices.Contains([]string{";", "{", "}", "]"}, f.code(i-1))) {
		return nil, i
	}
	for _, argument := range f.arguments(i) {
		found = append(found, f.annotationAt(argument.start))
	}
	return found, f.last(i) + 1
}

// hashAnnotation reads #[name(...)].
func (f *finder) hashAnnotation(i int) (found []annotation, end int) {
	if !f.has(i, "#", "[") {
		return nil, i
	}
	return []annotation{f.annotationAt(i + 2)}, f.last(i+1) + 1
}

func hasAnnotation(annotations []annotation, names ...string) bool {
	return slices.ContainsFunc(annotations, func(a annotation) bool { return slices.Contains(names, a.name) })
}

// value is a string or constant in an annotation, under the name of its argument or else of the annotation.
type value struct {
	name, text string
	line       int
}

// pairAnnotations take the name of a property, and then its value.
var pairAnnotations = []string{"Trait", "Property", "TestProperty", "label"}

func (f *finder) valuesOf(a annotation) (values []value) {
	var arguments []span
	switch {
	case f.has(a.after, "("):
		arguments = f.arguments(a.after)
	case f.has(a.after, "="): // #[doc = "..."]
		arguments = []span{{a.after + 1, min(a.after+2, len(f.tokens))}}
	}
	name := a.name
	if len(arguments) > 1 && slices.Contains(pairAnnotations, name) {
		name = f.token(arguments[0].end - 1).text
		arguments = arguments[1:]
	}
	for _, argument := range arguments {
		own := name
		if f.isWord(argument.start) && (f.has(argument.start+1, "=") || f.has(argument.start+1, ":")) {
			if key := f.code(argument.start); key != "value" {
				own = key
			}
			argument.start += 2
		}
		for i := argument.start; i < argument.end; i++ {
			if t := f.tokens[i]; t.kind == literal || (t.kind == word && strings.Contains(t.text, "_")) {
				values = append(values, value{name: own, text: t.value(), line: int(t.line)})
			}
		}
	}
	return values
}

// mention is a declared ID in an annotation that claims nothing.
type mention struct {
	annotation, id string
	line           int
}

// annotate gives a block what its annotations claim.
func (f *finder) annotate(b *block, annotations []annotation) {
	for _, a := range annotations {
		if givesData(a.name) {
			continue
		}
		if strings.Contains(a.name, "_") { // a mark may be nothing but its ID
			f.addValue(b, "tag", a.name, int(f.token(a.after-1).line))
		}
		for _, v := range f.valuesOf(a) {
			_, declared := f.declared.Index(v.text)
			if !f.addValue(b, v.name, v.text, v.line) && declared && f.declared.Opening(v.text) != "" {
				f.mentions = append(f.mentions, mention{annotation: v.name, id: v.text, line: v.line})
			}
		}
	}
}

// givesData reports whether an annotation gives a test its parameters. An ID there is one case's, or is data.
func givesData(name string) bool {
	ends := func(end string) bool { return strings.HasSuffix(name, end) }
	return slices.ContainsFunc([]string{"Source", "Data", "DataRow"}, ends) ||
		slices.Contains([]string{"parametrize", "expand", "data", "example", "given", "TestCase", "case", "test_case"}, name)
}

// addValue gives a block what one value claims, and reports whether that is anything.
func (f *finder) addValue(b *block, name, text string, line int) bool {
	claims := f.declared.AnnotationClaims(name, text, line)
	if claims != nil {
		b.add(&note{text: text, claims: claims})
	}
	return claims != nil
}

// addNote gives a block a docstring.
func (f *finder) addNote(b *block, text string, line int) {
	b.add(&note{text: text, claims: f.declared.ClaimsIn(text, line)})
}
