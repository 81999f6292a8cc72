# yaml-language-server: $schema=static/schema/registry.json
siteTitle: provedby
description: Which requirements do the tests prove, and which do they not? This site is provedby's answer for itself.
repoUrl: https://github.com/provedby/provedby

paths:
  matrices: data/requirements
  evidence: data/evidence
  coverage: data/coverage/<module>.md
  accepted: data/accepted.json

modules:
  - module: needs
    title: User needs
    blurb: What people come to provedby for. The requirements of the other modules prove them.
    matrix: needs.md
  - module: model
    title: Model
    blurb: Registries, matrices and stored evidence, the ID rules and the verdicts.
    matrix: model.md
    tests: [generator/trace, generator/project, generator/read/registry]
    api: {go: generator/trace}
  - module: sources
    title: Sources
    blurb: Requirements as teams already write them, in prose, tables and the files of other tools.
    matrix: sources.md
    tests: [generator/read/source, generator/read/table]
  - module: claims
    title: Claims
    blurb: Requirements named in the comments, docstrings and annotations of tests and code.
    matrix: claims.md
    tests: [generator/read/claims]
  - module: site
    title: Site
    blurb: The link-checked evidence site, its preview, and provedby as a Go library.
    matrix: [site.md, preview.md]
    api: {go: generator}
  - module: reports
    title: Reports
    blurb: What real test runners write, read so that no failure passes for green.
    matrix: reports.md
    tests: [generator/read/report]
  - module: evidence
    title: Evidence
    blurb: Results, extracts and coverage tables in the repository, guarded against drift.
    matrix: evidence.md
    tests: [generator/store, generator/suite, generator/read/evidence]
  - module: gate
    title: Gate
    blurb: The ratchet, waivers, suspect evidence, and what changed since a ref.
    matrix: gate.md
    tests: [generator/gate, generator/change]
  - module: audit
    title: Audit
    blurb: Exports and the bundle that an auditor verifies offline.
    matrix: audit.md
    tests: [generator/audit]
  - module: publish
    title: Publish
    blurb: Release, dev and pull-request sites side by side, and a new project in one command.
    matrix: publish.md
    tests: [generator/publish, generator/starter, internal/git/gitfs]
  - module: adopt
    title: Adopting
    blurb: From tests that name no ID to proof.
    matrix: [init.md, adopt.md]
    tests: [generator/suggest]
  - module: migration
    title: Migration
    blurb: A project that has its own generator loses nothing by trying this one.
    matrix: migration.md
  - module: planning
    title: Planning
    blurb: From a change to the tests that it needs.
    matrix: planning.md
    tests: [generator/plan]
  - module: runner
    title: Runner
    blurb: Tests run on the approved self-hosted runner, or not at all.
    matrix: runner.md
    tests: [generator/policy, qa/ci]
  - module: service
    title: QA service
    blurb: What am I changing, what proves it, and may the runner run it?
    matrix: service.md
    tests: [qa/api, qa/store]
  - module: mcp
    title: MCP tools
    blurb: The service's operations as tools for a coding agent.
    matrix: mcp.md
    tests: [qa/mcp]
  - module: dashboard
    title: Dashboard
    blurb: The service's five tabs for people.
    matrix: dashboard.md
    tests: [qa/ui]

environment:
  go: go env GOVERSION

suites:
  - id: go
    label: Go tests
    intent: Every test that needs no data from outside the repository, those in a browser too
    tier: unit
    tests: ["**"]
    estimate: 3m
    run: go test -json -timeout 30m -skip '^TestShared' ./... > {report}
