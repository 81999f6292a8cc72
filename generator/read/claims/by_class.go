package claims

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// classIndex finds the tests that reports name by a class and a method. A module counts as a class.
type classIndex struct {
	classes map[classID]*class
	// byEnd holds each class under every end of its full name that a report may give.
	byEnd   map[string][]*class
	methods map[methodKey][]*test
}

type classID struct {
	file  *file
	in    *block
	suite string
}

type class struct {
	// name is the full name, with dots between its parts.
	name string
	// open says that a report may write more before the name.
	open  bool
	tests []*test
	// aliases are the other titles of its tests.
	aliases []pattern
}

// methodKey has no class for a result that names none.
type methodKey struct {
	class *class
	name  string
}

func newClassIndex() classIndex {
	return classIndex{classes: map[classID]*class{}, byEnd: map[string][]*class{}, methods: map[methodKey][]*test{}}
}

// className returns the full name of the class that runs a test.
func (t *test) className() string {
	parts := slices.Concat([]string{t.file.namespace.name}, t.in.names(), []string{t.suite})
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ".")
}

func (x classIndex) add(t *test) {
	id := classID{t.file, t.in, t.suite}
	c := x.classes[id]
	if c == nil {
		c = &class{name: t.className(), open: t.file.namespace.open}
		x.classes[id] = c
		x.addEnds(c, t)
	}
	c.tests = append(c.tests, t)
	for _, key := range []methodKey{{c, t.name}, {nil, t.name}} {
		x.methods[key] = append(x.methods[key], t)
	}
	for _, alias := range t.aliases {
		c.aliases = append(c.aliases, pattern{t, alias})
	}
}

func (x classIndex) addEnds(c *class, t *test) {
	end := c.name
	for dropped, more := 0, true; more; dropped++ {
		x.byEnd[end] = append(x.byEnd[end], c)
		_, end, more = strings.Cut(end, ".")
		if t.style == rustStyle && dropped == t.file.namespace.optional {
			break // tests::adds is another test than cart::tests::adds
		}
	}
	if len(t.in.aliases) > 0 {
		shown := dotted(t.in.aliases[0])
		x.byEnd[shown] = append(x.byEnd[shown], c)
	}
}

// named returns the classes that a report may mean: those of that full name, or else
// those whose names end so, or else those whose names it ends in.
func (x classIndex) named(name string) []*class {
	isOther := func(c *class) bool { return c.name != name }
	if found := x.byEnd[name]; found != nil {
		if whole := slices.DeleteFunc(slices.Clone(found), isOther); len(whole) > 0 {
			return whole
		}
		return found
	}
	for name != "" {
		_, name, _ = strings.Cut(name, ".")
		open := slices.DeleteFunc(slices.Clone(x.byEnd[name]), func(c *class) bool { return isOther(c) || !c.open })
		if len(open) > 0 {
			return open
		}
	}
	return nil
}

// find returns the tests that a result may be of. places are those of its file.
func (x classIndex) find(result *trace.Test, places []string) []*test {
	if len(x.classes) == 0 {
		return nil
	}
	isElsewhere := func(t *test) bool {
		return result.File != "" && !t.in.partial && !slices.Contains(places, t.file.name) &&
			!slices.Contains(places, t.home.name)
	}
	groups := classGroups(result.Groups)
	// Only the last group need be a class. Those before it may be a suite's name, or the parts of a namespace.
	for first := range max(1, len(groups)) {
		found := x.findIn(strings.Join(groups[first:], "."), result)
		if found = slices.DeleteFunc(found, isElsewhere); len(found) > 0 {
			return found
		}
	}
	// A title with the whole name of its class needs no group, which is then a suite such as Shop.dll.
	lacksClass := func(t *test) bool {
		return isElsewhere(t) || t.style == rustStyle || !strings.HasPrefix(dotted(result.Title), t.className()+".")
	}
	return slices.DeleteFunc(x.findIn("", result), lacksClass)
}

