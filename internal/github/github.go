// Package github is the one client of GitHub's REST API. Its calls are those of
// go-github, sent by the rules of package rest.
package github

import (
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/provedby/provedby/internal/github/rest"
)

// CommandRules suit a command that someone runs: it would rather wait than fail.
var CommandRules = rest.Rules{
	Tries:        5,
	TryTimeout:   time.Minute,
	FirstPause:   500 * time.Millisecond,
	UsualWait:    time.Minute,
	MaxWait:      3 * time.Minute,
	RepeatWrites: true,
	Now:          time.Now,
}

// FullPage asks for as many items a page as GitHub gives.
var FullPage = gh.ListOptions{PerPage: 100}

// Client calls the API about one repository.
type Client struct {
	*gh.Client
	Owner, Repo string
	// HTTP sends calls by the same rules, such as a download.
	HTTP *http.Client
}

// New returns a client for the repository "owner/name". apiURL is the value of
// GITHUB_API_URL, which is empty for github.com. The token goes to that host
// alone. Without one, the client can only read what is public.
func New(apiURL, repository, token string, rules rest.Rules) (*Client, error) {
	owner, repo, _ := strings.Cut(repository, "/")
	if owner == "" || repo == "" {
		return nil, fmt.Errorf("%q is no repository; set GITHUB_REPOSITORY to owner/name", repository)
	}
	address, err := rest.ParseAddress("GITHUB_API_URL", apiURL, "https://api.github.com")
	if err != nil {
		return nil, err
	}
	transport := &rest.Transport{
		Rules:        rules,
		Trusts:       func(u *url.URL) bool { return rest.SameOrigin(u, address) },
		ResetIsEpoch: true,
	}
	if token != "" {
		transport.Header = "Authorization"
		transport.Credential = "Bearer " + token
	}
	client := &Client{Owner: owner, Repo: repo, HTTP: transport.Client()}
	client.Client, err = gh.NewClient(
		gh.WithHTTPClient(client.HTTP), gh.WithURLs(new(address.String()+"/"), nil), gh.WithDisableRateLimitCheck())
	return client, err
}

// Collect reads every page of a list.
func Collect[T any](items iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
		if len(all) > rest.MaxItems {
			return nil, rest.ErrEndless
		}
	}
	return all, nil
}
