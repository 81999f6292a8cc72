#!/usr/bin/env bash
# The work of action.yml, which sets VERSION, CHECKSUM, RELEASES and ACTION_REF.
set -euo pipefail

fail() {
  echo "::error title=provedby::$1"
  exit 1
}

case "$RUNNER_OS" in
  Linux) os=linux extension=tar.gz ;;
  macOS) os=darwin extension=tar.gz ;;
  Windows) os=windows extension=zip ;;
  *) fail "there is no release for $RUNNER_OS" ;;
esac
case "$RUNNER_ARCH" in
  X64) arch=amd64 ;;
  ARM64) arch=arm64 ;;
  *) fail "there is no release for $RUNNER_ARCH" ;;
esac
archive=provedby_${os}_$arch.$extension

release='^v?[0-9]+\.[0-9]+\.[0-9]+[0-9A-Za-z.+-]*$'
if [[ -z $VERSION && $ACTION_REF =~ $release ]]; then
  VERSION=$ACTION_REF
fi
if [[ ${VERSION:-latest} == latest ]]; then
  url=$RELEASES/latest/download
elif [[ $VERSION =~ $release ]]; then
  url=$RELEASES/download/v${VERSION#v}
else
  fail "version must be latest, or a release such as v1.2.3"
fi

cd "$RUNNER_TEMP"
folder=$(mktemp -d provedby.XXXXXX)
cd "$folder"
download() {
  curl --fail --silent --show-error --location --retry 3 --output "$1" "$url/$1" || fail "cannot download $url/$1"
}
download "$archive"
if [[ -z $CHECKSUM ]]; then
  download checksums.txt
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
