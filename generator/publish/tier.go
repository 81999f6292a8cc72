// Package publish puts a built site on the gh-pages branch, beside the other
// tiers, and keeps one comment on a pull request up to date.
// It builds nothing, and writes nothing to the user's repository.
package publish

import (
	"fmt"
	"strconv"
	"strings"
)

// Tier is one of the sites that share the branch.
type Tier struct {
	// Name is release, dev or pr.
	Name string `json:"name"`
	// PR is the number of a preview's pull request.
	PR int `json:"pr"`
}

// The tiers that are no preview.
var (
	Release = Tier{Name: "release"}
	Dev     = Tier{Name: "dev"}
)

// Preview is the tier of a pull request.
func Preview(number int) Tier { return Tier{Name: "pr", PR: number} }

// ParseTier reads "release", "dev" or "pr N".
func ParseTier(text string) (Tier, error) {
	switch text {
	case Release.Name:
		return Release, nil
	case Dev.Name:
		return Dev, nil
	}
	number, isPR := strings.CutPrefix(text, "pr ")
	if n, err := strconv.Atoi(strings.TrimPrefix(number, "#")); isPR && err == nil && n > 0 {
		return Preview(n), nil
	}
	return Tier{}, fmt.Errorf("%q is no tier; write release, dev, or pr and the pull request's number", text)
}

func (t Tier) String() string {
	if t.PR > 0 {
		return fmt.Sprint("pr ", t.PR)
	}
	return t.Name
}

// Folder is the tier's place on the branch: "", "dev/" or "pr/7/".
func (t Tier) Folder() string {
	if t == Release {
		return ""
	}
	return strings.ReplaceAll(t.String(), " ", "/") + "/"
}

// holds reports whether a path on the branch is in this tier and in no other.
func (t Tier) holds(path string) bool {
	if t == Release {
		first, _, _ := strings.Cut(path, "/")
		return first != "dev" && first != "pr"
	}
	return strings.HasPrefix(path, t.Folder())
}
