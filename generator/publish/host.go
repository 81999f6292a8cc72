package publish

import (
	"cmp"
	"context"
	"errors"
	"os"
	"regexp"
	"strings"

	"github.com/provedby/provedby/internal/git"
)

// GitHub reaches the repository whose pull requests the previews are of: the
// one that Actions names, or else the remote. The token goes to GITHUB_API_URL
// or to github.com, and never to a host that only a remote names.
func (b *Branch) GitHub() (*GitHub, error) {
	host, repository := git.ParseRemote(b.url)
	apiURL := os.Getenv("GITHUB_API_URL")
	named := os.Getenv("GITHUB_REPOSITORY")
	remoteIsOnGitHub := repository != "" && (host == "github.com" || apiURL != "")
	if named == "" && !remoteIsOnGitHub {
		return nil, errors.New("the remote is not on github.com; " +
			"set GITHUB_REPOSITORY to owner/name and, for an Enterprise Server, GITHUB_API_URL")
	}
	token := cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN"))
	return NewGitHub(apiURL, cmp.Or(named, repository), token)
}

var domainName = regexp.MustCompile(`^[A-Za-z0-9.-]+$`)

// SiteURL returns where Pages would serve the branch that was last fetched, with
// a final slash, or "" where that cannot be told. It asks GitHub, unless g is nil.
func (b *Branch) SiteURL(ctx context.Context, g *GitHub) string {
	if b.files["CNAME"] != "" {
		text, _ := b.read(ctx, "CNAME") // the addresses below lead to the domain too
		domain := strings.TrimSpace(text)
		if domainName.MatchString(domain) {
			return "https://" + domain + "/"
		}
	}
	host, repository := git.ParseRemote(b.url)
	if repository == "" {
		host = strings.TrimPrefix(cmp.Or(os.Getenv("GITHUB_SERVER_URL"), "github.com"), "https://")
		repository = os.Getenv("GITHUB_REPOSITORY")
	}
	owner, name, known := strings.Cut(repository, "/")
	if g != nil && g.hasToken && strings.EqualFold(repository, g.api.Owner+"/"+g.api.Repo) {
		pages, _, _ := g.api.Repositories.GetPagesInfo(ctx, g.api.Owner, g.api.Repo) // Pages may be off
		if pages.GetHTMLURL() != "" {
			return strings.TrimRight(pages.GetHTMLURL(), "/") + "/"
		}
	}
	domain := strings.ToLower(owner) + ".github.io"
	switch {
	case !known || host != "github.com":
		return ""
	case strings.EqualFold(name, domain):
		return "https://" + domain + "/"
	default:
		return "https://" + domain + "/" + name + "/"
	}
}
