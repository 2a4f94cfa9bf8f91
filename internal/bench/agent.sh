#!/bin/sh
# An instant agent for every role: agent.sh LOOPS PRIORITIES NAME. Each priority proves one new claim.
set -e
cat >/dev/null
first=$(((PAWL_LOOP - 1) * $2 + 1)) last=$((PAWL_LOOP * $2)) items=
[ "$PAWL_ROLE" != initializer ] || first=1 last=$(($1 * $2))
while [ $first -le $last ]; do
	id=$3-$first first=$((first + 1))
	case $PAWL_ROLE in
	initializer) item='{"id": "'$id'", "claim": "'$id'.sh prints its name."}' ;;
	planner) item='{"title": "Write '$id'.sh", "target": "A script.", "validation": "It prints its name.", "claims": ["'$id'"]}' ;;
	developer) echo "echo $id" >"$id.sh" ;;
	qa) item='{"claim_id": "'$id'", "observation": "It printed its name.", "probe": "[ \"$(sh '$id'.sh)\" = '$id' ]"}' ;;
	esac
	items=${items:+$items, }$item
done
case $PAWL_ROLE in
initializer) echo '{"spec": "Here ends the expanded spec.", "claims": ['"$items"']}' ;;
planner) echo '{"priorities": ['"$items"'], "acceptance_gate": ["Run the scripts of loop '"$PAWL_LOOP"'."]}' ;;
developer) echo '{"summary": "Write the scripts of loop '"$PAWL_LOOP"'", "notes": "Loop '"$PAWL_LOOP"' is done."}' ;;
qa) echo '{"verified_records": ['"$items"']}' ;;
esac
