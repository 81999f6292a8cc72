package trace

import (
	"slices"
)

// proseNames are the annotations and their arguments that hold a text for people.
var proseNames = []string{"displayname", "description", "doc", "title", "testname"}

// AnnotationClaims returns the IDs that one value of a decorator, annotation or
// attribute claims. The name is the annotation's, or that of its argument. As for a
// report's properties, the name must say that it holds IDs: a parameter claims nothing.
func (d *Declared) AnnotationClaims(name, value string, line int) (claims []Claim) {
	if slices.Contains(proseNames, Fold(name)) {
		return d.ClaimsIn(value, line)
	}
	if !d.holdsClaims(name) {
		return nil
	}
	s := scanner{Declared: d}
	s.tag(value)
	s.identifier(value)
	for _, id := range s.claimed() {
		claims = append(claims, Claim{ID: id, Line: line})
	}
	return claims
}

func (d *Declared) holdsClaims(name string) bool {
	whole := Fold(name)
	isCategory := whole == "testcategory" || whole == "groups" // MSTest's and TestNG's
	return isCategory || slices.Contains(claimWords, whole) || d.holdsIDs(name)
}
