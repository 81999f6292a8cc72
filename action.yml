name: Install provedby
description: Installs a release of provedby, checks its checksum, and puts it on the PATH. With no release, builds it from source.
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
    - id: archive
      shell: bash
      env:
        VERSION: ${{ inputs.version }}
        CHECKSUM: ${{ inputs.checksum }}
        RELEASES: ${{ inputs.releases }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/tools/dist/install.sh"
    # Only where the job has no Go, since this would replace the one that its tests need.
    - if: steps.archive.outputs.needs_go == 'true'
      uses: actions/setup-go@v7
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    # Nothing is cached: a job that runs a project's tests could leave a program for one that may write.
    - if: steps.archive.outputs.missing == 'true'
      shell: bash
      env:
        VERSION: ${{ steps.archive.outputs.version }}
      run: bash "$GITHUB_ACTION_PATH/tools/dist/build.sh"
