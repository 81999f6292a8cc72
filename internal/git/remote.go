package git

import (
	"regexp"
	"strings"
)

var remoteForm = regexp.MustCompile(`^(?:[a-z+]+://(?:[^/]*@)?([^/:@]+)(?::\d+)?/|(?:[^/:@]+@)?([^/:@]{2,}):)([\w.-]+(?:/[\w.-]+)+?)(?:\.git)?/?$`)

// Repository splits a remote's address, in URL or scp form, into its host and
// a path such as "owner/name". It drops any credentials, and returns nothing
// for a local path.
func Repository(remote string) (host, path string) {
	m := remoteForm.FindStringSubmatch(remote)
	if m == nil {
		return "", ""
	}
	return strings.TrimPrefix(strings.ToLower(m[1]+m[2]), "ssh."), strings.TrimSuffix(m[3], ".git")
}
