package qa

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/evidence"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/checkout"
	"github.com/provedby/provedby/qa/ledger"
)

// localOrigin says where the run of some reports took place, from the variables
// of GitHub Actions, CircleCI or GitLab CI, and else from git. The tests read
// the code no later than ranAt, which is zero where that is unknown.
func (opts Options) localOrigin(ctx context.Context, reports []ReportFile, ranAt time.Time) ledger.Origin {
	o := ciOrigin(opts.Getenv)
	here := checkout.New(opts.Dir)
	changes := here.Changes(ctx, "")
	o.Branch = cmp.Or(o.Branch, here.Branch(ctx))
	o.Commit = cmp.Or(o.Commit, changes.Head)
	o.CommittedAt = here.CommittedAt(ctx, o.Commit)

	// What provedby writes from a run is no change of the code that it tested.
	outputs := view.Map(reports, func(f ReportFile) string { return f.Name })
	if r := project.OpenRegistry(opts.Dir, opts.Project); r != nil {
		outputs = slices.Concat(outputs, evidenceFiles(r), []string{r.Paths.Accepted})
	}
	if o.Provider != "" {
		// A new file in CI is the job's own output, and no one asks about a job's work tree.
		o.Dirty = changes.Edited(outputs)
		return o
	}
	o.Outdated = !ranAt.IsZero() && changes.HasCodeNewerThan(ctx, ranAt)
	if len(changes.Uncommitted(outputs)) > 0 {
		o.Dirty = true
		o.WorkTree = changes.WorkTree(ctx, outputs)
	}
	return o
}

func ciOrigin(getenv func(string) string) (o ledger.Origin) {
	if run := evidence.CurrentRun(getenv); run != nil {
		o.CIRunID = fmt.Sprint(run.ID)
		o.URL = run.URL
	}
	tagOrBranch := func(tag, branch string) string {
		if getenv(tag) != "" {
			return "refs/tags/" + getenv(tag)
		}
		return getenv(branch)
	}
	switch {
	case getenv("GITHUB_ACTIONS")+getenv("GITHUB_RUN_ID") != "":
		o.Provider = "github"
		o.Commit = getenv("GITHUB_SHA")
		o.Attempt, _ = strconv.Atoi(getenv("GITHUB_RUN_ATTEMPT")) // unset is the first
		o.Branch = cmp.Or(getenv("GITHUB_HEAD_REF"), checkout.BranchName(getenv("GITHUB_REF")), getenv("GITHUB_REF_NAME"))
		if getenv("GITHUB_HEAD_REF") != "" {
			number, _, _ := strings.Cut(getenv("GITHUB_REF_NAME"), "/")
			o.PullRequest = cmp.Or(number, "unknown")
		}
	case getenv("CIRCLECI")+getenv("CIRCLE_BUILD_NUM")+getenv("CIRCLE_WORKFLOW_ID") != "":
		o.Provider = "circleci"
		o.Commit = getenv("CIRCLE_SHA1")
		// The jobs of a workflow are one run, so that the worst of a matrix stands.
		o.CIRunID = cmp.Or(getenv("CIRCLE_WORKFLOW_ID"), o.CIRunID)
		o.Branch = tagOrBranch("CIRCLE_TAG", "CIRCLE_BRANCH")
		o.PullRequest = getenv("CIRCLE_PR_NUMBER")
	case getenv("GITLAB_CI") != "":
		o.Provider = "gitlab"
		o.Commit = getenv("CI_COMMIT_SHA")
		o.Branch = tagOrBranch("CI_COMMIT_TAG", "CI_COMMIT_REF_NAME")
		o.PullRequest = getenv("CI_MERGE_REQUEST_IID")
	}
	return o
}
