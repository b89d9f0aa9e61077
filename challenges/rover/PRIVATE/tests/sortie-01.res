charge 9
charge 25
charge 19
charge 13
charge 27
charge 25
charge 19
