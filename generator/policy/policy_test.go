package policy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/policy"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

const (
	circleRunner = "{provider: circleci, project: gh/acme/shop, class: acme/lab}"
	gitHubRunner = "{provider: github, project: acme/shop, class: lab}"
	circleFile   = ".circleci/config.yml"
	gitHubFile   = ".github/workflows/qa.yml"
)

// resolve dispatches the job fast. files are pairs of a name and a text.
func resolve(t interface{ Fatal(...any) }, runner string, files ...string) (*policy.Trigger, trace.Diagnostics) {
	config := "modules: [{module: app}]\nsuites:\n  - {id: fast, job: fast}\nrunner: " + runner
	fsys := fstest.MapFS{"config.yaml": {Data: []byte(config)}}
	for pair := range slices.Chunk(files, 2) {
		fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	r, diags := registry.Read(fsys, "")
	if r == nil {
		t.Fatal(diags)
	}
	trigger, diags := policy.Resolve(r, fsys, "fast")
	if all := policy.Check(r, fsys); !slices.Equal(all, diags) {
		t.Fatal("Check gives", all, "and Resolve gives", diags)
	}
	return trigger, diags
}

// expect wants no diagnostic if fault is empty, else an error that holds it.
func expect(t *testing.T, diags trace.Diagnostics, fault string) {
	t.Helper()
	if fault == "" && len(diags) > 0 || fault != "" && (diags.Err() == nil || !strings.Contains(diags.Error(), fault)) {
		t.Errorf("got %q, want %q", diags.Error(), fault)
	}
}

func TestCircleCIClass(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-001")
	const (
		flow      = "\nworkflows: {w: {jobs: [fast]}}"
		executors = "executors: {lab: {resource_class: acme/lab}, cloud: {resource_class: large}, " +
			"any: {parameters: {c: {type: string, default: small}}, resource_class: << parameters.c >>}}\n"
		byParam = executors + "jobs: {fast: {parameters: {e: {type: executor, default: lab}}, " +
			"executor: << parameters.e >>}}\n"
		anchors = "a: &a {resource_class: acme/lab}\nb: &b {resource_class: large}\n"
	)
	for _, tt := range []struct{ name, config, fault string }{
		{
			"no class is the cloud",
			"jobs: {fast: {machine: true}}" + flow,
			"config.yml:2: error: job fast names no resource class",
		},
		{"own class", "jobs: {fast: {resource_class: acme/lab}}" + flow, ""},
		{"another self-hosted class", "jobs: {fast: {resource_class: acme/lab2}}" + flow, `"acme/lab2"`},
		{"job overrides executor", executors + "jobs: {fast: {executor: cloud, resource_class: acme/lab}}" + flow, ""},
		{
			"job overrides to the cloud",
			executors + "jobs: {fast: {executor: lab, resource_class: large}}" + flow,
			`config.yml:3: error: job fast runs on resource class "large"`,
		},
		{"nested spelling", "jobs: {fast: {machine: {resource_class: acme/lab}}}" + flow, ""},
		{
			"spellings disagree",
			"jobs: {fast: {resource_class: acme/lab, machine: {resource_class: large}}}" + flow,
			`"large"`,
		},
		{
			"nested in the executor",
			"executors: {e: {machine: {resource_class: large}}}\n" +
				"jobs: {fast: {executor: e, resource_class: acme/lab}}" + flow,
			`"large"`,
		},
		{
			"keys beside name are arguments",
			executors + "jobs: {fast: {executor: {name: cloud, resource_class: acme/lab}}}" + flow,
			`"large"`,
		},
		{"executor argument", executors + "jobs: {fast: {executor: {name: any, c: acme/lab}}}" + flow, ""},
		{"executor default", executors + "jobs: {fast: {executor: any}}" + flow, `"small"`},
		{
			"scope is lexical",
			executors + "jobs: {fast: {parameters: {c: {default: acme/lab}}, executor: any}}" + flow,
			`"small"`,
		},
		{
			"argument passed on",
			executors + "jobs: {fast: {parameters: {k: {default: lab}}, " +
				"executor: {name: any, c: acme/<< parameters.k >>}}}" + flow,
			"",
		},
		{"executor parameter", byParam + flow, ""},
		{"each invocation", byParam + "workflows: {w: {jobs: [fast, {fast: {e: {name: any, c: large}}}]}}", `"large"`},
		{"matrix", byParam + "workflows: {w: {jobs: [{fast: {matrix: {parameters: {e: [lab, cloud]}}}}]}}", `"large"`},
		{
			"matrix less exclude",
			byParam + "workflows: {w: {jobs: [{fast: {matrix: {parameters: {e: [lab, cloud]}, " +
				"exclude: [{e: cloud}]}}}]}}",
			"",
		},
		{
			"pipeline text",
			"parameters: {c: {type: string, default: acme/lab}}\n" +
				"jobs: {fast: {resource_class: << pipeline.parameters.c >>}}" + flow,
			"not fixed",
		},
		{
			"pipeline enum",
			"parameters: {c: {type: enum, enum: [acme/lab], default: acme/lab}}\n" +
				"jobs: {fast: {resource_class: << pipeline.parameters.c >>}}" + flow,
			"",
		},
		{
			"pipeline enum with a cloud value",
			"parameters: {c: {type: enum, enum: [acme/lab, large], default: acme/lab}}\n" +
				"jobs: {fast: {resource_class: << pipeline.parameters.c >>}}" + flow,
			`"large"`,
		},
		{"pipeline value", "jobs: {fast: {resource_class: acme/<< pipeline.git.branch >>}}" + flow, "not fixed"},
		{"computed key", "jobs: {fast: {resource_class: acme/lab, '<< parameters.k >>': large}}" + flow, "has the key"},
		{
			"inline orb",
			"orbs: {o: {executors: {e: {resource_class: acme/lab}}, jobs: {j: {executor: e}}}}\n" +
				"executors: {e: {resource_class: large}}\nworkflows: {w: {jobs: [{o/j: {name: fast}}]}}",
			"",
		},
		{
			"inline orb sees no pipeline parameter",
			"parameters: {c: {type: enum, enum: [acme/lab]}}\n" +
				"orbs: {o: {executors: {e: {resource_class: << pipeline.parameters.c >>}}}}\n" +
				"jobs: {fast: {executor: o/e}}" + flow,
			"not fixed",
		},
		{
			"registry orb executor",
			"orbs: {node: circleci/node@5}\njobs: {fast: {executor: node/default}}" + flow,
			"circleci/node@5",
		},
		{
			"registry orb job",
			"orbs: {node: circleci/node@5}\njobs: {fast: {resource_class: acme/lab}}\n" +
				"workflows: {w: {jobs: [fast, node/test]}}",
			"job node/test",
		},
		{
			"override",
			"jobs: {fast: {resource_class: acme/lab}}\nworkflows: {w: {jobs: [{fast: {override-with: o/j}}]}}",
			"override-with",
		},
		{
			"job group",
			"jobs: {fast: {resource_class: acme/lab}, x: {}}\njob-groups: {g: {jobs: [x]}}\n" +
				"workflows: {w: {jobs: [fast, g]}}",
			"job x",
		},
		{"group in itself", "job-groups: {g: {jobs: [g, g]}}\nworkflows: {w: {jobs: [g]}}", "expands to over"},
		{"earlier merge wins", anchors + "jobs: {fast: {<<: [*a, *b]}}" + flow, ""},
		{"later merge loses", anchors + "jobs: {fast: {<<: [*b, *a]}}" + flow, `config.yml:3: error`},
		{"own key wins", anchors + "jobs: {fast: {resource_class: large, <<: *a}}" + flow, `"large"`},
		{"two merge keys", anchors + "jobs: {fast: {<<: *a, <<: *b}}" + flow, "given twice"},
		{"alias in its anchor", "a: &a {b: *a}", "inside its own anchor"},
		{"dynamic configuration", "setup: true\njobs: {fast: {resource_class: acme/lab}}" + flow, "setup: true"},
		{"implicit build", "jobs: {build: {}, fast: {resource_class: acme/lab}}", "job build"},
		{
			"jobs with no executor",
			"jobs: {fast: {resource_class: acme/lab}, n: {type: no-op}}\n" +
				"workflows: {w: {jobs: [{hold: {type: approval}}, n, {fast: {requires: [hold]}}]}}",
			"",
		},
		{
			"a lock",
			"jobs: {fast: {resource_class: acme/lab}, l: {type: lock, key: k}}\n" +
				"workflows: {w: {jobs: [l, {fast: {serial-group: one}}]}}",
			"",
		},
		{
			"a lock with steps",
			"jobs: {fast: {resource_class: acme/lab}, l: {type: lock, steps: [checkout]}}\nworkflows: {w: {jobs: [l, fast]}}",
			"job l",
		},
		{
			"dependency",
			"jobs: {fast: {resource_class: acme/lab}, dep: {}}\n" +
				"workflows: {w: {jobs: [dep, {fast: {requires: [dep]}}]}}",
			"job dep (which a dispatch of fast can start)",
		},
		{"undefined job", "jobs: {}" + flow, "not defined"},
		{
			"job in no workflow",
			"jobs: {fast: {}, x: {resource_class: acme/lab}}\nworkflows: {fast: {jobs: [x]}}",
			"config.yaml:3: error: nothing in",
		},
		{
			"job not among the values",
			"parameters: {qa_job: {type: enum, enum: [none]}}\njobs: {fast: {resource_class: acme/lab}}" + flow,
			"does not allow job fast",
		},
		{"broken YAML", "jobs: [\n  a: b: c", "correct the YAML"},
		{"second document", "jobs: {}\n---\njobs: {}", "second YAML document"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, diags := resolve(t, circleRunner, circleFile, "version: 2.1\n"+tt.config)
			expect(t, diags, tt.fault)
		})
	}
}

