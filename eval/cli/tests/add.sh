. "$PAWL_HELPERS/spend.sh"
prints 1 add 3 food
prints 2 add 4.50 rent for May
