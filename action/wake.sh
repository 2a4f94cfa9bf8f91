#!/usr/bin/env bash
# Hands a pull request's event to a run on the default branch, for action.yml.
#
# This job is a check on the pull request. At work, or displaced from a queue, it would hold up the very merge that it came for.
# It also reads the pull request's cache, which that pull request's code can write. So it runs no Pawl, and is never red.
set -euo pipefail

# The variable reads OWNER/NAME/.github/workflows/FILE@REF.
workflow=${GITHUB_WORKFLOW_REF%%@refs/*}
workflow=${workflow##*/}
inputs='{"guard":"true"}'
[[ $PAWL_HEAD != pawl/* ]] || inputs='{}'

continued=true
curl --fail --silent --show-error --retry 3 --max-time 30 --output /dev/null --header @- --header 'Content-Type: application/json' \
	--data "{\"ref\":$PAWL_DEFAULT_BRANCH_JSON,\"inputs\":$inputs}" \
	"$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/actions/workflows/${workflow// /%20}/dispatches" <<<"Authorization: Bearer $INPUT_TOKEN" || continued=false

if $continued; then
	echo "A run of $workflow on the default branch takes this up." | tee -a "$GITHUB_STEP_SUMMARY"
else
	echo "::warning::This waits for the next event or scheduled run. To start one at once, $workflow needs the permission actions: write, and the trigger workflow_dispatch with the input guard, as pawl init writes them."
fi
printf '%s\n' result=unfinished "continued=$continued" 'goals=[]' >>"$GITHUB_OUTPUT"
