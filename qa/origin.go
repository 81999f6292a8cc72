package qa

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/evidence"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/report"
)

// LocalOrigin says where the run of some reports took place, from the variables
// of GitHub Actions, CircleCI or GitLab CI, and else from git.
func LocalOrigin(ctx context.Context, dir string, reports []ReportFile, getenv func(string) string) Origin {
	o := ciOrigin(getenv)
	if o.Branch == "" {
		o.Branch = checkedOut(ctx, dir)
	}
	tree := project.ReadTree(ctx, dir, mapped(reports, func(f ReportFile) *report.Report { return &report.Report{Name: f.Name} }))
	o.Commit, o.Dirty = cmp.Or(o.Commit, tree.Commit), tree.Dirty()
	o.CommittedAt = committedAt(ctx, dir, o.Commit)
	return o
}

func ciOrigin(getenv func(string) string) (o Origin) {
	run := evidence.CurrentRun(getenv)
	if run != nil {
		o.CIRunID, o.URL = fmt.Sprint(run.ID), run.URL
	}
	tag := func(name string) string {
		if name == "" {
			return ""
		}
		return "refs/tags/" + name
	}
	switch {
	case getenv("GITHUB_ACTIONS")+getenv("GITHUB_RUN_ID") != "":
		o.Provider, o.Commit = "github", getenv("GITHUB_SHA")
		o.Attempt, _ = strconv.Atoi(getenv("GITHUB_RUN_ATTEMPT")) // unset is the first
		o.Branch = cmp.Or(getenv("GITHUB_HEAD_REF"), branchName(getenv("GITHUB_REF")), getenv("GITHUB_REF_NAME"))
		if getenv("GITHUB_HEAD_REF") != "" {
			number, _, _ := strings.Cut(getenv("GITHUB_REF_NAME"), "/")
			o.PullRequest = cmp.Or(number, "unknown")
		}
	case getenv("CIRCLECI")+getenv("CIRCLE_BUILD_NUM")+getenv("CIRCLE_WORKFLOW_ID") != "":
		// The jobs of a workflow are one run, so that the worst of a matrix stands.
		o.Provider, o.Commit, o.CIRunID = "circleci", getenv("CIRCLE_SHA1"), cmp.Or(getenv("CIRCLE_WORKFLOW_ID"), o.CIRunID)
		o.Branch, o.PullRequest = cmp.Or(tag(getenv("CIRCLE_TAG")), getenv("CIRCLE_BRANCH")), getenv("CIRCLE_PR_NUMBER")
	case getenv("GITLAB_CI") != "":
		o.Provider, o.Commit = "gitlab", getenv("CI_COMMIT_SHA")
		o.Branch, o.PullRequest = cmp.Or(tag(getenv("CI_COMMIT_TAG")), getenv("CI_COMMIT_REF_NAME")), getenv("CI_MERGE_REQUEST_IID")
	}
	return o
}
