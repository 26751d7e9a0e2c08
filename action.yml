name: ose-verify
description: Compare an OSC library with the revision before a pull request or a push

inputs:
  against:
    description: The revision to compare with, in place of the one that the event gives
    default: ""
  arguments:
    description: More arguments for `ose-verify explore`, with spaces between them
    default: ""
  working-directory:
    description: The folder that has ose-verify.toml
    default: .

runs:
  using: composite
  steps:
    - id: key
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.github/action.sh" key'

    - id: cache
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.key.outputs.key }}
        path: ${{ runner.temp }}/ose-verify/bin

    - shell: bash
      run: '"$GITHUB_ACTION_PATH/.github/action.sh" install'

    # It is saved now, since a job that fails would save nothing at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.key.outputs.key }}
        path: ${{ runner.temp }}/ose-verify/bin

    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/.github/action.sh" compare'
      env:
        AGAINST: ${{ inputs.against }}
        ARGUMENTS: ${{ inputs.arguments }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PUSH_BEFORE: ${{ github.event.before }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
