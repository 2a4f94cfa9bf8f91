. "$PAWL_HELPERS/spend.sh"
prints '' list
spend add 3.5 food two buns
spend add 0.05 post
prints '1\t3.50\tfood\ttwo buns\n2\t0.05\tpost\t' list
prints '2\t0.05\tpost\t' list post
