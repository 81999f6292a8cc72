package plan

// byClaims selects the requirements that a changed file claims to implement. It
// reports whether any of them has a test.
func (d *draft) byClaims(name string) (tested bool) {
	for _, n := range d.requirementsByCode[name] {
		d.pickRequirement(n, name+" implements it", "which "+name+" implements")
		tested = tested || d.testsOf[n] != nil
	}
	return tested
}

// addCodeLinks notes the files that claim to implement a requirement.
func (ix *Index) addCodeLinks(n int) {
	for _, link := range ix.catalog.Requirements[n].ImplementedIn {
		known := ix.requirementsByCode[link.File]
		if len(known) == 0 || known[len(known)-1] != n {
			ix.requirementsByCode[link.File] = append(known, n)
		}
	}
}
