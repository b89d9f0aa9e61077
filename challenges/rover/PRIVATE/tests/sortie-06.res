charge 11
charge 1
charge 12
charge 14
charge 25
charge 1
charge 26
