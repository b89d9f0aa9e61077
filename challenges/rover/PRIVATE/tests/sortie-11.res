charge 17
charge 24
charge 31
charge 12
charge 17
charge 24
charge 31
