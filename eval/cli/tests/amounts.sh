. "$PAWL_HELPERS/spend.sh"
for amount in 0 0.00 -1 1.234 1e3 3x ''; do refuses add "$amount" food; done
prints 1 add 0.01 food
