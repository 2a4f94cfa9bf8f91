name: Pawl
description: Turn a labelled issue into a pull request whose every claim has been proved by running it.
branding:
  icon: repeat
  color: green

inputs:
  anthropic_api_key:
    description: The key for Claude Code, OpenCode or Pi.
  claude_code_oauth_token:
    description: A Claude subscription's token, for Claude Code.
  openai_api_key:
    description: The key for Codex, OpenCode or Pi.
  token:
    description: The token that Pawl acts with, unless it has an App. It always starts the next job.
    default: ${{ github.token }}
  app_id:
    description: The id of a GitHub App to act as, so that your CI starts on Pawl's pull requests without approval.
  app_key:
    description: That App's private key.
  signing_key:
    description: A private SSH key, with no passphrase, to sign commits with.
  spec:
    description: A file on the default branch to keep working on, besides the labelled issues.
  issue:
    description: The number of the one issue to work on. This also lifts a pause for a failure.
  timeout:
    description: When to save the work and start the next job. Keep it 10 minutes under the job's own limit. 5h30m if left out.
  wait:
    description: How long to wait for checks on this job's work, before leaving them to a later run. 15m if left out.
  config:
    description: A file on the runner to use in place of .github/pawl.yml. It may name programs on the runner.
  sandbox:
    description: bubblewrap, or none to let agents run with the job's rights and reach its secrets.
  sha256:
    description: The checksum that the release's archive must have. If left out, the one published with it.

outputs:
  result:
    description: finished, unfinished, ignored or failed.
    value: ${{ steps.pawl.outputs.result || steps.wake.outputs.result }}
  continued:
    description: true if this job started the next.
    value: ${{ steps.pawl.outputs.continued || steps.wake.outputs.continued }}
  goals:
    description: A JSON list of the goals that the job looked at, each with id, state, loops, branch, pull_request, claims and verified.
    value: ${{ steps.pawl.outputs.goals || steps.wake.outputs.goals }}

runs:
  using: composite
  steps:
    # This comes first: after a step that uses another action, github.action_ref names that one.
    - id: release
      name: Download Pawl
      if: ${{ !github.event.pull_request }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" download
      env:
        PAWL_REPOSITORY: ${{ github.action_repository }}
        PAWL_REF: ${{ github.action_ref }}
        INPUT_SHA256: ${{ inputs.sha256 }}
    - id: wake
      name: Start a run on the default branch
      if: github.event.pull_request
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/wake.sh"
      env:
        PAWL_HEAD: ${{ github.event.pull_request.head.ref }}
        PAWL_DEFAULT_BRANCH_JSON: ${{ toJSON(github.event.repository.default_branch) }}
        INPUT_TOKEN: ${{ inputs.token }}
    # Agents' code, run by the repository's CI, can write the cache of a goal's branch.
    - id: cache
      if: steps.release.outputs.key != '' && !startsWith(github.ref, 'refs/heads/pawl/')
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/pawl-bin
        key: ${{ steps.release.outputs.key }}
    - name: Build Pawl
      if: steps.release.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" build
    - if: steps.release.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/pawl-bin
        key: ${{ steps.release.outputs.key }}
    # Without exec, only bash would hear that the job is cancelled.
    - id: pawl
      name: Run Pawl
      if: ${{ !github.event.pull_request }}
      shell: bash
      run: exec "$RUNNER_TEMP/pawl-bin/pawl" action
      env:
        INPUT_ANTHROPIC_API_KEY: ${{ inputs.anthropic_api_key }}
        INPUT_CLAUDE_CODE_OAUTH_TOKEN: ${{ inputs.claude_code_oauth_token }}
        INPUT_OPENAI_API_KEY: ${{ inputs.openai_api_key }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_APP_ID: ${{ inputs.app_id }}
        INPUT_APP_KEY: ${{ inputs.app_key }}
        INPUT_SIGNING_KEY: ${{ inputs.signing_key }}
        INPUT_SPEC: ${{ inputs.spec }}
        INPUT_ISSUE: ${{ inputs.issue }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_WAIT: ${{ inputs.wait }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_SANDBOX: ${{ inputs.sandbox }}
