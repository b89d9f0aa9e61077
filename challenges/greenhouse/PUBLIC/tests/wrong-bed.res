c1 is empty
c1 is taken
