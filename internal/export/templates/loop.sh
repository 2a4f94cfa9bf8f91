#!/bin/sh
# Plans, develops and checks a spec, loop after loop, without Pawl. It needs git, jq and timeout.
#
#   sh .pawl/loop.sh run SPEC AGENT...   AGENT reads a prompt on standard input, and prints its answer
#   sh .pawl/loop.sh next SPEC           print the next role, and then its message
#   sh .pawl/loop.sh answer              take that role's answer from .pawl/state/answer
#
# It commits to the branch that you are on. The same command resumes; delete .pawl/state to start again.
# Exit codes: 0 done, 1 error, 2 bad usage, 3 paused. LOOPS in the environment changes the limit on loops.
#
# There is NO SANDBOX and no limit on spending: agents, setup and probes run with all your rights.
set -eu

loops=${LOOPS:-[% .Limits.Loops %]} priorities=[% .Rules.MostPriorities %] probe_seconds=[% .Limits.ProbeTimeout.Seconds %] setup_seconds=[% .Limits.SetupTimeout.Seconds %]
self=$(cd "$(dirname "$0")" && pwd)/loop.sh
top=${self%/.pawl/loop.sh}
state=$top/.pawl/state
export PAWL_HISTORY="$state" PAWL_HELPERS="$state/probes/helpers"

fail() { echo "loop.sh: $2" >&2; exit "$1"; }
get() { jq -r "$@" "$state/goal.json"; }
said() { jq -r "$@" "$state/answer.json"; }

# change [OPTION...] FILTER edits the goal. The filter has the answer as $a.
change() {
	jq --argjson a "$(said -c 'del(.spec, .notes, .helpers, .verified_records, .gap_records)')" "$@" "$state/goal.json" >"$state/goal.new"
	mv "$state/goal.new" "$state/goal.json"
}

# mark CLAIM STATUS FINDING
mark() {
	change --arg id "$1" --arg status "$2" --arg finding "$3" '(.claims[] | select(.id == $id)) += {$status, $finding}'
	echo "$1: $2" >&2
}

