package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/provedby/provedby/internal/github"
	"github.com/provedby/provedby/internal/github/rest"
)

// ErrReadOnly is the cause of an error where there is no token that may comment.
var ErrReadOnly = errors.New("no token that may write to pull requests")

const (
	// marker begins the one comment. Readers do not see it.
	marker = "<!-- provedby -->"
	// actionsBot is the account of GITHUB_TOKEN, which may not ask for its own name.
	actionsBot = "github-actions[bot]"
)

// GitHub is one repository's pull requests.
type GitHub struct {
	api      *github.Client
	hasToken bool
}

// NewGitHub reaches the repository "owner/name" through the API at apiURL, or
// that of github.com. Without a token it can only read what is public.
func NewGitHub(apiURL, repository, token string) (*GitHub, error) {
	api, err := github.New(apiURL, repository, token, github.CommandRules)
	return &GitHub{api, token != ""}, err
}

// Comment makes body the one comment that provedby keeps on a pull request,
// and returns the comment's address.
func (g *GitHub) Comment(ctx context.Context, number int, body string) (string, error) {
	if !g.hasToken {
		return "", fmt.Errorf("%w; set GITHUB_TOKEN", ErrReadOnly)
	}
	// A POST that failed may still have made the comment, so each try starts from the list.
	comment, err := rest.Retry(ctx, github.CommandRules, func(ctx context.Context) (*gh.IssueComment, error) {
		return g.writeComment(ctx, number, gh.IssueCommentRequest{Body: marker + "\n" + body})
	})
	if rest.Status(err) == http.StatusForbidden {
		return "", fmt.Errorf("%w (%w); grant `pull-requests: write`", ErrReadOnly, err)
	}
	if err != nil {
		return "", fmt.Errorf("comment on pull request %d: %w", number, err)
	}
	return comment.GetHTMLURL(), nil
}

// writeComment updates or posts the comment, and deletes the account's other marked ones.
func (g *GitHub) writeComment(ctx context.Context, number int, text gh.IssueCommentRequest) (*gh.IssueComment, error) {
	api := g.api
	options := &gh.IssueListCommentsOptions{ListOptions: github.FullPage}
	all, err := github.Collect(api.Issues.ListCommentsIter(ctx, api.Owner, api.Repo, number, options))
	if err != nil {
		return nil, err
	}
	marked := slices.DeleteFunc(all, func(c *gh.IssueComment) bool { return !strings.HasPrefix(c.GetBody(), marker) })
	kept, err := g.updateOwn(ctx, marked, text)
	if kept == nil && err == nil {
		kept, _, err = api.Issues.CreateComment(ctx, api.Owner, api.Repo, number, text)
	}
	if err != nil {
		return nil, err
	}
	// Two runs at once each post a comment. An app's token always posts a new one,
	// because it learns its own name only from the comment that it has posted.
	for _, c := range marked {
		if c.GetID() == kept.GetID() || c.GetUser().GetLogin() != kept.GetUser().GetLogin() {
			continue
		}
		_, err := api.Issues.DeleteComment(ctx, api.Owner, api.Repo, c.GetID())
		if err != nil && !rest.IsNotFound(err) {
			return nil, err
		}
	}
	return kept, nil
}

// updateOwn rewrites the first comment that the token's own account wrote,
// since anyone can paste the marker. It returns nil where there is none.
func (g *GitHub) updateOwn(
	ctx context.Context, marked []*gh.IssueComment, text gh.IssueCommentRequest,
) (*gh.IssueComment, error) {
	if len(marked) == 0 {
		return nil, nil
	}
	user, _, err := g.api.Users.Get(ctx, "")
	if rest.IsTemporary(err) {
		return nil, err
	}
	for _, c := range marked {
		if c.GetUser().GetLogin() != cmp.Or(user.GetLogin(), actionsBot) {
			continue
		}
		if c.GetBody() == text.Body {
			return c, nil
		}
		_, _, err := g.api.Issues.UpdateComment(ctx, g.api.Owner, g.api.Repo, c.GetID(), text)
		if !rest.IsNotFound(err) {
			return c, err
		}
	}
	return nil, nil
}

// Closed returns the previews whose pull requests are closed, and those whose pull
// requests GitHub does not show. It shows none to a token that may not read them.
func (g *GitHub) Closed(ctx context.Context, previews []Channel) (closed, unknown []Channel, err error) {
	for _, preview := range previews {
		pr, _, err := g.api.PullRequests.Get(ctx, g.api.Owner, g.api.Repo, preview.PR)
		switch {
		case rest.IsNotFound(err):
			unknown = append(unknown, preview)
		case err != nil:
			return nil, nil, fmt.Errorf("look up pull request %d: %w", preview.PR, err)
		case pr.GetState() == "closed":
			closed = append(closed, preview)
		}
	}
	return closed, unknown, nil
}
