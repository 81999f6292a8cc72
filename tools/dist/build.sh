#!/usr/bin/env bash
# Builds provedby from the action's own source, where install.sh found no archive.
# action.yml sets VERSION, which is empty unless the action's ref is a release.
set -euo pipefail

cd "$RUNNER_TEMP"
folder=$RUNNER_TEMP/$(mktemp -d provedby.XXXXXX)

# The job's Go settings are for its own project. An older Go fetches the one that go.mod names.
unset GOOS GOARCH
export CGO_ENABLED=0 GOFLAGS=-mod=readonly GOTOOLCHAIN=auto GOWORK=off
cd "$GITHUB_ACTION_PATH"
go build -buildvcs=false -ldflags "-X main.version=$VERSION" -o "$folder/" ./cmd/provedby
echo "$folder" >>"$GITHUB_PATH"
