. "$PAWL_HELPERS/spend.sh"
prints 'total\t0.00' total
spend add 0.3 tea
spend add 0.1 zinc
spend add 0.2 zinc
spend add 0.30 constructor
spend add 19.99 rent
prints 'rent\t19.99\nconstructor\t0.30\ntea\t0.30\nzinc\t0.30\ntotal\t20.89' total