# keep FIELD FILE saves a text of the answer's, if it has one.
keep() { [ -z "$(said ".$1 // empty")" ] || said ".$1" >"$state/$2"; }

start() {
	[ -f "$1" ] || fail 2 "there is no spec file $1"
	if [ -f "$state/goal.json" ]; then
		cmp -s "$1" "$state/spec.md" || fail 2 "the work in $state is for another spec; delete that folder to start again"
		return
	fi
	base=$(git -C "$top" rev-parse -q --verify HEAD) && [ -z "$(git -C "$top" status --porcelain)" ] ||
		fail 2 'commit your files first, the spec and .pawl too: each loop commits all that it finds'
	mkdir -p "$PAWL_HELPERS" "$state/reproductions"
	echo '*' >"$state/.gitignore"
	cp "$1" "$state/spec.md"
	jq -n --arg base "$base" '{$base, role: "initializer", loop: 0, claims: []}' >"$state/goal.json"
}

# script SECONDS FILE runs setup or a probe in the present folder, and stops whatever it leaves running.
script() {
	interpreter=$(sed -n '1s/^#!//p' "$2")
	timeout -k 5 "$1" ${interpreter:-sh -e} "$2" </dev/null &
	group=$! code=0
	wait "$group" || code=$?
	kill -KILL "-$group" 2>/dev/null || true
	return "$code"
}

discard() { [ ! -e "$1" ] || { chmod -R u+rwx "$1"; rm -rf "$1"; } || fail 1 "cannot remove $1"; }

# prepare COMMIT FOLDER makes a checkout, and runs setup there.
prepare() {
	discard "$2"
	git clone -q --shared --no-checkout "$top" "$2" && git -C "$2" checkout -q --detach "$1" && git -C "$2" remote remove origin ||
		fail 1 "cannot check out $1"
	[ ! -f "$state/setup.sh" ] || (cd "$2" && script "$setup_seconds" "$state/setup.sh") >"$state/setup.log" 2>&1
}

# stage NAME COMMIT keeps a pristine copy for probes. Builds record their path, so all run at the same one.
stage() {
	staged=0
	prepare "$2" "$scratch/work" || staged=1
	mv "$scratch/work" "$scratch/$1"
	return "$staged"
}

# passes NAME CLAIM FILE runs a probe in a fresh copy of a stage.
passes() {
	cp -Rp "$scratch/$1" "$scratch/work" || fail 1 'cannot copy the checkout'
	passed=0
	(cd "$scratch/work" && export PAWL_CAPTURES="$here/captures" && script "$probe_seconds" "$3") >"$here/logs/$2.$1.log" 2>&1 || passed=1
	discard "$scratch/work"
	return "$passed"
}

printed() { tail -c 600 "$here/logs/$1.head.log"; }

section() { [ ! -s "$2" ] || { printf '\n# %s\n\n' "$1"; cat "$2"; }; }

message() {
	[ "$role" = planner ] || printf 'Work in %s. $PAWL_HISTORY is %s, and $PAWL_HELPERS is %s.\n' "$folder" "$state" "$PAWL_HELPERS"
	section 'The spec' "$state/spec.md"
	section 'The expanded spec. Where the two differ, the spec above wins' "$state/expanded-spec.md"
	if [ "$role" != initializer ]; then
		printf '\n# The claims and the evidence\n\n'
		get -c '(.claims[] | if .status == "verified" then del(.steps, .finding) else . end), ({blocker, planner_handoff} | with_entries(select(.value)))'
	fi
	case $role in developer | qa) section 'The plan' "$here/plan.json"; section 'The setup script' "$state/setup.sh" ;; esac
	[ "$role" != developer ] || section "The last Developer's notes" "$state/notes.md"
	[ "$role" != qa ] || get '.outdated // [] | .[] | "The Developer calls the probe of \(.claim_id) outdated: \(.reason)"'
	get '.refusal // empty | "\n# Your last answer was sent back\n\n\(.). Give the whole answer again."'
}

# next sets the role and its folder, and writes its message. It exits if no role is next.
next() {
	role=$(get .role) loop=$(get .loop) folder=$state/copy
	here=$state/loops/$loop
	tally=$(get '"\([.claims[] | select(.status == "verified")] | length) of \(.claims | length) claims verified after loop \(.loop)"')
	if [ "$role" = planner ] && get -e '.blocker == null and .loop > 0 and all(.claims[]; .status == "verified")' >/dev/null; then
		printf 'done\n%s\n' "$tally"
		exit 0
	elif [ "$role" = planner ] && [ "$loop" -ge "$loops" ]; then
		printf 'paused\n%s. Raise LOOPS to go on.\n' "$tally"
		exit 3
	elif [ "$(get '.refusals // 0')" -ge 3 ]; then
		printf 'paused\nThree answers in a row were refused: %s. The same command tries again.\n' "$(get .refusal)"
		change 'del(.refusals)'
		exit 3
	fi
	case $role in
	developer) folder=$top ;;
	planner) discard "$folder"; mkdir "$folder"; git init -q "$folder"; loop=$((loop + 1)) ;;
	*) prepare "$(get '.head // .base')" "$folder" || fail 1 "setup failed; see $state/setup.log" ;;
	esac
	rm -f "$state/answer"
	message >"$state/message.md"
}

