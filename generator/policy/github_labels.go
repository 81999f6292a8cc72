package policy

import (
	"maps"
	"slices"
	"strings"
)

// matrix lists a job's combinations. Where an expression makes the matrix, it
// is one combination with no values, so that only a use of them is refused.
func (w run) matrix(matrix *node) []combination {
	var axes []string
	for name, values := range matrix.all {
		if values.isScalar() || name == "include" && slices.ContainsFunc(values.items, (*node).isScalar) || strings.Contains(name, gitHubDelimiters.open) || name != strings.ToLower(name) && strings.EqualFold(name, "include") {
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
			if w.step() && !slices.ContainsFunc(axes, func(axis string) bool { return included.has(axis) && !included.get(axis).same(c[axis]) }) {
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
func (w run) labels(job *node, s *scope) ([]string, error) {
	want := "set `runs-on: [" + strings.Join(w.runner.RunnerLabels(), ", ") + "]`"
	if !job.has("runs-on") {
		return nil, faultf(job.line, "names no runner; %s", want)
	}
	sets, err := w.labelSets(bound{job.get("runs-on"), s}, 0)
	if err != nil || len(sets) == 0 {
		return nil, err
	}
	for _, labels := range sets {
		if missing := w.runner.MissingLabels(labels); len(missing) > 0 {
			return labels, faultf(job.get("runs-on").line, "runs on [%s], which lacks %s; %s", strings.Join(labels, ", "), strings.Join(missing, " and "), want)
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
			var next [][]string
			for _, head := range joined {
				for _, option := range options {
					if w.step() {
						next = append(next, slices.Concat(head, option))
					}
				}
			}
			joined = next
		}
		sets = append(sets, joined...)
	}
	return sets, err
}
