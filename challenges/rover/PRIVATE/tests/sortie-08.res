charge 22
charge 13
charge 6
charge 4
charge 22
charge 13
charge 6
