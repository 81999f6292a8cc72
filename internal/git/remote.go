package git

import (
	"regexp"
	"strings"
)

const (
	urlHost    = `[a-z+]+://(?:[^/]*@)?([^/:@]+)(?::\d+)?/` // https://user@host:443/
	scpHost    = `(?:[^/:@]+@)?([^/:@]{2,}):`               // git@host: but not the drive C:
	remotePath = `([\w.-]+(?:/[\w.-]+)+?)(?:\.git)?/?`      // owner/name.git
)

var remoteForm = regexp.MustCompile(`^(?:` + urlHost + `|` + scpHost + `)` + remotePath + `$`)

// ParseRemote splits a remote's address, in URL or scp form, into its host and
// a path such as "owner/name". It drops any credentials, and returns nothing
// for a local path.
func ParseRemote(remote string) (host, path string) {
	m := remoteForm.FindStringSubmatch(remote)
	if m == nil {
		return "", ""
	}
	return strings.TrimPrefix(strings.ToLower(m[1]+m[2]), "ssh."), strings.TrimSuffix(m[3], ".git")
}
