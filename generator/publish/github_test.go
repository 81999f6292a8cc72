package publish_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/provedby/provedby/generator/publish"
	"github.com/provedby/provedby/internal/githubtest"
	"github.com/provedby/provedby/internal/gittest"
)

const (
	marker = "<!-- provedby -->\n"
	bot    = "github-actions[bot]"
)

func newGitHub(t *testing.T, token string) (*githubtest.Server, *publish.GitHub) {
	t.Helper()
	server := githubtest.New()
	t.Cleanup(server.Close)
	g, err := publish.NewGitHub(server.URL, "acme/widget", token)
	if err != nil {
		t.Fatal(err)
	}
	return server, g
}

// marked lists the ID, author and text of each comment that holds the marker.
func marked(server *githubtest.Server) string {
	var list []string
	for _, c := range server.Comments {
		if _, text, found := strings.Cut(c.Body, marker); found {
			list = append(list, fmt.Sprint(c.ID, " ", c.User.Login, " ", text))
		}
	}
	return strings.Join(list, "; ")
}

func TestKeepsOneCommentOfItsOwn(t *testing.T) {
	t.Attr("requirement", "PB-PUB-011")
	for _, tt := range []struct {
		name, login string
		authors     []string
		want        string
	}{
		{"the first is posted", bot, nil, "251 github-actions[bot] new"},
		{"one on the third page is updated", bot, []string{bot}, "251 github-actions[bot] new"},
		{"a pasted marker is left alone", bot, []string{"mallory", "other[bot]"},
			"251 mallory old; 252 other[bot] old; 253 github-actions[bot] new"},
		{"a duplicate from a race goes", bot, []string{bot, bot}, "251 github-actions[bot] new"},
		{"a personal token finds its own", "ada", []string{bot, "ada"}, "251 github-actions[bot] old; 252 ada new"},
		{"an app replaces its own", "app[bot]", []string{"app[bot]"}, "252 app[bot] new"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			server, g := newGitHub(t, githubtest.Token)
			server.Login = tt.login
			for range 250 {
				server.Add(tt.login, "Looks good.")
			}
			for _, author := range tt.authors {
				server.Add(author, marker+"old")
			}
			if url, err := g.Comment(t.Context(), 7, "new"); err != nil || !strings.Contains(url, "/comment/25") {
				t.Errorf("Comment = %q, %v, want the comment's address", url, err)
			}
			if got := marked(server); got != tt.want {
				t.Errorf("comments = %q, want %q", got, tt.want)
			}
		})
	}
}

func TestAnUnchangedCommentIsNotWritten(t *testing.T) {
	server, g := newGitHub(t, githubtest.Token)
	server.Add(bot, marker+"same")
	if _, err := g.Comment(
		t.Context(),
		7,
		"same",
	); err != nil ||
		slices.ContainsFunc(server.Calls, func(call string) bool { return !strings.HasPrefix(call, "GET") }) {
		t.Errorf("Comment = %v after %q, want only reads", err, server.Calls)
	}
}

func TestTheCommentSurvivesPassingErrors(t *testing.T) {
	t.Attr("requirement", "PB-PUB-014")
	now := map[string]string{"Retry-After": "0"}
	for name, fault := range map[string]githubtest.Fault{
		"a server error in the list":   {Call: "GET", Status: 500},
		"a post that timed out landed": {Call: "POST", Status: 504, Late: true},
		"a secondary limit": {Call: "POST", Status: 403, Header: now,
			Message: "You have exceeded a secondary rate limit"},
		"too many requests": {Call: "GET", Status: 429, Header: now},
		"a primary limit that is over": {Call: "POST", Status: 403,
			Header: map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, g := newGitHub(t, githubtest.Token)
			server.Faults = []githubtest.Fault{fault}
			if _, err := g.Comment(
				t.Context(),
				7,
				"new",
			); err != nil || marked(server) != "1 "+bot+" new" ||
				len(server.Faults) > 0 {
				t.Errorf("Comment = %v, with comments %q, want one", err, marked(server))
			}
		})
	}
}

func TestACommentDeletedMeanwhileIsPostedAgain(t *testing.T) {
	server, g := newGitHub(t, githubtest.Token)
	server.Add(bot, marker+"old")
	server.Faults = []githubtest.Fault{{Call: "PATCH", Status: 404}, {Call: "DELETE", Status: 404, Late: true}}
	if _, err := g.Comment(t.Context(), 7, "new"); err != nil || marked(server) != "2 "+bot+" new" {
		t.Errorf("Comment = %v, with comments %q, want a new one", err, marked(server))
	}
}

