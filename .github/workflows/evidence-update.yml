# Run by hand, on the branch of a pull request. Refreshes the evidence
# on the system that CI compares it on, and commits it to that branch.
# GitHub starts no CI run for that commit: push another, or reopen the pull request.
# Adapted from what `provedby init` writes.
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
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod

      - name: Refresh the evidence
        run: |
          make test || true # failing tests are evidence too
          make evidence

      - name: Commit and push
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git add --all
          if git diff --cached --quiet; then
            echo "The evidence is current."
            exit 0
          fi
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message 'Update the evidence'
          git -c credential.helper='!gh auth git-credential' push origin "HEAD:$GITHUB_REF"