func TestCircleCIConditions(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-002")
	const config = `version: 2.1
parameters:
  qa_job: {type: string, default: none}
  qa_tests: {type: string, default: ""}
  deploy: {type: boolean, default: false}
  always: {type: boolean, default: true}
jobs: {fast: {resource_class: acme/lab}, cloud: {}}
workflows:
  qa: {jobs: [fast]}
  other:
    jobs: [cloud]
    `
	for condition, starts := range map[string]bool{
		"":      true,
		"when:": true,
		"when: {equal: [none, << pipeline.parameters.qa_job >>]}":        false,
		"when: {equal: [fast, << pipeline.parameters.qa_job >>]}":        true,
		"when: {not: {equal: [fast, << pipeline.parameters.qa_job >>]}}": false,
		"when: << pipeline.parameters.deploy >>":                         false,
		"when: << pipeline.parameters.always >>":                         true,
		"unless: << pipeline.parameters.always >>":                       false,
		"unless: << pipeline.parameters.qa_job >>":                       false,
		"unless: << pipeline.parameters.qa_tests >>":                     true,
		"when: << pipeline.parameters.qa_tests >>":                       true,
		"unless: no": true,
		"unless: pipeline.git.branch == \"main\"":                                          true,
		"when: {equal: [main, << pipeline.git.branch >>]}":                                 true,
		"when: {not: {equal: [main, << pipeline.git.branch >>]}}":                          true,
		"when: {and: [<< pipeline.git.tag >>, << pipeline.parameters.deploy >>]}":          false,
		"when: {or: [<< pipeline.git.tag >>, << pipeline.parameters.deploy >>]}":           true,
		"when: {matches: {pattern: 'fa', value: << pipeline.parameters.qa_job >>}}":        false,
		"when: {matches: {pattern: 'fa.*', value: << pipeline.parameters.qa_job >>}}":      true,
		`when: pipeline.parameters.qa_job == "none" and pipeline.git.branch == "main"`:     false,
		`when: pipeline.parameters.qa_job == "none" or pipeline.git.branch == "main"`:      true,
		`when: not (pipeline.parameters.qa_job starts-with "f")`:                           false,
		`when: pipeline.parameters.qa_job == "none" )`:                                     true,
		"triggers: [{schedule: {cron: '0 0 * * *', filters: {branches: {only: [main]}}}}]": false,
	} {
		if _, diags := resolve(t, circleRunner, circleFile, config+condition); (diags.Err() != nil) != starts {
			t.Errorf("%s: got %q, want the cloud job to start: %v", condition, diags.Error(), starts)
		}
	}
}

