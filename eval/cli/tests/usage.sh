. "$PAWL_HELPERS/spend.sh"
for words in '' fly 'add 3' remove; do
	refuses $words
	echo "$message" | grep -i usage
done
