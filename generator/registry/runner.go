package registry

// Runner names the self-hosted runner class that may run dispatched tests.
// It holds no token and no address: those come from the environment.
type Runner struct {
	Provider  string   `json:"provider" jsonschema:"circleci or github."`
	Project   string   `json:"project" jsonschema:"The CircleCI project slug, or owner/repository on GitHub."`
	Class     string   `json:"class,omitempty" jsonschema:"The CircleCI resource class, or the GitHub runner label."`
	Capacity  int      `json:"capacity,omitempty" jsonschema:"How many jobs may run at once. Default: 1."`
	Jobs      []string `json:"jobs,omitempty" jsonschema:"Jobs that may be dispatched, beside those of the suites."`
	AllowPaid bool     `json:"allowPaid,omitempty" jsonschema:"Lets paid suites be dispatched."`
}
