package policy

import (
	"maps"
	"slices"
	"strings"
)

// isComputed reports whether an entry of a matrix leaves the matrix's content unknown.
func isComputed(name string, values *node) bool {
	if strings.EqualFold(name, "include") && (name != "include" || slices.ContainsFunc(values.items, (*node).isScalar)) {
		return true
	}
	return values.isScalar() || strings.Contains(name, gitHubDelimiters.open)
}

// matrix lists a job's combinations. Where an expression makes the matrix, it
// is one combination with no values, so that only a use of them is refused.
func (w run) matrix(matrix *node) []combination {
	var axes []string
	for name, values := range matrix.all {
		if isComputed(name, values) {
			return []combination{{}}
		}
		if name != "include" && name != "exclude" {
			axes = append(axes, name)
		}
	}
	var all []combination
	if len(axes) > 0 {
		all = w.product(matrix, axes)
	}
	for _, excluded := range matrix.get("exclude").list() {
		all = slices.DeleteFunc(all, func(c combination) bool { return !w.step() || c.fits(excluded) })
	}
	// An include extends each combination whose own values it leaves as they
	// are, and is a combination by itself if there is none.
	original := len(all)
	for _, included := range matrix.get("include").list() {
		extended := false
		for _, c := range all[:original] {
			differs := func(axis string) bool { return included.has(axis) && !included.get(axis).same(c[axis]) }
			if w.step() && !slices.ContainsFunc(axes, differs) {
				maps.Copy(c, included.fields)
				extended = true
			}
		}
		if !extended {
			all = append(all, included.fields)
		}
	}
	if len(all) == 0 {
		return []combination{{}}
	}
	return all
}

// labels returns those that a job asks for, or the first set that lacks one of
// the approved labels.
func (w run) labels(job bound) ([]string, error) {
	remedy := "set `runs-on: [" + strings.Join(w.runner.RunnerLabels(), ", ") + "]`"
	if !job.has("runs-on") {
		return nil, faultf(job.line, "names no runner; %s", remedy)
	}
	sets, err := w.labelSets(job.field("runs-on"), 0)
	if err != nil || len(sets) == 0 {
		return nil, err
	}
	for _, labels := range sets {
		if missing := w.runner.MissingLabels(labels); len(missing) > 0 {
			return labels, faultf(job.get("runs-on").line, "runs on [%s], which lacks %s; %s",
				strings.Join(labels, ", "), strings.Join(missing, " and "), remedy)
		}
	}
	return sets[0], nil
}

// labelSets lists each set of labels that a `runs-on` may come to. A group
// narrows the runners and proves nothing, so only its labels count.
func (w run) labelSets(b bound, depth int) ([][]string, error) {
	values, err := w.expand(gitHubDelimiters, b, depth)
	var sets [][]string
	for _, v := range values {
		if v.isScalar() {
			sets = append(sets, []string{v.text()})
			continue
		}
		parts := v.items
		if v.isMap() {
			parts = v.get("labels").list()
		}
		joined := [][]string{nil}
		for _, part := range parts {
			options, err := w.labelSets(bound{part, v.scope}, depth+1)
			if err != nil {
				return nil, err
			}
			joined = w.joinEach(joined, options)
		}
		sets = append(sets, joined...)
	}
	return sets, err
}

// joinEach joins each head with each tail.
func (w run) joinEach(heads, tails [][]string) (joined [][]string) {
	for _, head := range heads {
		for _, tail := range tails {
			if w.step() {
				joined = append(joined, slices.Concat(head, tail))
			}
		}
	}
	return joined
}