func TestOnlyAMissingPermissionIsReadOnly(t *testing.T) {
	t.Attr("requirement", "PB-PUB-014")
	spent := map[string]string{
		"X-RateLimit-Remaining": "0",
		"X-RateLimit-Reset":     fmt.Sprint(time.Now().Add(time.Hour).Unix()),
	}
	limit := githubtest.Fault{Call: "POST", Status: 429, Header: map[string]string{"Retry-After": "0"}}
	for _, tt := range []struct {
		name, token string
		faults      []githubtest.Fault
		readOnly    bool
		want        string
	}{
		{"no token", "", nil, true, "set GITHUB_TOKEN"},
		{"a token that only reads", githubtest.Token, []githubtest.Fault{{Call: "POST", Status: 403}},
			true, "pull-requests: write"},
		{"a wrong token", "wrong", nil, false, "Bad credentials"},
		{"no such pull request", githubtest.Token, []githubtest.Fault{{Call: "GET", Status: 404}}, false, "404"},
		{"the hour's requests are spent", githubtest.Token, []githubtest.Fault{{Call: "POST", Status: 403, Header: spent}},
			false, "the rate limit ends in"},
		{"a limit that does not end", githubtest.Token, slices.Repeat([]githubtest.Fault{limit}, 5), false, "429"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			server, g := newGitHub(t, tt.token)
			server.Faults = tt.faults
			_, err := g.Comment(t.Context(), 7, "new")
			if err == nil || errors.Is(err, publish.ErrReadOnly) != tt.readOnly || !strings.Contains(err.Error(), tt.want) {
				t.Errorf("Comment = %v, want %q, read-only: %v", err, tt.want, tt.readOnly)
			}
		})
	}
}

func TestOnlyAClosedPullRequestIsClosed(t *testing.T) {
	t.Attr("requirement", "PB-PUB-009")
	server, g := newGitHub(t, githubtest.Token)
	server.Pulls = map[string]string{"1": "closed", "2": "open", "3": ""}
	previews := []publish.Channel{publish.Preview(1), publish.Preview(2), publish.Preview(3), publish.Preview(4)}
	closed, unknown, err := g.Closed(t.Context(), previews)
	if got := fmt.Sprint(closed, unknown, err); got != "[pr 1] [pr 4] <nil>" {
		t.Errorf("Closed = %s, want pr 1 closed and pr 4 unknown", got)
	}
	server.Faults = []githubtest.Fault{{Call: "GET /repos/acme/widget/pulls/2", Status: 403}}
	if closed, _, err := g.Closed(t.Context(), previews); closed != nil || err == nil {
		t.Errorf("Closed with no permission = %v, %v, want an error", closed, err)
	}
}

func TestSiteURL(t *testing.T) {
	t.Setenv("GITHUB_REPOSITORY", "")
	w := newWorld(t)
	for remote, want := range map[string]string{
		"git@github.com:Acme/Widget.git":         "https://acme.github.io/Widget/",
		"https://github.com/acme/Acme.github.io": "https://acme.github.io/",
		"https://git.example.org/acme/widget":    "",
		w.remote:                                 "",
	} {
		gittest.Run(t, w.dir, "remote", "set-url", "origin", remote)
		if got := w.open().SiteURL(t.Context(), nil); got != want {
			t.Errorf("SiteURL for %s = %q, want %q", remote, got, want)
		}
	}
	gittest.Run(t, w.dir, "remote", "set-url", "origin", w.remote)
	w.publish(publish.Release, files{"CNAME": "docs.example.org\r\n"})
	b := w.open()
	if _, err := b.Publish(t.Context(), publish.Dev, siteOf(nil)); err != nil {
		t.Fatal(err)
	}
	if got := b.SiteURL(t.Context(), nil); got != "https://docs.example.org/" {
		t.Errorf("SiteURL with a CNAME = %q, want the domain", got)
	}
}

func TestNoTokenGoesToAHostThatOnlyTheRemoteNames(t *testing.T) {
	t.Setenv("GITHUB_REPOSITORY", "")
	t.Setenv("GITHUB_API_URL", "")
	w := newWorld(t)
	gittest.Run(t, w.dir, "remote", "set-url", "origin", "https://git.example.org/acme/widget")
	if _, err := w.open().GitHub(); err == nil || !strings.Contains(err.Error(), "GITHUB_API_URL") {
		t.Errorf("GitHub() = %v, want an error that names GITHUB_API_URL", err)
	}
}

func TestReadEvent(t *testing.T) {
	const pull = `{"pull_request": {"head": {"repo": %s}, "base": {"repo": {"full_name": "acme/widget"}}}}`
	own, fork := fmt.Sprintf(pull, `{"full_name": "acme/widget"}`), fmt.Sprintf(pull, `{"full_name": "ada/widget"}`)
	for _, tt := range []struct {
		name, actor, event string
		want               publish.Origin
	}{
		{"push", "ada", `{"ref": "main"}`, publish.Unknown},
		{"pull_request", "ada", own, publish.Own},
		{"pull_request", "ada", fork, publish.Fork},
		{"pull_request", "ada", fmt.Sprintf(pull, "null"), publish.Fork},
		{"pull_request", "dependabot[bot]", own, publish.Fork},
		{"pull_request_target", "ada", fork, publish.Own},
	} {
		dir := t.TempDir()
		gittest.Write(t, dir, files{"event.json": tt.event})
		t.Setenv("GITHUB_EVENT_PATH", filepath.Join(dir, "event.json"))
		t.Setenv("GITHUB_EVENT_NAME", tt.name)
		t.Setenv("GITHUB_ACTOR", tt.actor)
		if got, _ := publish.ReadEvent(); got != tt.want {
			t.Errorf("ReadEvent() for %v = %v, want %v", tt, got, tt.want)
		}
	}
}
