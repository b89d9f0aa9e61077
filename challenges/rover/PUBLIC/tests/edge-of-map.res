charge 19
charge 13
charge 13
