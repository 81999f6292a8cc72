package publish

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"
)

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
// pull request's last commit. The checkout's own is a merge that GitHub has made.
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
	pull := event.PullRequest
	base := cmp.Or(pull.Base.Repo.FullName, os.Getenv("GITHUB_REPOSITORY"))
	foreign := !strings.EqualFold(pull.Head.Repo.FullName, base) || os.Getenv("GITHUB_ACTOR") == "dependabot[bot]"
	if foreign && os.Getenv("GITHUB_EVENT_NAME") != "pull_request_target" {
		return Fork, pull.Head.SHA
	}
	return Own, pull.Head.SHA
}
