charge 13
charge 7