# objection prints why the answer cannot be used, if it cannot.
objection() {
	jq -Rs 'match("\\{[\\s\\S]*\\}").string | fromjson' "$state/answer" >"$state/answer.json" 2>/dev/null && [ -s "$state/answer.json" ] ||
		{ echo '{}' >"$state/answer.json"; echo 'The answer is not one JSON object'; return; }
	get --slurpfile answer "$state/answer.json" --argjson most "$priorities" '
		def names: all(.[]; test("\\A[A-Za-z0-9][A-Za-z0-9_.-]{0,199}\\z")) and length == (unique | length);
		$answer[0] as $a | [.claims[].id] as $ids | [($a.verified_records, $a.gap_records) // [] | .[]] as $records |
		if .role == "initializer" and ($a.claims // [] | length == 0 or any(.[]; .claim == null) or (map(.id) | names | not)) then "Give claims, each with a text and a plain id of its own"
		elif .role == "planner" and ($a.priorities | length | . < 1 or . > $most) then "Give 1 to \($most) priorities"
		elif .role == "planner" and [$a.priorities[] | .claims // [] | .[]] - $ids != [] then "A priority names a claim that does not exist"
		elif .role == "qa" and (($records | map(.claim_id) | names) and ($a.helpers // [] | map(.name) | names) | not) then "Give each record and each helper a plain id of its own"
		elif .role == "qa" and [$records[] | select(.claim == null).claim_id] - $ids != [] then "A record with a new id must state its claim"
		else empty end' 2>/dev/null || echo 'The answer does not have the shape of the example'
}

initializer() {
	keep spec expanded-spec.md
	keep setup setup.sh
	change '.claims = ($a.claims | map({id, kind: (.kind // "change"), claim, steps, status: "untested"})) | .role = "planner"'
}

planner() {
	here=$state/loops/$(get '.loop + 1')
	mkdir -p "$here/logs" "$here/captures"
	cp "$state/answer.json" "$here/plan.json"
	change '.loop += 1 | .role = "developer"'
}

developer() {
	keep notes notes.md
	keep setup setup.sh
	git -C "$top" add -A
	git -C "$top" diff --cached --quiet || said '(.summary | select(. != "")) // "Carry out the plan"' | git -C "$top" commit -q -F -
	change --arg head "$(git -C "$top" rev-parse HEAD)" '.head = $head | .outdated = [$a.outdated[]? | objects] | del(.blocker)'
	if ! stage head "$(get .head)"; then
		change --arg output "$(tail -c 2000 "$state/setup.log")" '.blocker = {id: "setup", reason: "Setup fails.", $output} | .role = "planner"'
		return
	fi
	for probe in "$state"/probes/*.sh; do
		[ -f "$probe" ] || continue
		id=$(basename "$probe" .sh)
		if passes head "$id" "$probe"; then mark "$id" verified 'Its probe passes.'; else mark "$id" regressed "Its probe fails: $(printed "$id")"; fi
	done
	change '.role = "qa"'
}

# refusal CLAIM KIND FILE prints why a probe does not prove its claim, if it does not.
refusal() {
	if ! { passes head "$1" "$3" && passes head "$1" "$3"; }; then
		echo "it fails on the candidate: $(printed "$1")"
	elif [ "$2" != keep ]; then
		! passes base "$1" "$3" || echo 'it also passes on base'
	elif ! passes base "$1" "$3"; then
		echo 'it fails on base'
	elif passes empty "$1" "$3"; then
		echo 'it also passes in an empty folder'
	fi
}

# field LIST CLAIM FILTER reads one of QA's records.
field() { said --arg id "$2" ".$1[] | select(.claim_id == \$id) | $3"; }

qa() {
	stage head "$(get .head)" || fail 1 "setup failed; see $state/setup.log"
	stage base "$(get .base)" || true
	mkdir "$scratch/empty"
	for name in $(said '.helpers[]?.name'); do
		[ -f "$PAWL_HELPERS/$name" ] || { said --arg name "$name" '.helpers[] | select(.name == $name).content' >"$PAWL_HELPERS/$name"; chmod +x "$PAWL_HELPERS/$name"; }
	done
	change --slurpfile whole "$state/answer.json" '[.claims[].id] as $ids | .claims += [$whole[0] | (.verified_records[]?, .gap_records[]?) |
		select([.claim_id] - $ids != []) | {id: .claim_id, kind: (.kind // "change"), claim, status: "untested"}] |
		(.claims[] | select(.kind == "judged")).status = "untested"'
	for id in $(said '.verified_records[]?.claim_id'); do
		[ ! -f "$state/probes/$id.sh" ] || get -e --arg id "$id" 'any(.outdated[]; .claim_id == $id)' >/dev/null || continue
		kind=$(get --arg id "$id" --arg said "$(field verified_records "$id" .kind)" '.claims[] | select(.id == $id).kind | if . == "change" and $said == "keep" then $said else . end')
		field verified_records "$id" '.probe // "exit 1"' >"$scratch/probe"
		if [ "$kind" = judged ]; then
			why=$(field verified_records "$id" 'select((.score | numbers // 0) < [% .PassMark %]) | "it needs a score of [% .PassMark %]"')
		else
			why=$(refusal "$id" "$kind" "$scratch/probe")
		fi
		if [ -z "$why" ]; then
			[ "$kind" = judged ] || cp "$scratch/probe" "$state/probes/$id.sh"
			rm -f "$state/reproductions/$id.sh"
			mark "$id" verified "$(field verified_records "$id" '.observation // ""')"
		elif [ ! -f "$state/probes/$id.sh" ]; then
			mark "$id" gap "QA called this verified, but $why"
		fi
	done
	for id in $(said '.gap_records[]?.claim_id'); do
		status=$(get --arg id "$id" '.claims[] | select(.id == $id).status | if . == "regressed" then . else "gap" end')
		[ "$status" = regressed ] || rm -f "$state/probes/$id.sh"
		[ -z "$(field gap_records "$id" '.probe // empty')" ] || field gap_records "$id" .probe >"$state/reproductions/$id.sh"
		mark "$id" "$status" "$(field gap_records "$id" '[.observation, .user_impact, .recommended_update | strings] | join(" ")')"
	done
	change '.planner_handoff = $a.planner_handoff | .role = "planner"'
	get '{iteration: .loop, candidate: .head, claims, planner_handoff}' >"$here/evidence.json"
}

answer() {
	[ -f "$state/answer" ] || fail 2 "write the role's answer to $state/answer first"
	role=$(get .role) here=$state/loops/$(get .loop) scratch=$(mktemp -d)
	trap 'discard "$scratch"' EXIT
	why=$(objection)
	if [ -n "$why" ]; then
		echo "The answer is refused. $why." >&2
		change --arg why "$why" '.refusal = $why | .refusals += 1'
	else
		change 'del(.refusal, .refusals)'
		case $role in initializer) initializer ;; planner) planner ;; developer) developer ;; qa) qa ;; esac
	fi
	rm "$state/answer"
}

run() {
	[ -d "$top/.pawl/prompts" ] || fail 2 'the prompts are missing; run pawl export shell'
	while :; do
		if [ ! -f "$state/answer" ]; then
			next
			echo "loop $loop: $role" >&2
			cat "$top/.pawl/prompts/$role.md" "$state/message.md" >"$state/prompt.md"
			(cd "$folder" && PAWL_ROLE=$role PAWL_LOOP=$loop "$@") <"$state/prompt.md" >"$state/answer.new" || fail 1 'the agent failed; the same command tries again'
			mv "$state/answer.new" "$state/answer"
		fi
		sh "$self" answer
	done
}

for program in git jq timeout; do command -v "$program" >/dev/null || fail 1 "$program is not installed"; done
if [ "${1-}" = run ] && [ $# -ge 3 ]; then
	start "$2"
	shift 2
	run "$@"
elif [ "${1-}" = next ] && [ $# -eq 2 ]; then
	start "$2"
	next
	echo "$role"
	cat "$state/message.md"
elif [ "$*" = answer ]; then
	answer
else
	fail 2 'usage: loop.sh run SPEC AGENT... | next SPEC | answer'
fi