// classGroups returns a result's groups as dotted names, less those that Rust's own runner gives for no module.
func classGroups(groups []string) (names []string) {
	for _, group := range groups {
		group, _, _ = strings.Cut(group, "::bin/") // nextest's name of a program
		names = append(names, withoutArguments(dotted(group)))
	}
	if n := len(names); n > 0 && (names[n-1] == "crate" || names[n-1] == "integration") {
		return nil
	}
	return names
}

// findIn returns a new list of the tests that a result may be of, if its class is or starts with group.
func (x classIndex) findIn(group string, result *trace.Test) (found []*test) {
	for _, head := range heads(result.Title) {
		found = x.findMethod(group, dotted(head), result)
		if found != nil {
			break
		}
	}
	var best bestPatterns
	for _, c := range x.named(group) {
		for _, alias := range c.aliases {
			if found == nil || alias.text == result.Title {
				best.try(alias, result.Title)
			}
		}
	}
	for _, t := range best.tests {
		if !slices.Contains(found, t) {
			found = append(found, t)
		}
	}
	return found
}

// heads returns what may be left of a title without its parameters, the longest first.
// A name in Kotlin may have parentheses of its own.
func heads(title string) (heads []string) {
	const most = 4
	for i := 1; i < min(len(title), maxTitle) && len(heads) < most; i++ {
		if strings.IndexByte("([{<", title[i]) >= 0 {
			heads = append(heads, strings.TrimSpace(title[:i]))
		}
		if title[i] == '[' {
			slices.Reverse(heads)
			return heads
		}
	}
	heads = append(heads, title[:min(len(title), maxTitle)])
	slices.Reverse(heads)
	return heads
}

// findMethod finds a dotted name, whose last part is the method or one of its cases.
func (x classIndex) findMethod(group, name string, result *trace.Test) (found []*test) {
	for isCase := false; name != "" && found == nil; isCase = true {
		dot := strings.LastIndexByte(name, '.')
		method := name[dot+1:]
		name = name[:max(dot, 0)]
		classes := []*class{nil}
		if qualifier := strings.Trim(group+"."+name, "."); qualifier != "" {
			classes = x.named(qualifier)
		}
		for _, c := range classes {
			for _, t := range x.methodsOf(c, method) {
				if (!isCase || t.hasCases) && (c != nil || t.needsNoClass(result)) {
					found = append(found, t)
				}
			}
		}
	}
	return found
}

func (x classIndex) methodsOf(c *class, name string) []*test {
	if found := x.methods[methodKey{c, name}]; found != nil {
		return found
	}
	return x.methods[methodKey{c, strings.ReplaceAll(name, " ", "_")}] // JUnit's ReplaceUnderscores
}

// needsNoClass reports whether a result that names no class may be a test's. With no
// file either, it could be of any runner, unless its name is that of a test function.
func (t *test) needsNoClass(result *trace.Test) bool {
	if t.style == rustStyle {
		return strings.Count(t.className(), ".") < max(1, t.file.namespace.optional) && len(t.in.names()) == 0
	}
	return result.File != "" || strings.HasPrefix(t.name, "test")
}

// dotted writes a qualified name with dots between its parts. It leaves out a class's
// arguments, the numbers of GoogleTest's cases, and the ending of a Python file.
func dotted(name string) string {
	if !strings.ContainsAny(name, "$+/:`") && !strings.Contains(name, ").") {
		return name
	}
	name = strings.Replace(name, ".py::", "::", 1)
	parts := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(".$+/:", r) })
	for i := range len(parts) - 1 {
		parts[i] = withoutArguments(parts[i])
	}
	isNumber := func(part string) bool { return strings.Trim(part, "0123456789") == "" }
	return strings.Join(slices.DeleteFunc(parts, isNumber), ".")
}

func withoutArguments(class string) string {
	if i := strings.IndexAny(class, "(<`"); i > 0 && class[i-1] != ' ' {
		return class[:i]
	}
	return class
}
