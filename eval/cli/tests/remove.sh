. "$PAWL_HELPERS/spend.sh"
spend add 1 a
spend add 2 b
spend remove 1
refuses remove 1
prints '2\t2.00\tb\t' list
