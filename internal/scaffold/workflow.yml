name: Pawl

on:
  issues:
    types: [labeled, unlabeled, edited, closed, reopened]
  issue_comment:
    types: [created]
  pull_request:
    types: [opened, synchronize, reopened, closed]
  pull_request_review:
    types: [submitted, dismissed]
  push:
    branches: [[% printf "%q" .Branch %]]
  schedule:
    - cron: "17 */3 * * *" # Finds whatever the events have missed.
  workflow_dispatch:
    inputs:
      issue:
        description: Work on this issue only
      guard:
        description: Run the guard only
        type: boolean

permissions:
  actions: write # to start the next job, and to read the logs of failing ones
  checks: write
  contents: write
  issues: write
  pull-requests: write
  statuses: read

jobs:
  pawl:
    # This spares a runner for events that are not Pawl's business. Pawl itself decides who may start a goal.
    if: >-
      github.event.sender.login != 'dependabot[bot]' && (
        !github.event.issue && !github.event.pull_request
        || github.event.issue && github.event.sender.type != 'Bot' && (
          github.event.label.name == 'pawl'
          || contains(github.event.comment.body, '/pawl') && !startsWith(github.event.comment.body, '<!-- pawl ')
          || !github.event.label && !github.event.comment
            && (contains(github.event.issue.labels.*.name, 'pawl') || startsWith(github.event.issue.body, '<!-- pawl ')))
        || github.event.pull_request.head.repo.full_name == github.event.repository.full_name && (
          startsWith(github.event.pull_request.head.ref, 'pawl/') && github.event.sender.type != 'Bot'
          || !startsWith(github.event.pull_request.head.ref, 'pawl/') && !github.event.review))
    # The guard has its own queue, so that it never waits behind a goal. Keep cancel-in-progress off.
    # A pull request's job is one of its checks, so it joins no queue: it only starts a run on the default branch.
    concurrency: >-
      pawl-${{ inputs.issue
      || github.event.pull_request && format('run-{0}', github.run_id)
      || (github.event_name == 'push' || github.event.inputs.guard == 'true'
      || github.event.issue.pull_request && !startsWith(github.event.issue.body, '<!-- pawl ')) && 'guard'
      || 'goals' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    steps:
      # No checkout is needed. Put steps that install your project's toolchain, such as actions/setup-node, here.
      - uses: [% .Action %]
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          claude_code_oauth_token: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
          openai_api_key: ${{ secrets.OPENAI_API_KEY }}
          # With these two, Pawl acts as your App, and your CI starts on its pull requests without approval.
          app_id: ${{ vars.PAWL_APP_ID }}
          app_key: ${{ secrets.PAWL_APP_KEY }}
          signing_key: ${{ secrets.PAWL_SIGNING_KEY }}
          issue: ${{ inputs.issue }}
[%- with .Spec %]
          spec: [% printf "%q" . %]
[%- end %]
        env:
          PAWL_COMMITTER: ${{ vars.PAWL_COMMITTER }} # Name <address> of the account that has the signing key
