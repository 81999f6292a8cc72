package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/google/go-github/v93/github"
)

// ErrReadOnly is the cause of an error where there is no token that may comment.
var ErrReadOnly = errors.New("no token that may write to pull requests")

const (
	// marker begins the one comment. Readers do not see it.
	marker = "<!-- provedby -->"
	// actionsBot is who GITHUB_TOKEN posts as. That token may not ask who it is.
	actionsBot = "github-actions[bot]"

	maxCalls = 5
	// maxWait is the longest that a rate limit may hold up a run.
	maxWait = 3 * time.Minute
)

// GitHub is one repository's pull requests.
type GitHub struct {
	client      *github.Client
	owner, name string
	hasToken    bool
}

// NewGitHub reaches the repository "owner/name" through the API at apiURL.
// Without a token it can only read what is public.
func NewGitHub(apiURL, repository, token string) (*GitHub, error) {
	g := &GitHub{hasToken: token != ""}
	if g.owner, g.name, _ = strings.Cut(repository, "/"); g.owner == "" || g.name == "" {
		return nil, fmt.Errorf("%q is no repository; set GITHUB_REPOSITORY to owner/name", repository)
	}
	options := []github.ClientOptionsFunc{github.WithURLs(&apiURL, nil), github.WithTimeout(time.Minute), github.WithDisableRateLimitCheck()}
	if g.hasToken {
		options = append(options, github.WithAuthToken(token))
	}
	var err error
	g.client, err = github.NewClient(options...)
	return g, err
}

// Comment makes body the one comment that provedby keeps on a pull request,
// and returns the comment's address.
func (g *GitHub) Comment(ctx context.Context, number int, body string) (string, error) {
	if !g.hasToken {
		return "", fmt.Errorf("%w; set GITHUB_TOKEN", ErrReadOnly)
	}
	// A failed POST may have made the comment, so a retry starts from the list.
	comment, err := retry(ctx, func() (*github.IssueComment, error) {
		return g.upsert(ctx, number, github.IssueCommentRequest{Body: marker + "\n" + body})
	})
	if _, limited := limitWait(err); statusOf(err) == http.StatusForbidden && !limited {
		return "", fmt.Errorf("%w (%w); grant `pull-requests: write`", ErrReadOnly, err)
	} else if err != nil {
		return "", fmt.Errorf("comment on pull request %d: %w", number, err)
	}
	return comment.GetHTMLURL(), nil
}

func (g *GitHub) upsert(ctx context.Context, number int, request github.IssueCommentRequest) (*github.IssueComment, error) {
	marked, err := g.markedComments(ctx, number)
	if err != nil {
		return nil, err
	}
	kept, err := g.updateOwn(ctx, marked, request)
	if kept == nil && err == nil {
		kept, _, err = g.client.Issues.CreateComment(ctx, g.owner, g.name, number, request)
	}
	if err != nil {
		return nil, err
	}
	// Two runs at once each add a comment. So does an app's token, whose name shows only now.
	for _, c := range marked {
		if c.GetID() != kept.GetID() && c.GetUser().GetLogin() == kept.GetUser().GetLogin() {
			if _, err := g.client.Issues.DeleteComment(ctx, g.owner, g.name, c.GetID()); err != nil && statusOf(err) != http.StatusNotFound {
				return nil, err
			}
		}
	}
	return kept, nil
}

func (g *GitHub) markedComments(ctx context.Context, number int) ([]*github.IssueComment, error) {
	var marked []*github.IssueComment
	options := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{PerPage: 100}}
	for c, err := range g.client.Issues.ListCommentsIter(ctx, g.owner, g.name, number, options) {
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(c.GetBody(), marker) {
			marked = append(marked, c)
		}
	}
	return marked, nil
}

// updateOwn rewrites the first comment that the token's own account wrote,
// since anyone can paste the marker. It returns nil where there is none.
func (g *GitHub) updateOwn(ctx context.Context, marked []*github.IssueComment, request github.IssueCommentRequest) (*github.IssueComment, error) {
	if len(marked) == 0 {
		return nil, nil
	}
	user, _, err := g.client.Users.Get(ctx, "")
	if err != nil && passing(err) {
		return nil, err
	}
	for _, c := range marked {
		if c.GetUser().GetLogin() != cmp.Or(user.GetLogin(), actionsBot) {
			continue
		}
		if c.GetBody() == request.Body {
			return c, nil
		}
		if _, _, err := g.client.Issues.UpdateComment(ctx, g.owner, g.name, c.GetID(), request); statusOf(err) != http.StatusNotFound {
			return c, err
		}
	}
	return nil, nil
}

// Closed returns the previews whose pull requests are closed, and those that
// GitHub does not know. A token that may not read them knows none.
func (g *GitHub) Closed(ctx context.Context, previews []Channel) (closed, unknown []Channel, err error) {
	for _, preview := range previews {
		pr, err := retry(ctx, func() (*github.PullRequest, error) {
			pr, _, err := g.client.PullRequests.Get(ctx, g.owner, g.name, preview.PR)
			return pr, err
		})
		switch {
		case statusOf(err) == http.StatusNotFound:
			unknown = append(unknown, preview)
		case err != nil:
			return nil, nil, fmt.Errorf("look up pull request %d: %w", preview.PR, err)
		case pr.GetState() == "closed":
			closed = append(closed, preview)
		}
	}
	return closed, unknown, nil
}

// pagesURL returns the address that GitHub gives the repository's Pages site,
// or "" where Pages is off or the token may not ask.
func (g *GitHub) pagesURL(ctx context.Context) string {
	if !g.hasToken {
		return ""
	}
	pages, _, _ := g.client.Repositories.GetPagesInfo(ctx, g.owner, g.name)
	return pages.GetHTMLURL()
}

// retry repeats a call through rate limits, server errors and lost connections.
func retry[T any](ctx context.Context, call func() (T, error)) (T, error) {
	return backoff.Retry(ctx, func() (T, error) {
		result, err := call()
		switch wait, limited := limitWait(err); {
		case limited && wait > maxWait:
			return result, backoff.Permanent(fmt.Errorf("%w; the rate limit ends in %s", err, wait.Round(time.Second)))
		case limited:
			return result, fmt.Errorf("%w; %w", err, &backoff.RetryAfterError{Duration: wait})
		case err != nil && !passing(err):
			return result, backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithMaxTries(maxCalls))
}

// passing reports whether the same call may succeed later.
func passing(err error) bool {
	_, limited := limitWait(err)
	return limited || statusOf(err) == 0 || statusOf(err) >= http.StatusInternalServerError
}

// limitWait tells a rate limit from a missing permission, which has the same status.
func limitWait(err error) (wait time.Duration, limited bool) {
	status := statusOf(err)
	if status != http.StatusForbidden && status != http.StatusTooManyRequests {
		return 0, false
	}
	header := answerOf(err).Header
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && header.Get("X-Ratelimit-Remaining") == "0" {
		return max(0, time.Until(time.Unix(reset+1, 0))), true
	}
	return time.Minute, status == http.StatusTooManyRequests || strings.Contains(strings.ToLower(err.Error()), "rate limit")
}

func statusOf(err error) int { return answerOf(err).StatusCode }

// answerOf returns GitHub's answer, whose body is closed. It is empty where none came.
func answerOf(err error) http.Response {
	if e, ok := errors.AsType[*github.RateLimitError](err); ok {
		return *e.Response
	}
	if e, ok := errors.AsType[*github.AbuseRateLimitError](err); ok {
		return *e.Response
	}
	if e, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return *e.Response
	}
	return http.Response{}
}
