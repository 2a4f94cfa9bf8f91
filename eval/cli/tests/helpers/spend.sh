program=$PWD/spend.js
cd "$(mktemp -d)"

spend() { node "$program" "$@"; }

# prints FORMAT ARGS... runs the program, and compares its output with what printf makes of FORMAT.
prints() {
	want=$(printf "$1")
	shift
	got=$(spend "$@")
	[ "$got" = "$want" ] || { printf '%s printed:\n%s\nand not:\n%s\n' "$*" "$got" "$want"; exit 1; }
}

# refuses ARGS... wants exit code 2 and a message, which it leaves in $message.
refuses() {
	code=0
	message=$(spend "$@" 2>&1 >/dev/null) || code=$?
	[ "$code" = 2 ] && [ -n "$message" ] || { echo "$* exited with $code: $message"; exit 1; }
}
