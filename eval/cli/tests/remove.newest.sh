. "$PAWL_HELPERS/spend.sh"
spend add 1 a
spend remove 1
prints 2 add 2 b
