charge 0
