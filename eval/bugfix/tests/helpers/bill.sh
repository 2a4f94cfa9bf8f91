export TZ=UTC

# bills 'DATE...' ARGS... runs the program, and compares its lines with the dates.
bills() {
	want=$(printf '%s\n' $1)
	shift
	got=$(node bill.js "$@")
	[ "$got" = "$want" ] || { printf '%s in %s printed:\n%s\nand not:\n%s\n' "$*" "$TZ" "$got" "$want"; exit 1; }
}