const dispatchable = `name: QA
on:
  workflow_dispatch:
    inputs:
      qa_job: {type: choice, options: [fast, slow]}
      qa_tests: {type: string}
      free: {type: string, default: lab}
      pool: {type: choice, options: [lab]}
      deploy: {type: boolean, default: false}
jobs:
`

func TestGitHubLabels(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-003")
	const called = "on: {workflow_call: {inputs: {pool: {type: string, default: cloud}}}}\n" +
		"jobs: {test: {runs-on: [self-hosted, '${{ inputs.pool }}']}}"
	for _, tt := range []struct{ name, job, fault string }{
		{"list in any case", "runs-on: [Self-Hosted, linux, LAB]", ""},
		{"hosted", "runs-on: ubuntu-latest", "qa.yml:11: error: job fast runs on [ubuntu-latest]"},
		{"lone label", "runs-on: lab", "lacks self-hosted"},
		{"any self-hosted", "runs-on: self-hosted", "lacks lab"},
		{"group alone", "runs-on: {group: lab}", "lacks self-hosted and lab"},
		{"group with labels", "runs-on: {group: g, labels: [self-hosted, lab]}", ""},
		{"no runner", "steps: []", "names no runner"},
		{"variable", "runs-on: '${{ vars.RUNNER }}'", "not fixed"},
		{"free input", "runs-on: [self-hosted, '${{ inputs.free }}']", "not fixed"},
		{"choice input", "runs-on: [self-hosted, '${{ inputs.pool }}']", ""},
		{"matrix", "runs-on: '${{ matrix.r }}', strategy: {matrix: {r: [[self-hosted, lab], macos-15]}}", "macos-15"},
		{
			"matrix less exclude",
			"runs-on: '${{ matrix.r }}', strategy: {matrix: {n: [1, 2], r: [[self-hosted, lab], macos-15], " +
				"exclude: [{r: macos-15}]}}",
			"",
		},
		{"matrix of objects", "runs-on: [self-hosted, '${{ matrix.r.pool }}'], strategy: {matrix: {r: [{pool: lab}]}}", ""},
		{
			"include adds an entry",
			"runs-on: [self-hosted, '${{ matrix.r }}'], strategy: {matrix: {r: [lab], include: [{r: gpu}]}}",
			"gpu",
		},
		{
			"include fills in",
			"runs-on: [self-hosted, '${{ matrix.r }}'], strategy: {matrix: {n: [1, 2], include: [{r: lab}]}}",
			"",
		},
		{
			"include overwrites",
			"runs-on: [self-hosted, '${{ matrix.r }}'], strategy: {matrix: {n: [1, 2], " +
				"include: [{r: lab}, {n: 2, r: gpu}]}}",
			"gpu",
		},
		{
			"computed include",
			"runs-on: [self-hosted, '${{ matrix.r }}'], strategy: {matrix: {r: [lab], " +
				"include: '${{ fromJSON(vars.M) }}'}}",
			"not fixed",
		},
		{
			"computed matrix with fixed labels",
			"runs-on: [self-hosted, lab], strategy: {matrix: '${{ fromJSON(vars.M) }}'}",
			"",
		},
		{"called workflow", "uses: ./.github/workflows/called.yml, with: {pool: lab}", ""},
		{"called workflow's default", "uses: ./.github/workflows/called.yml", "called.yml:2: error: job test"},
		{"calls itself", "uses: ./.github/workflows/qa.yml", "cannot be read here"},
		{"remote workflow", "uses: acme/ci/.github/workflows/x.yml@v1", "cannot be read here"},
		{"never started", "runs-on: [self-hosted, lab], if: inputs.qa_job == 'slow'", "nothing in"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, diags := resolve(
				t,
				gitHubRunner,
				gitHubFile,
				dispatchable+"  fast: {"+tt.job+"}",
				".github/workflows/called.yml",
				called,
			)
			expect(t, diags, tt.fault)
		})
	}
}

