package publish

import (
	"context"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/provedby/provedby/internal/git"
	"github.com/provedby/provedby/internal/github/rest"
)

// pagesBuildWait is how long the request for a build may take. The push has landed by then.
const pagesBuildWait = 30 * time.Second

// requestPagesBuild asks GitHub to serve what was pushed, where there is a token. GitHub
// promises no build for a push with the token of Actions, and does for any other, so
// only under Actions does a refusal get a note.
func (p *publisher) requestPagesBuild(ctx context.Context) {
	g, err := p.branch.GitHub()
	if err != nil || !g.hasToken {
		return
	}
	_, pushedTo := git.ParseRemote(p.branch.url)
	if pushedTo != "" && !strings.EqualFold(pushedTo, g.api.Owner+"/"+g.api.Repo) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, pagesBuildWait)
	defer cancel()
	_, _, err = g.api.Repositories.RequestPageBuild(ctx, g.api.Owner, g.api.Repo)
	if err == nil || os.Getenv("GITHUB_ACTIONS") != "true" {
		return
	}
	remedy := "choose the branch " + p.Branch + " under Settings > Pages"
	if rest.Status(err) == http.StatusForbidden {
		remedy = "grant `pages: write`, and " + remedy
	}
	p.Remark("note: GitHub took no request for a Pages build (%v); if the site does not change, %s", err, remedy)
}
