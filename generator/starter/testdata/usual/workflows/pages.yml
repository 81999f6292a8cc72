# Publishes the site to the gh-pages branch, from the reports of this commit's CI run:
# a tag at /v/TAG/ and the highest at /, the default branch at /dev/, and a pull request at /pr/N/.
# A Pages site is public, even where the repository is private.
# Written by `provedby init`, and yours to edit.
name: Pages

on:
  workflow_call:
    secrets:
      MATRIX_TOKEN:
        required: false
  pull_request:
    types: [closed]

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  # This job runs none of the project's code, since its token may write.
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
    # A group drops a waiting job when another comes, so each channel and release has its own.
    # Channels that publish at the same moment all land.
    concurrency:
      group: provedby-pages-${{ github.event.pull_request.number || github.ref }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2 # a pull request is a merge, whose first parent is its base
      # For matrices in another repository, set the variable MATRIX_REPOSITORY (owner/name),
      # and as needed MATRIX_FOLDER, MATRIX_REF and the secret MATRIX_TOKEN.
      - name: Check out the matrices
        id: matrices
        if: vars.MATRIX_REPOSITORY != ''
        # A fork has no secrets. The committed extracts then stand in.
        continue-on-error: ${{ github.event.pull_request.head.repo.fork == true || github.actor == 'dependabot[bot]' }}
        uses: actions/checkout@v7
        with:
          repository: ${{ vars.MATRIX_REPOSITORY }}
          ref: ${{ vars.MATRIX_REF }}
          token: ${{ secrets.MATRIX_TOKEN || github.token }}
          path: .matrix-checkout
          persist-credentials: false
      - name: Use the matrices
        if: steps.matrices.outcome == 'success'
        env:
          FOLDER: ${{ vars.MATRIX_FOLDER }}
        run: |
          cp -R "$GITHUB_WORKSPACE/.matrix-checkout" "$RUNNER_TEMP/matrices"
          echo /.matrix-checkout/ >>"$GITHUB_WORKSPACE/.git/info/exclude"
          echo "REQUIREMENTS_SRC=$RUNNER_TEMP/matrices/$FOLDER" >>"$GITHUB_ENV"
      - uses: provedby/provedby@v1.2.3
      # If the site needs generated files, such as a demo's bundle, pass them here the same way.
      - uses: actions/download-artifact@v8
        with:
          name: test-reports
          path: "test-reports"

      - name: Publish
        env:
          GITHUB_TOKEN: ${{ github.token }}
          PR: ${{ github.event.pull_request.number }}
        run: |
          if [ -n "$PR" ]; then
            channel=(pr "$PR" --base "$(git rev-parse HEAD^1)" --comment)
          elif [ "$GITHUB_REF_TYPE" = tag ]; then
            channel=(release --version "$GITHUB_REF_NAME")
          else
            channel=(dev)
          fi
          provedby publish "${channel[@]}" --report 'browser=test-reports/browser-*' --report 'r-unit=test-reports/r-unit-*' --report 'unit=test-reports/unit-*'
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
      - uses: provedby/provedby@v1.2.3
      - name: Remove the preview
        env:
          GITHUB_TOKEN: ${{ github.token }}
          PR: ${{ github.event.pull_request.number }}
        run: provedby publish pr "$PR" --remove
