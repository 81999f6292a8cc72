package registry

import "time"

// Suite is a named battery of tests.
type Suite struct {
	ID       string   `json:"id" jsonschema:"The suite's name in commands and URLs."`
	Label    string   `json:"label,omitempty" jsonschema:"The name that people see."`
	Intent   string   `json:"intent,omitempty" jsonschema:"What the suite is for."`
	Tier     string   `json:"tier,omitempty" jsonschema:"The tier of its results. Default: that of the report's format."`
	Tests    []string `json:"tests,omitempty" jsonschema:"Globs of the test files that it runs."`
	Tags     []string `json:"tags,omitempty" jsonschema:"The tags of the tests that it runs."`
	Job      string   `json:"job,omitempty" jsonschema:"The CI job that runs it. Only these jobs, and runner.jobs, can be dispatched."`
	Budget   string   `json:"budget,omitempty" jsonschema:"zero (the default), or paid, which needs runner.allowPaid."`
	Enabled  *bool    `json:"enabled,omitempty" jsonschema:"false leaves the suite out of runs and dispatches."`
	Estimate string   `json:"estimate,omitempty" jsonschema:"How long it takes until there is history, such as 20s."`
	Run      string   `json:"run,omitempty" jsonschema:"The shell command that runs it, and writes its report to {report}."`
	Report   string   `json:"report,omitempty" jsonschema:"A glob of the reports that run leaves, for a runner that takes no {report}."`
	Update   string   `json:"update,omitempty" jsonschema:"The shell command that refreshes its baselines."`
}

// Paid reports whether running the suite costs money.
func (s *Suite) Paid() bool { return s.Budget == "paid" }

// Disabled reports whether the suite is switched off.
func (s *Suite) Disabled() bool { return s.Enabled != nil && !*s.Enabled }

// Duration is the estimate, or 0 where there is none.
func (s *Suite) Duration() time.Duration {
	d, _ := time.ParseDuration(s.Estimate) // Read has refused a bad one
	return d
}
