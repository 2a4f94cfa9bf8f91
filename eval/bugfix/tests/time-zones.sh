. "$PAWL_HELPERS/bill.sh"
for TZ in America/Los_Angeles Pacific/Auckland; do
	bills '2025-03-01 2025-04-01 2025-05-01' 2025-02-01 3
	bills '2025-10-15 2025-11-15' 2025-09-15 2
done
