# Publishes the site to the gh-pages branch, from the reports of this commit's CI run:
# a tag at /v/TAG/ and the highest at /, the default branch at /dev/, and a pull request at /pr/N/.
# A Pages site is public, even where the repository is private.
# Adapted from what `provedby init` writes.
name: Pages

on:
  workflow_call:
  pull_request:
    types: [closed]

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  publish:
    # The token of a fork or of Dependabot only reads, so those get no preview.
    if: >-
      github.event_name != 'pull_request' ||
      (github.event.action != 'closed' && github.actor != 'dependabot[bot]' &&
      github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pages: write # a push with this token starts no Pages build, so provedby requests one
      pull-requests: write
    # A group drops a waiting job when another comes, so each tier and release has its own.
    # Tiers that publish at the same moment all land.
    concurrency:
      group: provedby-pages-${{ github.event.pull_request.number || github.ref }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2 # a pull request is a merge, whose first parent is its base
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - name: Build provedby
        run: |
          make build
          echo "$PWD/bin" >>"$GITHUB_PATH"
      - uses: actions/download-artifact@v8
        with:
          name: test-reports
          path: .cache/reports

      - name: Publish
        env:
          GITHUB_TOKEN: ${{ github.token }}
          PR: ${{ github.event.pull_request.number }}
        run: |
          if [ -n "$PR" ]; then
            tier=(pr "$PR" --base "$(git rev-parse HEAD^1)" --comment)
          elif [ "$GITHUB_REF_TYPE" = tag ]; then
            tier=(release --version "$GITHUB_REF_NAME")
          else
            tier=(dev)
          fi
          provedby publish "${tier[@]}" --report .cache/reports/go.jsonl
      - name: Remove any preview that outlived its pull request
        if: github.event_name != 'pull_request'
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: provedby publish prune

  remove:
    if: >-
      github.event.action == 'closed' && github.actor != 'dependabot[bot]' &&
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pages: write
    concurrency:
      group: provedby-pages-${{ github.event.pull_request.number || github.run_id }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - name: Build provedby
        run: |
          make build
          echo "$PWD/bin" >>"$GITHUB_PATH"
      - name: Remove the preview
        env:
          GITHUB_TOKEN: ${{ github.token }}
          PR: ${{ github.event.pull_request.number }}
        run: provedby publish pr "$PR" --remove
