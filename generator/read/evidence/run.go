package evidence

import "cmp"

// CurrentRun returns the run of GitHub Actions, CircleCI or GitLab CI that the
// environment describes, or nil anywhere else.
func CurrentRun(getenv func(string) string) *Run {
	switch {
	case getenv("GITHUB_RUN_ID") != "":
		run := &Run{ID: getenv("GITHUB_RUN_ID")}
		if repository := getenv("GITHUB_REPOSITORY"); repository != "" {
			server := cmp.Or(getenv("GITHUB_SERVER_URL"), "https://github.com")
			run.URL = server + "/" + repository + "/actions/runs/" + getenv("GITHUB_RUN_ID")
		}
		return run
	case getenv("CIRCLE_BUILD_NUM") != "" || getenv("CIRCLE_WORKFLOW_ID") != "":
		return &Run{cmp.Or(getenv("CIRCLE_BUILD_NUM"), getenv("CIRCLE_WORKFLOW_ID")), getenv("CIRCLE_BUILD_URL")}
	case getenv("GITLAB_CI") != "" && getenv("CI_PIPELINE_ID") != "":
		return &Run{getenv("CI_PIPELINE_ID"), getenv("CI_PIPELINE_URL")}
	}
	return nil
}
