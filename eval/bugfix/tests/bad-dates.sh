. "$PAWL_HELPERS/bill.sh"
for date in 2025-02-30 2025-02-29 2025-04-31 2025-13-01 soon; do
	code=0
	message=$(node bill.js $date 1 2>&1 >/dev/null) || code=$?
	[ "$code" = 2 ] && [ -n "$message" ] || { echo "$date: exit code $code"; exit 1; }
done
bills 2024-03-29 2024-02-29 1
