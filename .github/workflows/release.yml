# Publishes the archives of a tag, once that tag has passed every check.
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
          cache: false # nothing that another run left behind enters a release
      - run: .ci/run
      - run: go run ./tools/dist -version "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v7
        with:
          name: dist
          path: dist
          if-no-files-found: error
          retention-days: 7

  try:
    needs: build
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: dist
          path: dist/latest/download
      - name: Offer the archives as a mirror
        id: mirror
        run: |
          workspace=${GITHUB_WORKSPACE//\\//}
          echo "url=file:///${workspace#/}/dist" >>"$GITHUB_OUTPUT"
      - uses: ./
        with:
          version: latest
          releases: ${{ steps.mirror.outputs.url }}
      - name: Build our own site with the archive
        run: provedby build

  publish:
    needs: try
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: dist
          path: dist
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          prerelease=false
          if [[ $GITHUB_REF_NAME == *-* ]]; then prerelease=true; fi
          gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes --prerelease="$prerelease"
