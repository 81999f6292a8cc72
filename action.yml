name: Install provedby
description: Installs a release of provedby, checks its checksum, and puts it on the PATH.
branding:
  icon: check-circle
  color: green

inputs:
  version:
    description: A release, such as v1.2.3, or latest. By default, the release that `uses:` names, or else the latest.
    default: ""
  checksum:
    description: The archive's SHA-256. By default, the one in the release's checksums.txt.
    default: ""
  releases:
    description: The address of the releases, for a mirror.
    default: https://github.com/provedby/provedby/releases

runs:
  using: composite
  steps:
    - shell: bash
      env:
        VERSION: ${{ inputs.version }}
        CHECKSUM: ${{ inputs.checksum }}
        RELEASES: ${{ inputs.releases }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/tools/dist/install.sh"
