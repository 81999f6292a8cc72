# Run by hand, on the branch of a pull request. Refreshes baselines and evidence
# on the system that CI compares them on, and commits them to that branch.
# GitHub starts no CI run for that commit: push another, or reopen the pull request.
# Written by `provedby init`, and yours to edit.
name: Update evidence

on:
  workflow_dispatch:

permissions: {}

concurrency:
  group: provedby-evidence-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  update:
    if: github.ref_type == 'branch'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false # the tests get no token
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
      # Install here what your tests need.
      - uses: provedby/provedby@main

      - name: Refresh the extracts
        if: vars.MATRIX_REPOSITORY != '' || hashFiles('docs/requirements/*.json') != ''
        run: provedby requirements
      - name: Refresh the evidence
        run: mkdir -p test-reports && provedby evidence # add --update once a suite has an `update:` command
      - name: Refresh the coverage tables
        if: hashFiles('docs/*-coverage.md') != ''
        run: provedby coverage

      - name: Commit and push
        env:
          GH_TOKEN: ${{ github.token }}
          # New files are committed only from these places, and no stray output of the tests.
          PLACES: |-
            docs/evidence/*/*
            docs/requirements/*.json
            docs/*-coverage.md
            docs/accepted.json
            *-snapshots/*
            *__snapshots__/*
            *__screenshots__/*
        run: |
          mapfile -t places <<<"$PLACES"
          git add --update .
          git ls-files -z --others --exclude-standard -- "${places[@]}" | xargs -0 git add --
          if git diff --cached --quiet; then
            echo "The evidence is current."
            exit 0
          fi
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message 'Update the evidence'
          git -c credential.helper='!gh auth git-credential' push origin "HEAD:$GITHUB_REF"
