. "$PAWL_HELPERS/spend.sh"
spend add 1 food 'buns, "hot" ones'
spend add 2 a,b
prints 'id,amount,category,note\n1,1.00,food,"buns, ""hot"" ones"\n2,2.00,"a,b",' csv