func TestGitHubConditions(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-002")
	const config = dispatchable + `  fast: {runs-on: [self-hosted, lab]}
  push: {runs-on: ubuntu-latest, if: github.event_name == 'push'}
  cloud:
    runs-on: ubuntu-latest
    `
	for condition, starts := range map[string]bool{
		"":                                               true,
		"if: false":                                      false,
		"if: inputs.qa_job == 'slow'":                    false,
		"if: inputs['qa_job'] == 'FAST'":                 true,
		"if: ${{ inputs.qa_job != 'fast' }}":             false,
		"if: ${{ inputs.deploy }}":                       false,
		"if: github.event.inputs.deploy":                 true,
		"if: github.event.inputs.deploy == 'true'":       false,
		"if: inputs.qa_tests == ''":                      true,
		"if: always() && inputs.deploy":                  false,
		"if: vars.X == 'y' || inputs.deploy":             true,
		"if: ${{ inputs.deploy }} && true":               true,
		"if: |\n      ${{ inputs.deploy }}\n":            true,
		"if: ${{ !startsWith(inputs.qa_job, 'fa') }}":    false,
		"needs: push":                                    false,
		"needs: [fast]":                                  true,
		"needs: push\n    if: ${{ !cancelled() }}":       true,
		`if: contains(fromJSON('["a"]'), inputs.qa_job)`: false,
	} {
		if _, diags := resolve(t, gitHubRunner, gitHubFile, config+condition); (diags.Err() != nil) != starts {
			t.Errorf("%s: got %q, want the cloud job to start: %v", condition, diags.Error(), starts)
		}
	}
}

