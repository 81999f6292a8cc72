# Runs the tests once. The drift guards, the gate, the site and pages.yml all
# use the reports of that run. Written by `provedby init`, and yours to edit.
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
      complete: ${{ steps.tests.outputs.complete }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2 # a pull request is a merge, whose first parent is its base
          persist-credentials: false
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
      - uses: actions/setup-go@v7
        with:
          go-version-file: "go.mod"
      - uses: actions/setup-node@v7
        with:
          node-version: lts/*
      - name: Install the JavaScript packages
        run: |
          npm ci
          npx playwright install --with-deps
      - uses: actions/setup-python@v6
        with:
          python-version: 3.x
      - name: Install the Python packages
        run: |
          python -m pip install pytest --editable .
          for file in requirements*.txt; do python -m pip install --requirement "$file"; done
      - uses: r-lib/actions/setup-r@v2
        with:
          use-public-rspm: true
      - uses: r-lib/actions/setup-r-dependencies@v2
        with:
          working-directory: "."
      - name: Install the test reporter
        run: Rscript -e 'install.packages(setdiff(c("testthat", "xml2"), rownames(installed.packages())))'
      - uses: provedby/provedby@v1.2.3

      - name: Run the tests, and compare them with the stored evidence
        id: tests
        run: |
          mkdir -p test-reports
          status=0
          provedby evidence --check || status=$?
          # At 1 the stored evidence differs, but every suite has left its report.
          if [ "$status" -le 1 ]; then echo complete=true >>"$GITHUB_OUTPUT"; fi
          exit "$status"
      - name: Compare the extracts with the matrices
        if: ${{ !cancelled() && (vars.MATRIX_REPOSITORY != '' || hashFiles('docs/requirements/*.json') != '') }}
        run: provedby requirements --check
      - name: Compare the coverage tables with the evidence
        if: ${{ !cancelled() && hashFiles('docs/*-coverage.md') != '' }}
        run: provedby coverage --check
      - name: Gate
        if: ${{ !cancelled() && steps.tests.outputs.complete }}
        run: provedby check ${GITHUB_BASE_REF:+--base "$(git rev-parse HEAD^1)"} --report 'browser=test-reports/browser-*' --report 'r-unit=test-reports/r-unit-*' --report 'unit=test-reports/unit-*'
      - name: Build the site
        if: ${{ !cancelled() && steps.tests.outputs.complete }}
        run: provedby build --report 'browser=test-reports/browser-*' --report 'r-unit=test-reports/r-unit-*' --report 'unit=test-reports/unit-*'
      - name: Keep the reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: test-reports
          path: "test-reports"
          overwrite: true
          retention-days: 14

  # Also when the tests fail: a pull request that breaks one gets a red preview.
  pages:
    needs: test
    if: ${{ !cancelled() && needs.test.outputs.complete }}
    uses: ./.github/workflows/pages.yml
    permissions:
      contents: write
      pages: write
      pull-requests: write
    secrets:
      MATRIX_TOKEN: ${{ secrets.MATRIX_TOKEN }}
