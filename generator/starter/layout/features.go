package layout

import (
	"maps"
	"path"
	"slices"
)

// Kiro and spec-kit keep a folder for each feature, whose requirements are numbered from 1 again.
var (
	featureParents = []string{"specs", "spec", "features"}
	// featureFiles are the names of the file with a feature's requirements, the likeliest first.
	featureFiles = []string{"requirements.md", "spec.md", "bugfix.md"}
	// companionFiles stand beside it, and number other things.
	companionFiles = []string{"design.md", "data-model.md"}
)

// addFeatures adds an entry with `each` for each folder of features, and returns the other documents.
func (f *finder) addFeatures(documents []*document) (rest []*document) {
	byFeature := map[string]*document{}
	for _, name := range featureFiles {
		for _, d := range documents {
			feature := path.Dir(d.path)
			isFeature := path.Base(d.path) == name && slices.Contains(featureParents, path.Base(path.Dir(feature)))
			if isFeature && len(d.Requirements) > 0 && byFeature[feature] == nil {
				byFeature[feature] = d
			}
		}
	}
	byParent := map[string][]*document{}
	for _, d := range documents {
		feature := path.Dir(d.path)
		name := path.Base(d.path)
		switch {
		case byFeature[feature] == d:
			byParent[path.Dir(feature)] = append(byParent[path.Dir(feature)], d)
		case byFeature[feature] == nil || !slices.Contains(slices.Concat(featureFiles, companionFiles), name):
			rest = append(rest, d)
		}
	}
	for _, parent := range slices.Sorted(maps.Keys(byParent)) {
		var globs []string
		for _, d := range byParent[parent] {
			globs = append(globs, path.Join(GlobOf(parent), "*", path.Base(d.path)))
		}
		featureOf := func(file string) string { return path.Base(path.Dir(file)) }
		f.setEach(f.addModule(byParent[parent]), ownerOf(parent), distinct(globs), featureOf)
	}
	return rest
}

// setEach makes a module of each of the documents of m. nameOf gives what the star stands for in a path.
func (f *finder) setEach(m *Module, owner string, globs []string, nameOf func(file string) string) {
	m.Each = slices.Concat(globs, f.exclusions(globs, m.documents, true))
	// Tests cite a feature by its own name, so that gets a prefix only if it must.
	isTaken := func(d *document) bool { return f.Names[nameOf(d.path)] }
	prefix := ""
	if slices.ContainsFunc(m.documents, isTaken) {
		m.Name = f.Names.Take(path.Base(owner))
		prefix = m.Name + "-"
	}
	for _, d := range m.documents {
		d.scope = f.Names.Take(prefix + nameOf(d.path))
	}
	if owner != "." && f.manifests[owner] {
		m.Sources = []string{GlobOf(owner) + "/**"}
	}
}

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }
