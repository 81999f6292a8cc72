package git

import "testing"

func TestParseRemote(t *testing.T) {
	for remote, want := range map[string]string{
		"https://github.com/acme/widget":                "github.com acme/widget",
		"https://x:p@ss@GitHub.com/acme/widget.js.git/": "github.com acme/widget.js",
		"git@github.com:acme/widget.git":                "github.com acme/widget",
		"ssh://git@ssh.github.com:443/acme/widget.git":  "github.com acme/widget",
		"https://git.example.org/group/team/widget.git": "git.example.org group/team/widget",
		"/srv/acme/widget.git":                          " ",
		"file:///srv/acme/widget.git":                   " ",
		"C:acme/widget":                                 " ",
		"../acme/widget":                                " ",
	} {
		if host, path := ParseRemote(remote); host+" "+path != want {
			t.Errorf("ParseRemote(%q) = %q, %q, want %q", remote, host, path, want)
		}
	}
}
