#!/usr/bin/env bash
# The work of action.yml, which sets VERSION, CHECKSUM, RELEASES and ACTION_REF.
set -euo pipefail

fail() {
  echo "::error title=provedby::$1"
  exit 1
}

release='^v?[0-9]+\.[0-9]+\.[0-9]+[0-9A-Za-z.+-]*$'
own_version=
if [[ $ACTION_REF =~ $release ]]; then
  own_version=v${ACTION_REF#v}
fi
VERSION=${VERSION:-${own_version:-latest}}
if [[ $VERSION == latest ]]; then
  url=$RELEASES/latest/download
elif [[ $VERSION =~ $release ]]; then
  VERSION=v${VERSION#v}
  url=$RELEASES/download/$VERSION
else
  fail "version must be latest, or a release such as v1.2.3"
fi

# Leaves the work to build.sh, unless the action's own source is not what was asked for.
no_archive() {
  [[ -z $CHECKSUM && ($VERSION == latest || $VERSION == "$own_version") ]] || fail "$1"
  echo "::notice title=provedby::$1, so provedby is built from the action's source, which takes some minutes"
  {
    echo missing=true
    echo "version=$own_version"
    command -v go >/dev/null || echo needs_go=true
  } >>"$GITHUB_OUTPUT"
  exit 0
}

case "$RUNNER_OS" in
  Linux) os=linux extension=tar.gz ;;
  macOS) os=darwin extension=tar.gz ;;
  Windows) os=windows extension=zip ;;
  *) no_archive "there is no release for $RUNNER_OS" ;;
esac
case "$RUNNER_ARCH" in
  X64) arch=amd64 ;;
  ARM64) arch=arm64 ;;
  *) no_archive "there is no release for $RUNNER_ARCH" ;;
esac
archive=provedby_${os}_$arch.$extension

cd "$RUNNER_TEMP"
folder=$(mktemp -d provedby.XXXXXX)
cd "$folder"
# Prints the HTTP status.
download() {
  curl --fail --silent --show-error --location --retry 3 --write-out '%{http_code}' --output "$1" "$url/$1"
}
if ! status=$(download "$archive"); then
  # Any other fault says nothing about whether there is an archive.
  [[ $status == 404 ]] || fail "cannot download $url/$archive"
  no_archive "there is no $url/$archive"
fi
if [[ -z $CHECKSUM ]]; then
  download checksums.txt >/dev/null || fail "cannot download $url/checksums.txt"
  CHECKSUM=$(awk -v name="$archive" '$2 == name { print $1 }' checksums.txt)
fi
if command -v sha256sum >/dev/null; then
  actual=$(sha256sum <"$archive")
else
  actual=$(shasum -a 256 <"$archive")
fi
expected=$(tr 'A-F' 'a-f' <<<"${CHECKSUM#sha256:}")
[[ ${actual%% *} == "$expected" ]] || fail "$archive does not match its checksum, and was not installed"

if [[ $extension == zip ]]; then
  unzip -q "$archive"
else
  tar -xzf "$archive"
fi
# On Windows, $PWD is a path that only this shell understands.
echo "$RUNNER_TEMP/$folder" >>"$GITHUB_PATH"
