package publish

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/mod/semver"

	"github.com/provedby/provedby/internal/git"
)

// version is the name of a release: any letters, its numbers, and the rest.
type version struct {
	name string
	// key is the same for all spellings of a version: in lower case, and with no "v".
	key string
	// prefixed says that a word comes before the numbers, as in build-7.
	prefixed bool
	// numbers has no zero at its end, so that 1.2 and 1.2.0 rank alike.
	numbers []uint64
	// pre is what marks a pre-release, as rc.1 does in 2.0.0-rc.1+linux.
	pre string
}

const maxVersionLength = 100

// versionParts takes a hyphen before the second or third number for a dot, as in R's 1.2-3
// and in 2027-01-31. After that, it starts a pre-release.
var versionParts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([a-z][a-z._-]*)?(\d+(?:[._-]\d+){0,2}(?:\.\d+)*)[._-]?([\w.-]*)(?:\+[\w.-]+)?$`)
})

func parseVersion(name string) (version, error) {
	lower := strings.ToLower(name)
	parts := versionParts().FindStringSubmatch(lower)
	// The case of a letter outside ASCII can change its length, as that of the kelvin sign does.
	if parts == nil || len(lower) != len(name) || len(name) > maxVersionLength || strings.HasSuffix(name, ".") {
		return version{}, fmt.Errorf("%.100q is no version; write one such as 1.2.3, "+
			"with a number, and otherwise only letters and . - _ +", name)
	}
	prefix := parts[1]
	v := version{name: name, key: lower, prefixed: prefix != "" && prefix != "v", pre: parts[3]}
	if prefix == "v" {
		v.key = lower[1:]
	}
	for _, digits := range strings.FieldsFunc(parts[2], func(r rune) bool { return r < '0' || r > '9' }) {
		number, _ := strconv.ParseUint(digits, 10, 64) // one that is too large becomes the largest
		v.numbers = append(v.numbers, number)
	}
	for len(v.numbers) > 0 && v.numbers[len(v.numbers)-1] == 0 {
		v.numbers = v.numbers[:len(v.numbers)-1]
	}
	return v, nil
}

// parseVersions returns those of the names that are versions.
func parseVersions(names []string) (versions []version) {
	for _, name := range names {
		v, err := parseVersion(name)
		if err == nil {
			versions = append(versions, v)
		}
	}
	return versions
}

// compareVersions gives the semantic order. A version with a prefix is below all that have
// none, so that a stray tag such as deploy-4711 cannot stay the highest for ever.
func compareVersions(a, b version) int {
	return cmp.Or(
		trueFirst(a.prefixed, b.prefixed),
		slices.Compare(a.numbers, b.numbers),
		trueFirst(a.pre != "", b.pre != ""),
		semver.Compare("v0.0.0-"+a.pre, "v0.0.0-"+b.pre),
		strings.Compare(a.key, b.key),
	)
}

// latestOf returns the highest of the versions. A pre-release counts only where there is no other.
func latestOf(versions []version) version {
	return slices.MaxFunc(versions, func(a, b version) int {
		return cmp.Or(trueFirst(a.prefixed, b.prefixed), trueFirst(a.pre != "", b.pre != ""), compareVersions(a, b))
	})
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// tagsAtHead returns the tags of the checked-out commit.
func (s *scratch) tagsAtHead(ctx context.Context) ([]string, error) {
	if s.source.Head == "" {
		return nil, nil
	}
	out, err := git.Run(ctx, s.source.Top, "tag", "--no-column", "--points-at", s.source.Head)
	return strings.Fields(out), err
}

// remoteTags returns all the tags of the remote. A checkout in CI has few of them.
func (s *scratch) remoteTags(ctx context.Context) (tags []string, _ error) {
	out, err := s.run(ctx, "ls-remote", "--tags", "--refs", scratchRemote)
	for _, field := range strings.Fields(out) {
		tag, isTag := strings.CutPrefix(field, "refs/tags/")
		if isTag {
			tags = append(tags, tag)
		}
	}
	return tags, err
}
