package plan

import (
	"path"
	"slices"

	"github.com/provedby/provedby/generator/trace"
)

// byKind deals with the changed paths whose kind says what they need, and
// returns the rest.
func (s *selection) byKind(c *change) (rest []string) {
	s.plan.Paths = c.paths
	if c.noHistory != "" {
		s.giveUp(c.noHistory)
	}
	reg := s.catalog.Registry
	for _, name := range c.paths {
		switch kind := globalKind(reg, s.tree, name); {
		case s.rows[name] != nil:
			s.byRows(c, name)
		case kind != "":
			s.giveUp(name + " is " + kind)
		case isOutput(name):
			s.skip("path", name, "it is output of provedby's own")
		case s.byBaseline(name):
		default:
			rest = append(rest, name)
		}
	}
	return rest
}

// byBaseline selects the tests whose screenshot or artifact a file is, and
// reports whether that is all that it is.
func (s *selection) byBaseline(name string) bool {
	if dir := path.Dir(name); dir != s.catalog.Registry.EvidenceDir(path.Base(dir)) {
		return false
	}
	base, reason, found := path.Base(name), []string{name + " is its baseline"}, false
	for i := range s.tests {
		if t := s.tests[i].Test; slices.Contains(t.Screenshots, base) || slices.Contains(t.Artifacts, base) {
			s.pick(i, reason)
			found = true
		}
	}
	return found && languageOf(name) == other
}

// byPaths selects by a test's own file, by imports and, where those cannot tell,
// by modules' sources and path tokens.
func (s *selection) byPaths(g *graph, paths []string) {
	owned := map[string]bool{} // the changed paths that are a test's file or snapshot
	owners := map[string][]string{}
	for _, name := range paths {
		owners[name] = append(owners[name], name)
		if owner := snapshotOwner(name); owner != "" {
			owners[owner] = append(owners[owner], name)
		}
	}
	reg, code := s.catalog.Registry, ""
	if i := slices.IndexFunc(paths, func(name string) bool {
		return languageOf(name) != golang && !isDocumentation(name) && !isRecord(reg, name) && !isTestFile(name)
	}); i >= 0 {
		code = paths[i]
	}
	routes, reached := g.reach(paths, code), map[string]bool{}
	for i := range s.groups {
		group := &s.groups[i]
		for _, name := range owners[group.file] {
			if owned[name] = true; name == group.file {
				s.pickGroup(group, "its file changed")
			} else {
				s.pickGroup(group, "its snapshot "+name+" changed")
			}
		}
		n, _ := s.tree.nodeOf(group.file)
		if r, ok := routes[n]; ok && (r.steps > 0 || n.kind == goTestsNode) {
			s.pickGroup(group, r.reason())
			reached[r.changed] = true
		}
	}
	guess := newGuesser(s, g)
	for _, name := range paths {
		imported := g.imports(name)
		switch {
		case languageOf(name) == golang && g.goFault != "":
			s.giveUp("the imports of " + name + " are unknown: " + g.goFault)
		case owned[name] || isTestFile(name) && imported:
		case isDocumentation(name) || isRecord(reg, name):
			bySources := !isNotice(name) && !isRecord(reg, name) && guess.bySources(name, imported)
			if !imported && !reached[name] && !bySources {
				s.skip("path", name, "documentation affects no test")
			}
		case isTestFile(name) && !s.tree.has(name):
			s.skip("path", name, "it is a test file that is gone")
		default:
			bySources, byTokens := guess.bySources(name, imported), guess.byTokens(name, imported)
			guess.byIgnorance(name)
			if !imported && !bySources && !byTokens {
				s.giveUp("nothing explains " + name + ": no test imports it, is of a module that has it as a source, or shares a path token with it")
			}
		}
	}
}

// guesser selects the tests whose imports cannot tell whether a path matters.
type guesser struct {
	*selection
	graph *graph
	// groupsOf is keyed by a path token, or by "/" and a module's name.
	groupsOf map[string][]int
	answers  map[question]bool
}

// question is all that decides which tests a path selects by a key of groupsOf.
type question struct {
	key      string
	language language
	imported bool
}

func newGuesser(s *selection, g *graph) *guesser {
	groupsOf := map[string][]int{}
	for i := range s.groups {
		group := &s.groups[i]
		for _, token := range group.tokens {
			groupsOf[token] = append(groupsOf[token], i)
		}
		for _, module := range group.modules {
			groupsOf["/"+module] = append(groupsOf["/"+module], i)
		}
		if group.file == "" && len(group.modules) == 0 {
			groupsOf[""] = append(groupsOf[""], i)
		}
	}
	return &guesser{s, g, groupsOf, map[question]bool{}}
}

// ask selects the tests under a key that imports cannot speak for, and reports
// whether there are any.
func (g *guesser) ask(key, name string, imported bool, reason string) bool {
	q := question{key, languageOf(name), imported}
	found, asked := g.answers[q]
	if asked {
		return found
	}
	for _, i := range g.groupsOf[key] {
		group := &g.groups[i]
		n, lang := g.tree.nodeOf(group.file)
		tells := lang != other && !g.graph.blind[n] && (lang == q.language || q.language == other && imported) &&
			group.tier != trace.TierBrowser && (lang != script || g.runnerOf(group.file, group.tier) != playwright)
		if !tells && group.tier != trace.TierReview {
			g.pickGroup(group, reason)
			found = true
		}
	}
	g.answers[q] = found
	return found
}

func (g *guesser) bySources(name string, imported bool) (found bool) {
	for i := range g.catalog.Registry.Modules {
		if m := &g.catalog.Registry.Modules[i]; matches(m.Sources, name) {
			found = g.ask("/"+m.Name, name, imported, name+" is in the sources of its module, "+m.Name) || found
		}
	}
	return found
}

func (g *guesser) byTokens(name string, imported bool) (found bool) {
	for _, token := range pathTokens(name) {
		if g.ask(token, name, imported, "it shares the path token \""+token+"\" with "+name) {
			g.tokens[token], found = true, true
		}
	}
	return found
}

// byIgnorance selects the tests that have neither file nor module.
func (g *guesser) byIgnorance(name string) {
	g.ask("", "", false, "its file is unknown, so "+name+" may affect it")
}