func TestGitHubWorkflows(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-003")
	const qa = dispatchable + "  fast: {runs-on: [self-hosted, lab]}"
	for _, tt := range []struct{ name, other, fault string }{
		{"ordinary CI is not started", "on: [push, workflow_dispatch]\njobs: {fast: {runs-on: ubuntu-latest}}", ""},
		{"a follower is", "on: {workflow_run: {workflows: [QA]}}\njobs: {notify: {runs-on: ubuntu-latest}}", "job notify"},
		{
			"a follower of pushes is not",
			"on: {workflow_run: {workflows: [QA]}}\n" +
				"jobs: {notify: {runs-on: ubuntu-latest, if: github.event.workflow_run.event == 'push'}}",
			"",
		},
		{
			"another's follower is not",
			"on: {workflow_run: {workflows: [Release]}}\njobs: {notify: {runs-on: ubuntu-latest}}",
			"",
		},
		{"a broken follower", "on: {workflow_run: [", "other.yml"},
		{"two that fit", qa, "2 workflows"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, diags := resolve(t, gitHubRunner, gitHubFile, qa, ".github/workflows/other.yml", tt.other)
			expect(t, diags, tt.fault)
		})
	}
}

func TestUnusableSetup(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-004")
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	for _, tt := range []struct {
		name, runner, fault string
		files               []string
	}{
		{"no configuration", circleRunner, ".circleci/config.yml: error: this CI configuration is missing", nil},
		{"no workflow", gitHubRunner, "0 workflows", nil},
		{
			"cloud class",
			"{provider: circleci, project: gh/a/b, class: medium}",
			"config.yaml:4: error: \"medium\" is no self-hosted",
			nil,
		},
		{"no label", "{provider: github, project: a/b}", "no label", nil},
		{
			"no dispatch trigger",
			"{provider: github, project: a/b, class: lab, workflow: qa.yml}",
			"cannot be dispatched",
			[]string{gitHubFile, "on: push"},
		},
		{
			"undeclared parameter",
			"{provider: circleci, project: gh/a/b, class: a/b, parameters: {job: which}}",
			"declares no text parameter which",
			[]string{circleFile, "jobs: {}"},
		},
		{"alias expansion", circleRunner, "expands to over", []string{circleFile, bomb}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, diags := resolve(t, tt.runner, tt.files...)
			expect(t, diags, tt.fault)
		})
	}
}

