package trace

import "slices"

// AsksFor reports whether a passing test of a tier would meet some part of the demand.
// A demand for no kind in particular asks for every tier.
func (d Demand) AsksFor(tier string) bool {
	if len(d) == 0 {
		return true
	}
	kind := Fold(kindOfTier(tier))
	return slices.ContainsFunc(d, func(choice []string) bool {
		return slices.ContainsFunc(choice, func(wanted string) bool { return Fold(wanted) == kind })
	})
}
