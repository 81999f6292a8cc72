package publish

import (
	"cmp"
	"context"
	"encoding/json"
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
	host, repository := git.Repository(b.url)
	apiURL, named := os.Getenv("GITHUB_API_URL"), os.Getenv("GITHUB_REPOSITORY")
	if named == "" && (repository == "" || apiURL == "" && host != "github.com") {
		return nil, errors.New("the remote is not on github.com; set GITHUB_REPOSITORY to owner/name and, for an Enterprise Server, GITHUB_API_URL")
	}
	return NewGitHub(cmp.Or(apiURL, "https://api.github.com"), cmp.Or(named, repository), cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN")))
}

var domainName = regexp.MustCompile(`^[A-Za-z0-9.-]+$`)

// SiteURL returns where Pages would serve the branch that was last fetched, with
// a final slash, or "" where that cannot be told. It asks GitHub, unless g is nil.
func (b *Branch) SiteURL(ctx context.Context, g *GitHub) string {
	if _, exists := b.files["CNAME"]; exists {
		text, _ := b.read(ctx, "CNAME") // Pages redirects from the addresses below
		if domain := strings.TrimSpace(text); domainName.MatchString(domain) {
			return "https://" + domain + "/"
		}
	}
	host, repository := git.Repository(b.url)
	if repository == "" {
		host = strings.TrimPrefix(cmp.Or(os.Getenv("GITHUB_SERVER_URL"), "github.com"), "https://")
		repository = os.Getenv("GITHUB_REPOSITORY")
	}
	owner, name, known := strings.Cut(repository, "/")
	if g != nil && strings.EqualFold(owner, g.owner) && strings.EqualFold(name, g.name) {
		if url := g.pagesURL(ctx); url != "" {
			return strings.TrimRight(url, "/") + "/"
		}
	}
	switch domain := strings.ToLower(owner) + ".github.io"; {
	case !known || host != "github.com":
		return ""
	case strings.EqualFold(name, domain):
		return "https://" + domain + "/"
	default:
		return "https://" + domain + "/" + name + "/"
	}
}

// Origin says whose pull request a run of GitHub Actions is for.
type Origin int

const (
	// Unknown is outside Actions, or in a run for no pull request.
	Unknown Origin = iota
	// Own is a branch of the repository, whose token has what the workflow grants.
	Own
	// Fork is a fork or Dependabot, whose token only reads.
	Fork
)

// ReadEvent reads the event that started this run of GitHub Actions. head is the
// pull request's last commit: the checkout is a merge that its author never saw.
func ReadEvent() (origin Origin, head string) {
	type side struct {
		SHA  string `json:"sha"`
		Repo struct {
			FullName string `json:"full_name"`
		} `json:"repo"`
	}
	var event struct {
		PullRequest *struct {
			Head side `json:"head"`
			Base side `json:"base"`
		} `json:"pull_request"`
	}
	data, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err != nil || json.Unmarshal(data, &event) != nil || event.PullRequest == nil {
		return Unknown, ""
	}
	base := cmp.Or(event.PullRequest.Base.Repo.FullName, os.Getenv("GITHUB_REPOSITORY"))
	foreign := !strings.EqualFold(event.PullRequest.Head.Repo.FullName, base) || os.Getenv("GITHUB_ACTOR") == "dependabot[bot]"
	if foreign && os.Getenv("GITHUB_EVENT_NAME") != "pull_request_target" {
		return Fork, event.PullRequest.Head.SHA
	}
	return Own, event.PullRequest.Head.SHA
}