// A condition over known and unknown flags may only keep a job from starting if
// it is false whatever the unknown ones are.
func TestConditionsAreSound(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-002")
	type formula struct {
		text  string
		holds func(x bool) bool
	}
	var draw func(t *rapid.T, depth int) formula
	draw = func(t *rapid.T, depth int) formula {
		kind := rapid.IntRange(0, min(5, 2+3*depth)).Draw(t, "kind")
		if kind < 3 {
			return []formula{
				{"inputs.deploy", func(bool) bool { return false }},
				{"(inputs.qa_job == 'fast')", func(bool) bool { return true }},
				{"(vars.X == 'x')", func(x bool) bool { return x }},
			}[kind]
		}
		a, b := draw(t, depth-1), draw(t, depth-1)
		return []formula{
			{"!" + a.text, func(x bool) bool { return !a.holds(x) }},
			{"(" + a.text + " && " + b.text + ")", func(x bool) bool { return a.holds(x) && b.holds(x) }},
			{"(" + a.text + " || " + b.text + ")", func(x bool) bool { return a.holds(x) || b.holds(x) }},
		}[kind-3]
	}
	for seed := range 200 {
		f := rapid.Custom(func(t *rapid.T) formula { return draw(t, 4) }).Example(seed)
		jobs := "  fast: {runs-on: [self-hosted, lab]}\n  cloud:\n    runs-on: x\n    if: ${{ " + f.text + " }}"
		_, diags := resolve(t, gitHubRunner, gitHubFile, dispatchable+jobs)
		can, refused := f.holds(true) || f.holds(false), diags.Err() != nil
		if can && !refused || !can && refused && !strings.Contains(f.text, "vars") {
			t.Errorf("%s: refused is %v, though the job can start is %v", f.text, refused, can)
		}
	}
}

func FuzzResolve(f *testing.F) {
	f.Add("version: 2.1\na: &a {resource_class: acme/lab}\n" +
		"jobs: {fast: {<<: *a, executor: {name: << parameters.e >>}}}\n" +
		"workflows: {w: {when: not (pipeline.x == 1), jobs: [{fast: {matrix: {parameters: {e: [a]}}}}]}}")
	f.Add(dispatchable + "  fast: {runs-on: [self-hosted, '${{ matrix.r }}'], " +
		"if: \"contains(inputs.qa_job, 'f')\", needs: fast, strategy: {matrix: {include: [{r: lab}]}}}")
	f.Fuzz(func(t *testing.T, config string) {
		for _, runner := range []string{circleRunner, gitHubRunner} {
			trigger, diags := resolve(t, runner, circleFile, config, gitHubFile, config)
			if diags.Err() == nil && slices.ContainsFunc(trigger.Starts, func(s policy.Start) bool { return !s.Approved }) {
				t.Errorf("passed with %v", trigger.Starts)
			}
		}
	})
}
