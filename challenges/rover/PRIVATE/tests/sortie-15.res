charge 11
charge 9
charge 21
charge 8
charge 19
charge 9
charge 21
