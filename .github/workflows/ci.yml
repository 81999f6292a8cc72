# Runs the tests once. The drift guards, the gate, the site and pages.yml all
# use the reports of that run. Adapted from what `provedby init` writes.
name: CI

on:
  pull_request:
  push:
    branches: ["main"]
    tags: ["v[0-9]*"]

permissions: {}

# Runs of one ref take turns, so that an older commit never publishes last.
concurrency:
  group: provedby-ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      complete: ${{ steps.reports.outputs.artifact-id != '' }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2 # a pull request is a merge, whose first parent is its base
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - name: Build provedby
        run: |
          make build
          echo "$PWD/bin" >>"$GITHUB_PATH"

      - name: Lint, and run the tests, the guards and the race detector
        run: .ci/run
      - name: Gate
        if: ${{ !cancelled() && github.base_ref != '' && hashFiles('.cache/reports/go.jsonl') != '' }}
        run: provedby check --base "$(git rev-parse HEAD^1)" --report .cache/reports/go.jsonl
      - name: Keep the reports
        id: reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: test-reports
          path: .cache/reports
          include-hidden-files: true
          overwrite: true
          retention-days: 14

  # Also when the tests fail: a pull request that breaks one gets a red preview.
  pages:
    needs: test
    if: ${{ !cancelled() && needs.test.outputs.complete == 'true' }}
    uses: ./.github/workflows/pages.yml
    permissions:
      contents: write
      pages: write
      pull-requests: write
