// Package publish builds a site and puts it on the gh-pages branch, beside the other
// channels, and keeps one comment on a pull request up to date.
// It writes nothing to the user's repository.
package publish

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/site"
)

// Channel is one of the sites that share the branch.
type Channel struct {
	// Name is release, dev or pr.
	Name string `json:"name"`
	// PR is the number of a preview's pull request.
	PR int `json:"pr"`
	// Version is that of a release which is kept in a folder of its own.
	Version string `json:"version,omitempty"`
}

// The two channels that belong to no pull request.
var (
	Release = Channel{Name: "release"}
	Dev     = Channel{Name: "dev"}
)

// Preview is the channel of a pull request.
func Preview(number int) Channel { return Channel{Name: "pr", PR: number} }

// ParseChannel reads "release", "dev" or "pr N".
func ParseChannel(text string) (Channel, error) {
	switch text {
	case Release.Name:
		return Release, nil
	case Dev.Name:
		return Dev, nil
	}
	number, isPR := strings.CutPrefix(text, "pr ")
	n, err := strconv.Atoi(strings.TrimPrefix(number, "#"))
	if !isPR || err != nil || n <= 0 {
		return Channel{}, fmt.Errorf("%q is no channel; write release, dev, or pr and the pull request's number", text)
	}
	return Preview(n), nil
}

func (c Channel) String() string {
	if c.PR > 0 {
		return fmt.Sprint("pr ", c.PR)
	}
	if c.Version != "" {
		return c.Name + " " + c.Version
	}
	return c.Name
}

// Folder is the channel's place on the branch: "", "v/1.2.3/", "dev/" or "pr/7/".
func (c Channel) Folder() string {
	if c == Release {
		return ""
	}
	if c.Version != "" {
		return site.ReleasesFolder + "/" + c.Version + "/"
	}
	return strings.ReplaceAll(c.String(), " ", "/") + "/"
}

// holds reports whether a path on the branch is in this channel and in no other.
func (c Channel) holds(path string) bool {
	if c == Release {
		first, _, _ := strings.Cut(path, "/")
		return first != "dev" && first != "pr" && first != site.ReleasesFolder
	}
	return strings.HasPrefix(path, c.Folder())
}
