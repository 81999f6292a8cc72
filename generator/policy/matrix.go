package policy

import "maps"

// combination is one entry of a matrix.
type combination map[string]*node

// product lists the cross product of the named lists of a matrix.
func (r *resolver) product(matrix *node, axes []string) []combination {
	all := []combination{{}}
	for _, axis := range axes {
		var next []combination
		for _, c := range all {
			for _, v := range matrix.get(axis).list() {
				if !r.step() {
					return nil
				}
				wider := maps.Clone(c)
				wider[axis] = v
				next = append(next, wider)
			}
		}
		all = next
	}
	return all
}

// fits reports whether the combination has each value of the entry.
func (c combination) fits(entry *node) bool {
	for name, v := range entry.all {
		if !v.same(c[name]) {
			return false
		}
	}
	return len(entry.keys) > 0
}
